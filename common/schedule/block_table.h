/* The binders' state of each block that one rank owns, needs or forwards. */
#ifndef XCHG_SCHEDULE_BLOCK_TABLE_H
#define XCHG_SCHEDULE_BLOCK_TABLE_H

#include "common/schedule/block_index.h"
#include "common/schedule/program.h"

constexpr size_t NO_INDEX = SIZE_MAX;

struct block_state {
    int send_index, recv_index; /* first position in the user's buffers, or -1 */
    int last_send_round;        /* or -1 */
    bool is_held;               /* owned or received */
    struct buffer_offset location;
    size_t pending_recv; /* the transfer that must complete first, or NO_INDEX */
};

struct block_table {
    const struct problem *problem;
    const struct schedule *schedule;
    struct block *recv_blocks; /* by index in the receive buffer */
    struct block_index index;
    struct block_state *states; /* by block number */
};

/* Validates the schedule's peers and blocks. Free the table also on failure. */
[[nodiscard]] bool block_table_create(struct block_table *table, const struct problem *problem,
                                      const struct schedule *schedule, struct error *error);
void block_table_free(struct block_table *table);

static inline struct block_state *get_block_state(struct block_table *table, struct block block)
{
    return &table->states[block_index_lookup(&table->index, block)];
}

#endif
