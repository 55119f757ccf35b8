#include "benchmarks/driver/collective_main.h"

#include "benchmarks/driver/collective_kernel.h"
#include "benchmarks/driver/collective_workload.h"
#include "common/base/text_file.h"
#include "common/workload/graphs.h"

#include <string.h>

struct inputs {
    enum collective collective;
    struct string_list graph_texts, counts_texts; /* the arguments of -N and --counts */
    ARRAY(struct local_graph) graphs;
    ARRAY(struct local_counts) counts;
};

static const struct option_def graph_option = {
    .letter = 'N',
    .name = "nhbr",
    .argument = "GRAPH",
    .help = "cart:D:R (default cart:1:1), graph:FILE, random:DENSITY,\n"
            "moore:D:R or matrix:FILE; may repeat",
    .set = append_string,
    .offset = offsetof(struct inputs, graph_texts)};

static const struct option_def counts_option = {
    .name = "counts",
    .argument = "COUNTS",
    .help = "distribution of block sizes up to -m; may repeat: equal (default),\n"
            "uniform, normal, powerlaw, sparse, giant, fft, fft2,\n"
            "or file:PATH for a table of sizes in bytes",
    .set = append_string,
    .offset = offsetof(struct inputs, counts_texts)};

static bool load_inputs(struct inputs *inputs, const struct job *job,
                        struct string_list *input_paths, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < inputs->graph_texts.count; i++) {
        const char *text = inputs->graph_texts.items[i];
        add_input_path(input_paths, graph_get_path(text));
        APPEND(inputs->graphs, (struct local_graph){});
        ok = local_graph_load(&inputs->graphs.items[i], job, text, error);
    }
    for (size_t i = 0; ok && i < inputs->counts_texts.count; i++) {
        const char *text = inputs->counts_texts.items[i];
        add_input_path(input_paths, counts_get_path(text));
        APPEND(inputs->counts, (struct local_counts){});
        ok = local_counts_load(&inputs->counts.items[i], job, inputs->collective, text, error);
    }
    return ok;
}

/* One workload for each combination of graph and counts. Without --counts, the blocks of a
 * personalized collective on a matrix's graph are the halo of a sparse matrix-vector product. */
static bool load_workloads(void *settings, const struct job *job, struct workload_list *workloads,
                           struct error *error)
{
    struct inputs *inputs = settings;
    enum collective collective = inputs->collective;
    bool prefers_halo = inputs->counts_texts.count == 0 && !is_gather(collective);
    if (is_neighborhood(collective) && inputs->graph_texts.count == 0)
        string_list_add(&inputs->graph_texts, "cart:1:1");
    if (has_variable_counts(collective) && inputs->counts_texts.count == 0)
        string_list_add(&inputs->counts_texts, "equal");
    bool ok = load_inputs(inputs, job, &workloads->input_paths, error);
    for (size_t g = 0; ok && g < MAX(inputs->graphs.count, 1); g++) {
        for (size_t c = 0; ok && c < MAX(inputs->counts.count, 1); c++) {
            struct collective_workload source = {
                .collective = collective,
                .graph = inputs->graphs.count > 0 ? &inputs->graphs.items[g] : nullptr,
                .counts = inputs->counts.count > 0 ? &inputs->counts.items[c] : nullptr};
            if (prefers_halo && source.graph && source.graph->weights[DIRECTION_SEND])
                source.counts = nullptr;
            ok = add_collective_workload(job, source, workloads, error);
        }
    }
    return ok;
}

static void free_inputs(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->graphs.count; i++)
        local_graph_free(&inputs->graphs.items[i]);
    for (size_t i = 0; i < inputs->counts.count; i++)
        local_counts_free(&inputs->counts.items[i]);
    free(inputs->graphs.items);
    free(inputs->counts.items);
    string_list_free(&inputs->graph_texts);
    string_list_free(&inputs->counts_texts);
}

/* OSU has a program per mode: osu_NAME, osu_iNAME and osu_NAME_persistent. */
static enum call_mode get_default_mode(const char *program_path)
{
    const char *name = skip_prefix(basename(program_path), "osu_");
    if (name && *name == 'i')
        return MODE_NONBLOCKING;
    return name && strstr(name, "_persistent") ? MODE_PERSISTENT : MODE_BLOCKING;
}

int collective_benchmark_main(const struct collective_benchmark *description, int argc, char **argv)
{
    enum collective collective = description->collective;
    struct inputs inputs = {.collective = collective};
    struct option_def options[3] = {};
    size_t option_count = 0;
    if (is_neighborhood(collective))
        options[option_count++] = graph_option;
    if (has_variable_counts(collective))
        options[option_count] = counts_option;
    const struct benchmark benchmark = {
        .name = collective_descriptors[collective].name,
        .title = description->title,
        .nonblocking_title = description->nonblocking_title,
        .default_mode = get_default_mode(argv[0]),
        .collective = collective,
        .kernel = &collective_kernel,
        .options = {.defs = options, .settings = &inputs},
        .load_workloads = load_workloads,
        .free_workload = free_collective_workload,
    };
    int status = benchmark_main(&benchmark, argc, argv);
    free_inputs(&inputs);
    return status;
}
