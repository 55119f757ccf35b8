/* xchg_spgemm: a sparse matrix product that gathers its operand by neighborhood allgather. */
#include "benchmarks/apps/spgemm.h"
#include "common/sparse/matrix_loader.h"

#include <strings.h>

static bool set_collective(void *field, const char *text, struct error *error)
{
    static const enum collective choices[] = {NEIGHBOR_ALLGATHER, NEIGHBOR_ALLGATHERV};
    enum collective *collective = *(enum collective **)field;
    for (size_t i = 0; i < ARRAY_SIZE(choices); i++) {
        if (strcasecmp(text, collective_descriptors[choices[i]].name) == 0) {
            *collective = choices[i];
            return true;
        }
    }
    return FAIL(error, "'%s' is not neighbor_allgather or neighbor_allgatherv", text);
}

static const struct option_def options[] = {
    {.name = "matrix",
     .argument = "FILE",
     .help = MATRIX_SOURCES ".\nGive it once for A A, or twice for A B (default poisson:300)",
     .set = append_string,
     .offset = offsetof(struct spgemm_settings, matrices)},
    {.name = "collective",
     .argument = "NAME",
     .help = "neighbor_allgather (default), which pads each stripe of B to the\n"
             "largest, or neighbor_allgatherv",
     .set = set_collective,
     .offset = offsetof(struct spgemm_settings, collective)},
    {},
};

int main(int argc, char **argv)
{
    struct spgemm_settings settings = {};
    struct benchmark benchmark = {
        .name = "spgemm",
        .title = "Sparse Matrix Product",
        .collective = NEIGHBOR_ALLGATHER,
        .kernel = &spgemm_kernel,
        .is_application = true,
        .rate_column = "gflops",
        .extra_columns = {SPGEMM_COLUMNS},
        .options = {.defs = options, .settings = &settings},
        .load_workloads = spgemm_load,
        .free_workload = spgemm_free_workload,
    };
    settings.collective = &benchmark.collective;
    int status = benchmark_main(&benchmark, argc, argv);
    string_list_free(&settings.matrices);
    return status;
}
