/* xchg_closure: the transitive closure of a graph, with one alltoallv per iteration. */
#include "benchmarks/apps/closure.h"
#include "common/sparse/matrix_loader.h"

#define OFFSET(field) offsetof(struct closure_settings, field)

static const struct option_def options[] = {
    {.name = "matrix",
     .argument = "FILE",
     .help = MATRIX_SOURCES " (default " DEFAULT_GRAPH ")",
     .set = append_string,
     .offset = OFFSET(matrices)},
    {.name = "save-counts",
     .argument = "FILE",
     .help = "save the block sizes of one iteration, for\n xchg_alltoallv --counts file:FILE",
     .set = set_string,
     .offset = OFFSET(counts_path)},
    {.name = "counts-of",
     .argument = "N",
     .help = "the iteration for --save-counts, from 1 (default: the one with most bytes)",
     .set = set_positive_int,
     .offset = OFFSET(saved_iteration)},
    {.name = "save-iterations",
     .argument = "FILE",
     .help = "save a CSV of each iteration's bytes and times",
     .set = set_string,
     .offset = OFFSET(iterations_path)},
    {},
};

int main(int argc, char **argv)
{
    struct closure_settings settings = {};
    const struct benchmark benchmark = {
        .name = "closure",
        .title = "Transitive Closure",
        .collective = ALLTOALLV,
        .kernel = &closure_kernel,
        .is_application = true,
        .rate_column = "gjoins",
        .extra_columns = {CLOSURE_COLUMNS},
        .options = {.defs = options, .settings = &settings},
        .load_workloads = closure_load,
        .free_workload = closure_free_workload,
    };
    int status = benchmark_main(&benchmark, argc, argv);
    string_list_free(&settings.matrices);
    return status;
}
