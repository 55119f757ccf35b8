/* The round in which each block crosses its last link, in a broadcast on a torus. By symmetry, the
 * link queues are simulated once, for rank 0. A round is the transfer time of one block. With
 * PATTERN_ROWS, a link sends all queued blocks of a row together. */
#ifndef XCHG_ALGORITHMS_PATTERNS_LINK_SCHEDULE_H
#define XCHG_ALGORITHMS_PATTERNS_LINK_SCHEDULE_H

#include "algorithms/patterns/grid_spanning_tree.h"

/* Blocks of one row that cross one link together. */
struct block_batch {
    int direction, round;
    size_t first, count; /* a range of `origins` */
};

struct link_schedule {
    struct grid grid;
    int round_count;
    ARRAY(struct block_batch) batches; /* sorted by round */
    ARRAY(int) origins;                /* in rank 0's receive order; ascending in a batch */
};

struct link_schedule *link_schedule_create(const struct grid *grid, enum broadcast_pattern pattern);
void link_schedule_free(struct link_schedule *result);

#endif
