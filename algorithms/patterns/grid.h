/* Ranks on a torus or a mesh. The first dimension varies fastest: on AxB, rank x + A * y is at
 * (x, y).
 *
 * Direction 2i increases coordinate i, and 2i + 1 decreases it. An extent of 2 has one link each
 * way, also on a torus, since a message cannot select between two links to the same peer. */
#ifndef XCHG_ALGORITHMS_PATTERNS_GRID_H
#define XCHG_ALGORITHMS_PATTERNS_GRID_H

#include "algorithms/algorithm.h"

struct grid {
    int dimension_count, rank_count;
    int extents[MAX_EXTENTS], strides[MAX_EXTENTS];
    bool wraps;
};

/* Fails unless the volume of `shape` is `rank_count`. */
[[nodiscard]] bool grid_from_shape(struct grid *grid, const struct shape *shape, bool wraps,
                                   int rank_count, struct error *error);

static inline int grid_get_coordinate(const struct grid *grid, int rank, int dimension)
{
    return rank / grid->strides[dimension] % grid->extents[dimension];
}

/* The signed distance between two coordinates. Half the extent of a torus counts as positive. */
static inline int grid_get_offset(const struct grid *grid, int dimension, int from, int to)
{
    int extent = grid->extents[dimension];
    if (!grid->wraps)
        return to - from;
    int forward_distance = wrap_index(to - from, extent);
    return 2 * forward_distance <= extent ? forward_distance : forward_distance - extent;
}

static inline int get_direction(int dimension, int offset)
{
    return 2 * dimension + (offset < 0);
}

/* The target of the outgoing link in `direction`, or the source of the incoming one; -1 if none. */
int grid_get_next(const struct grid *grid, int rank, int direction);
int grid_get_previous(const struct grid *grid, int rank, int direction);

/* A lower bound on the blocks over the busiest link in an allgather: the rank with the fewest links
 * receives one block from every other rank. */
int grid_get_gather_bound(const struct grid *grid);

#endif
