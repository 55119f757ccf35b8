#include "common/sparse/stripes.h"

NAMED_ARRAY(stripe_edge_list, struct edge);

static int compare_by_source(const void *a, const void *b)
{
    return ((const struct edge *)a)->source - ((const struct edge *)b)->source;
}

/* Appends the edges into `rank`, sorted by source, and adds their weights to `owner_weights`.
 * `column_stamps` holds, by column, 1 + the last rank that referenced it. */
static void append_in_edges(struct stripe_edge_list *edges, const struct csr *a, int rank_count,
                            int rank, int *column_stamps, int *owner_weights)
{
    struct stripe rows = get_stripe(a->row_count, rank_count, rank);
    int height = get_stripe_height(a->column_count, rank_count);
    size_t first_edge = edges->count;
    for (size_t i = a->offsets[rows.first]; i < a->offsets[rows.first + rows.count]; i++) {
        int column = a->indices[i];
        if (column_stamps[column] == rank + 1)
            continue;
        column_stamps[column] = rank + 1;
        int owner = column / height;
        if (owner != rank && owner_weights[owner]++ == 0)
            APPEND(*edges, (struct edge){.source = owner, .destination = rank});
    }
    if (edges->count > first_edge)
        qsort(edges->items + first_edge, edges->count - first_edge, sizeof *edges->items,
              compare_by_source);
}

struct graph build_stripe_graph(const struct csr *a, int rank_count, int **in_weights)
{
    struct stripe_edge_list edges = {};
    ARRAY(int) weights = {.items = allocate_array(1, sizeof(int)), .capacity = 1};
    int *column_stamps = allocate_array((size_t)a->column_count, sizeof *column_stamps);
    int *owner_weights = allocate_array((size_t)rank_count, sizeof *owner_weights);
    for (int rank = 0; rank < rank_count; rank++) {
        append_in_edges(&edges, a, rank_count, rank, column_stamps, owner_weights);
        for (size_t i = weights.count; i < edges.count; i++) {
            APPEND(weights, owner_weights[edges.items[i].source]);
            owner_weights[edges.items[i].source] = 0;
        }
    }
    struct graph graph = graph_from_edges(rank_count, edges.items, edges.count);
    if (in_weights)
        *in_weights = weights.items;
    else
        free(weights.items);
    free(edges.items);
    free(column_stamps);
    free(owner_weights);
    return graph;
}
