/* The broadcast trees of an allgather on a grid, for one receiver: the incoming link of each
 * origin's block. Every block takes a shortest path, so the choices of all receivers form a
 * spanning tree per origin, and a link's load depends only on its receiver. */
#ifndef XCHG_ALGORITHMS_PATTERNS_GRID_SPANNING_TREE_H
#define XCHG_ALGORITHMS_PATTERNS_GRID_SPANNING_TREE_H

#include "algorithms/patterns/grid.h"

constexpr int MAX_BROADCAST_DIMENSIONS = 6;
constexpr int MAX_DIRECTIONS = 2 * MAX_BROADCAST_DIMENSIONS;

enum broadcast_pattern {
    PATTERN_ROWS,   /* near rows move whole in the higher dimensions; far rows along the first */
    PATTERN_PARITY, /* Yang and Wang's: the dimensions alternate */
};

struct incoming_hop {
    int origin, distance;
    int direction;           /* of the last hop */
    unsigned direction_mask; /* the directions that end a shortest path */
};

/* Fills `hops` with one entry per rank: the receiver first, then rows by increasing distance.
 * Starts from `pattern`, and reassigns blocks of the farthest rows until no link exceeds the bound.
 */
void select_incoming_hops(const struct grid *grid, int receiver, enum broadcast_pattern pattern,
                          struct incoming_hop *hops);

#endif
