#include "common/workload/graphs.h"

#include "common/sparse/edge_list.h"
#include "common/sparse/matrix_loader.h"
#include "common/sparse/stripes.h"
#include "common/workload/graph_generators.h"

#include <inttypes.h>
#include <string.h>

struct edge_collector {
    const struct graph_request *request;
    ARRAY(struct edge) edges;
};

static bool collect_edge(void *context, const struct listed_edge *edge, struct error *error)
{
    struct edge_collector *collector = context;
    const struct graph_request *request = collector->request;
    int64_t max_rank = MAX(edge->source, edge->destination);
    if (edge->has_ambiguous_weight)
        return FAIL(error, "expected two ranks; if the third field is a weight, add a header row");
    if (max_rank >= request->rank_count)
        return FAIL(error, "rank %" PRId64 " is outside 0 to %d", max_rank,
                    request->rank_count - 1);
    if (!request->is_local_only || edge->source == request->rank ||
        edge->destination == request->rank)
        APPEND(collector->edges,
               (struct edge){.source = (int)edge->source, .destination = (int)edge->destination});
    return true;
}

static bool read_edge_file(const char *path, const struct graph_request *request,
                           struct named_graph *result, struct error *error)
{
    struct text_file file;
    struct edge_collector collector = {.request = request};
    bool ok = text_file_open(&file, path, MAX_GRAPH_FILE_BYTES, error);
    if (ok && is_matrix_market_file(&file))
        ok = FAIL(error, "%s is a Matrix Market file; use -N matrix:", path);
    ok = ok && edge_list_read(&file, "an edge list", collect_edge, &collector, error);
    if (ok)
        result->graph =
            graph_from_edges(request->rank_count, collector.edges.items, collector.edges.count);
    string_append(result->name.text, sizeof result->name.text, "graph:%s", basename(path));
    text_file_close(&file);
    free(collector.edges.items);
    return ok;
}

/* Requires the destinations of each rank to be sorted. */
static int *transpose_weights(const struct graph *graph, const int *in_weights)
{
    int *out_weights = allocate_array(graph->out.offsets[graph->rank_count], sizeof *out_weights);
    size_t *filled_counts = allocate_array((size_t)graph->rank_count, sizeof *filled_counts);
    for (size_t i = 0; i < graph->in.offsets[graph->rank_count]; i++) {
        int source = graph->in.ranks[i];
        out_weights[graph->out.offsets[source] + filled_counts[source]++] = in_weights[i];
    }
    free(filled_counts);
    return out_weights;
}

static bool make_matrix_graph(const char *source, const struct graph_request *request,
                              struct named_graph *result, struct error *error)
{
    struct named_matrix matrix;
    if (!matrix_load(source, AS_GRAPH, (uint64_t)request->seed, &matrix, error))
        return false;
    result->graph = build_stripe_graph(&matrix.csr, request->rank_count, &result->in_weights);
    result->out_weights = transpose_weights(&result->graph, result->in_weights);
    result->name = matrix.name;
    csr_free(&matrix.csr);
    return true;
}

void named_graph_free(struct named_graph *graph)
{
    graph_free(&graph->graph);
    free(graph->in_weights);
    free(graph->out_weights);
    *graph = (struct named_graph){};
}

bool graph_load(const char *text, const struct graph_request *request, struct named_graph *result,
                struct error *error)
{
    static const struct {
        const char *prefix;
        graph_factory_fn *make;
    } forms[] = {
        {.prefix = "cart:", .make = make_cart_graph},
        {.prefix = "moore:", .make = make_moore_graph},
        {.prefix = "random:", .make = make_random_graph},
        {.prefix = "graph:", .make = read_edge_file},
        {.prefix = "matrix:", .make = make_matrix_graph},
    };
    *result = (struct named_graph){};
    for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
        const char *argument = skip_prefix(text, forms[i].prefix);
        if (argument && *argument) /* errors in a file already name it */
            return forms[i].make(argument, request, result, error) ||
                   (!graph_get_path(text) && FAIL_IN(error, "-N %s", text));
    }
    return FAIL(error, "-N: '%s' is not " GRAPH_FORMS, text);
}

const char *graph_get_path(const char *text)
{
    const char *edges = skip_prefix(text, "graph:");
    return edges ? edges : skip_prefix(text, "matrix:");
}
