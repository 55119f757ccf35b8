/* The topology graphs of -N: generated, or read from a file. */
#ifndef XCHG_WORKLOAD_GRAPHS_H
#define XCHG_WORKLOAD_GRAPHS_H

#include "common/base/text.h"
#include "common/topology/graph.h"

#define GRAPH_FORMS "cart:D:R, graph:FILE, random:DENSITY, moore:D:R or matrix:FILE"

constexpr int MAX_GRAPH_EDGES = 1 << 27;
constexpr int MAX_RANDOM_GRAPH_RANKS = 1 << 16; /* generation is quadratic in the rank count */
constexpr int MAX_GRAPH_FILE_BYTES = 1 << 28;

struct graph_request {
    int rank_count;
    int seed;

    /* If set, only the adjacency lists of `rank` are required; the others may be incomplete. */
    bool is_local_only;
    int rank;

    /* Optional: sets the extents of a cart: grid, as OSU does with MPI_Dims_create. The default,
     * also used by moore:, is the most balanced factorization. */
    void (*create_cart_dims)(int rank_count, struct shape *grid);
};

struct named_graph {
    struct graph graph;
    struct short_string name; /* "random:0.3", or a file name */
    struct shape grid;        /* cart: and moore: only */

    /* matrix: only, otherwise null. Parallel to graph.in.ranks and graph.out.ranks: the number of
     * vector entries that each edge carries in the halo exchange of a matrix-vector product. */
    int *in_weights, *out_weights;
};

/* `text` is one of GRAPH_FORMS. Leaves nothing to free on failure. */
[[nodiscard]] bool graph_load(const char *text, const struct graph_request *request,
                              struct named_graph *result, struct error *error);
void named_graph_free(struct named_graph *graph);

/* Returns the FILE of graph:FILE or matrix:FILE, or null. */
const char *graph_get_path(const char *text);

#endif
