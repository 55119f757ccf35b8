/* The two-level allgather: one inter-node allgather, then one intra-node allgather. */
#ifndef XCHG_ALGORITHMS_PATTERNS_TWO_LEVEL_ALLGATHER_H
#define XCHG_ALGORITHMS_PATTERNS_TWO_LEVEL_ALLGATHER_H

#include "algorithms/algorithm.h"

struct two_level_allgather_config {
    int inner_radix, outer_radix;
    bool split_at_gaps;
};

void build_two_level_allgather(const struct node_map *node_map, int rank, struct schedule *schedule,
                               const struct two_level_allgather_config *config);

#endif
