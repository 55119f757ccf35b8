/* The names of the blocks in one rank's send and receive buffers. */
#ifndef XCHG_SCHEDULE_BUFFER_BLOCKS_H
#define XCHG_SCHEDULE_BUFFER_BLOCKS_H

#include "common/schedule/problem.h"
#include "common/schedule/schedule.h"

/* A personalized block is named by its edge: `occurrence` counts the earlier edges from `origin` to
 * `destination`, and is 0 outside neighborhood collectives. */
static inline struct block make_edge_block(int origin, int destination, int occurrence,
                                           int rank_count)
{
    return (struct block){.origin = origin, .part = destination + occurrence * rank_count};
}

static inline int get_block_destination(struct block block, int rank_count)
{
    return block.part % rank_count;
}

/* Each returns an array by buffer index, which the caller frees. The block of an MPI_PROC_NULL
 * neighbor has a negative origin. In a gather, repeated edges name the same block. */
struct block *list_send_blocks(const struct problem *problem);
struct block *list_recv_blocks(const struct problem *problem);

#endif
