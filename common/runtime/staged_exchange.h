/* Runs an all-to-all from a copy of its send buffer, for two reasons:
 * - In place, blocks are overwritten before they are sent. To bound the copy, the call runs in
 *   slices: the first bytes of every block, then the next.
 * - `padded` runs an alltoallv as a fixed program, on blocks padded to the largest. */
#ifndef XCHG_RUNTIME_STAGED_EXCHANGE_H
#define XCHG_RUNTIME_STAGED_EXCHANGE_H

#include "common/runtime/executor.h"

enum staged_phase { STAGED_FINDING_MAX, STAGED_CHECKING_MEMORY, STAGED_RUNNING };

struct staged_exchange {
    struct executor *executor;
    const struct buffer_view *send, *recv; /* the user's */
    struct run_options options;
    bool in_place, is_padded;

    enum staged_phase phase;
    struct reduction reduction;
    struct arena arena;
    size_t max_block_bytes, slice_offset, slice_bytes;
    char *send_staging, *recv_staging; /* the latter is null if slices are received in place */
    struct block_range *slices;        /* a variable program's send blocks, then receive blocks */
};

void staged_exchange_init(struct staged_exchange *exchange, struct executor *executor,
                          bool is_padded);
void staged_exchange_destroy(struct staged_exchange *exchange);

/* In place, `send` is `recv`. */
void staged_exchange_start(struct staged_exchange *exchange, const struct buffer_view *send,
                           const struct buffer_view *recv, struct run_options options);
bool staged_exchange_progress(struct staged_exchange *exchange, bool is_waiting);

#endif
