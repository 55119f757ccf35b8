#include "tools/model/model_case.h"

#include "algorithms/registry.h"
#include "tools/model/cost/routes.h"

/* Up to this many ranks, link loads on a torus or hypercube machine are counted without --network.
 */
constexpr int MAX_IMPLICITLY_ROUTED_RANKS = 1024;

/* With one rank per node, the network of --network also replaces the machine's fabric. */
static bool select_network(struct model_case *model_case, struct error *error)
{
    const struct settings *settings = model_case->settings;
    struct machine *machine = &model_case->machine;
    if (!settings->network) {
        struct network network = get_machine_network(machine, settings->rank_count);
        bool is_routed = machine->ranks_per_node == 1 &&
                         network.rank_count == settings->rank_count &&
                         network.rank_count <= MAX_IMPLICITLY_ROUTED_RANKS;
        model_case->network =
            is_routed ? network : (struct network){.rank_count = settings->rank_count};
        return true;
    }
    if (!network_parse(&model_case->network, settings->network, settings->rank_count, error))
        return FAIL_IN(error, "--network");
    if (settings->ranks_per_node <= 1 && model_case->network.layer_count > 0) {
        machine->ranks_per_node = 1;
        machine->topology = &model_case->network;
    }
    return true;
}

static bool load_graph(struct model_case *model_case, const char *text, struct error *error)
{
    struct graph_request request = {.rank_count = model_case->settings->rank_count,
                                    .seed = model_case->settings->seed};
    struct named_graph graph;
    if (!graph_load(text, &request, &graph, error))
        return FAIL_IN(error, "-N");
    model_case->graph = graph;
    model_case->problem.graph = &model_case->graph.graph;
    model_case->problem.neighborhood = graph_get_neighborhood(model_case->problem.graph, 0);
    return true;
}

/* A counts file has a single size: that of its largest block. */
static bool load_counts(struct model_case *model_case, const char *text, struct error *error)
{
    const struct settings *settings = model_case->settings;
    struct counts *counts = &model_case->counts;
    auto parse_counts = is_gather(settings->collective) ? counts_parse_per_rank : counts_parse;
    if (!parse_counts(counts, text ? text : "equal", settings->rank_count, (uint64_t)settings->seed,
                      error))
        return FAIL_IN(error, "--counts");
    if (counts->kind == COUNTS_FILE)
        model_case->sizes.min = model_case->sizes.max = (size_t)counts->max_count;
    return true;
}

/* The halo exchange of a sparse matrix-vector product; it has a single size, like a counts file. */
static void load_halo_sizes(struct model_case *model_case)
{
    const struct named_graph *graph = &model_case->graph;
    struct block_sizes *sizes = &model_case->halo_sizes;
    sizes->edge_weights = graph->out_weights;
    for (size_t edge = 0; edge < graph->graph.out.offsets[graph->graph.rank_count]; edge++)
        sizes->max_count = MAX(sizes->max_count, graph->out_weights[edge]);
    model_case->sizes.min = model_case->sizes.max = (size_t)sizes->max_count * sizeof(double);
}

static bool load_workload(struct model_case *model_case, const char *graph_text,
                          const char *counts_text, struct error *error)
{
    bool has_graph = is_neighborhood(model_case->problem.collective);
    bool has_counts = has_variable_counts(model_case->problem.collective);
    if (has_graph && !load_graph(model_case, graph_text, error))
        return false;
    bool is_halo = has_counts && !counts_text && model_case->graph.out_weights &&
                   !is_gather(model_case->problem.collective);
    if (is_halo)
        load_halo_sizes(model_case);
    else if (has_counts && !load_counts(model_case, counts_text, error))
        return false;
    const char *counts_name = is_halo ? "halo" : has_counts ? model_case->counts.label : "";
    model_case->workload_name = string_format("%s%s%s", model_case->graph.name.text,
                                              has_graph && has_counts ? "+" : "", counts_name);
    return true;
}

