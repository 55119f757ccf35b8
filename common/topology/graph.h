/* The directed graph of a neighborhood collective. Self edges and repeated edges are allowed. */
#ifndef XCHG_TOPOLOGY_GRAPH_H
#define XCHG_TOPOLOGY_GRAPH_H

#include <stddef.h>

/* One rank's sources or destinations. Both are in buffer order. A negative entry is
 * MPI_PROC_NULL, whose block of the buffer is not accessed. */
struct neighbors {
    int count;
    const int *ranks;
};

static inline int count_non_null_neighbors(const struct neighbors *neighbors)
{
    int count = 0;
    for (int i = 0; i < neighbors->count; i++)
        count += neighbors->ranks[i] >= 0;
    return count;
}

/* Ignores MPI_PROC_NULL. */
bool has_repeated_ranks(struct neighbors neighbors);

struct neighborhood {
    struct neighbors sources, destinations;
    /* MPI's rule for Cartesian topologies: send block i arrives as receive block i ^ 1. It matters
     * in periodic dimensions of 1 or 2 ranks; otherwise repeated edges match in order. */
    bool is_cartesian;
};

struct edge {
    int source, destination;
};

struct adjacency {
    size_t *offsets; /* rank_count + 1 offsets into `ranks` */
    int *ranks;
};

/* Algorithms read only `out`, which has no negative entries. So a running program need not gather
 * `in`, and leaves it zeroed. */
struct graph {
    int rank_count;
    struct adjacency in, out;
};

/* Each rank's lists keep the order of `edges`. */
struct graph graph_from_edges(int rank_count, const struct edge *edges, size_t count);
void graph_free(struct graph *graph);

/* Reverses every edge, and skips negative entries. The new lists are in ascending order. */
struct adjacency transpose_adjacency(const struct adjacency *lists, int rank_count);
void adjacency_free(struct adjacency *lists);

static inline struct neighbors get_adjacent_ranks(const struct adjacency *lists, int rank)
{
    return (struct neighbors){.count = (int)(lists->offsets[rank + 1] - lists->offsets[rank]),
                              .ranks = lists->ranks + lists->offsets[rank]};
}

static inline struct neighborhood graph_get_neighborhood(const struct graph *graph, int rank)
{
    return (struct neighborhood){.sources = get_adjacent_ranks(&graph->in, rank),
                                 .destinations = get_adjacent_ranks(&graph->out, rank)};
}

#endif
