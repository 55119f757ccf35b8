/* Bruck's allgather among the members of a group. */
#ifndef XCHG_ALGORITHMS_PATTERNS_BRUCK_ALLGATHER_H
#define XCHG_ALGORITHMS_PATTERNS_BRUCK_ALLGATHER_H

#include "algorithms/algorithm.h"

/* Members 0..size-1, each with up to `blocks_per_member` blocks that all other members need. */
struct allgather_group {
    int size, member; /* `member` is this rank's index */
    int blocks_per_member;
    bool split_at_gaps; /* end a message at non-contiguous blocks, to avoid packing */

    /* If the callbacks are null, members are ranks and each holds its own block. */
    int (*get_member_rank)(const void *context, int member);
    int (*get_block_origin)(const void *context, int member, int index); /* negative for none */
    const void *context;
};

/* One round per digit of the group's size. Radix `size` sends directly to every member. */
void build_bruck_allgather(struct schedule *schedule, const struct allgather_group *group,
                           int radix);

#endif