static struct node_map create_node_map(const struct settings *settings, int ranks_per_node)
{
    int rank_count = settings->rank_count;
    if (!settings->is_round_robin)
        return node_map_from_blocks(rank_count, ranks_per_node);
    int node_count = (rank_count - 1) / ranks_per_node + 1;
    int *labels = allocate_array((size_t)rank_count, sizeof *labels);
    for (int rank = 0; rank < rank_count; rank++)
        labels[rank] = rank % node_count;
    struct node_map node_map = node_map_from_labels(rank_count, labels);
    free(labels);
    return node_map;
}

/* Skips `vendor` and `auto`, which have no schedule. */
static bool select_specs(struct model_case *model_case, struct error *error)
{
    const struct settings *settings = model_case->settings;
    const struct string_list *texts = &settings->algorithms;
    struct spec_list *specs = &model_case->specs;
    struct error ignored_error;
    const char *default_text =
        settings->shows_hull && find_algorithm(settings->collective, "multiphase", &ignored_error)
            ? "multiphase:phases=all"
            : "all";
    for (size_t i = 0; i < MAX(texts->count, 1); i++)
        if (!specs_add(specs, texts->count ? texts->items[i] : default_text, &model_case->problem,
                       error))
            return FAIL_IN(error, "-A");
    size_t kept_count = 0;
    for (size_t i = 0; i < specs->count; i++) {
        if (specs->items[i].algorithm->build_schedule)
            specs->items[kept_count++] = specs->items[i];
        else
            string_list_add(&specs->skipped, "%s: it has no schedule to model",
                            specs->items[i].name);
    }
    specs->count = kept_count;
    return kept_count > 0 || FAIL(error, "-A: %s", specs->skipped.items[0]);
}

bool model_case_open(struct model_case *model_case, const struct settings *settings,
                     const struct machine *machine, const char *graph_text, const char *counts_text,
                     struct error *error)
{
    *model_case =
        (struct model_case){.settings = settings, .machine = *machine, .sizes = settings->sizes};
    if (!select_network(model_case, error))
        return false;
    model_case->node_map = create_node_map(settings, model_case->machine.ranks_per_node);
    model_case->node_map.socket_count = MAX(settings->socket_count, 1);
    model_case->problem = (struct problem){.collective = settings->collective,
                                           .rank_count = settings->rank_count,
                                           .node_map = &model_case->node_map,
                                           .lacks_shared_memory = machine->is_simulated,
                                           .lacks_neighbor_collectives = machine->is_simulated};
    return load_workload(model_case, graph_text, counts_text, error) &&
           select_specs(model_case, error);
}

void model_case_close(struct model_case *model_case)
{
    specs_free(&model_case->specs);
    free(model_case->workload_name);
    counts_free(&model_case->counts);
    named_graph_free(&model_case->graph);
    node_map_free(&model_case->node_map);
}

struct network model_case_get_network(const struct model_case *model_case, const struct spec *spec)
{
    struct network network = get_algorithm_network(spec, &model_case->problem);
    return model_case->settings->network || network.kind == NETWORK_NONE ? model_case->network
                                                                         : network;
}

void model_case_begin_row(const struct model_case *model_case, struct table_writer *table,
                          const char *clock_name, const struct spec *spec)
{
    struct csv_writer *csv = &table->csv;
    csv_add_text(csv, "benchmark", get_collective_name(model_case->problem.collective));
    csv_add_integer(csv, "ranks", model_case->problem.rank_count);
    csv_add_integer(csv, "nodes", model_case->node_map.node_count);
    csv_add_text(csv, "machine", model_case->machine.name);
    csv_add_text(csv, "clock", clock_name);
    table_writer_end_heading(table);
    csv_add_text(csv, "algorithm", spec->name);
    csv_add_text(csv, "workload", model_case->workload_name);
}
