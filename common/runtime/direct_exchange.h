/* The fast path: one round of short, contiguous blocks through shared memory. It sends the same
 * messages as the executor, so each rank decides for itself whether to take it. All blocks are sent
 * before any is received, which also makes it correct in place. */
#ifndef XCHG_RUNTIME_DIRECT_EXCHANGE_H
#define XCHG_RUNTIME_DIRECT_EXCHANGE_H

#include "common/memory/shared_heap.h"
#include "common/runtime/executor.h"

struct direct_transfer {
    struct shm_endpoint *endpoint;
    uint64_t envelope; /* without the stream and the call */
    int block_index;
};

struct direct_plan {
    struct direct_transfer *transfers; /* sends, then receives */
    size_t send_count, transfer_count;
    int self_send_index, self_recv_index; /* of the block that stays on this rank, or -1 */
    size_t max_block_bytes;               /* 0 if the program does not qualify */
};

struct direct_exchange {
    const struct direct_plan *plan;
    const struct buffer_view *send, *recv;
    enum send_path send_path;
    bool has_copied_self;
    size_t next_transfer;
    struct shm_message message; /* a receive that is not inline; idle if it has no endpoint */
};

struct direct_plan direct_plan_create(const struct team *team, const struct bound_program *bound);
void direct_plan_free(struct direct_plan *plan);

static inline bool can_exchange_directly(const struct direct_plan *plan,
                                         const struct buffer_view *send,
                                         const struct buffer_view *recv)
{
    size_t bytes = MAX(send->max_block_bytes, recv->max_block_bytes);
    /* The executor lets peers read the shared heap with one copy, and slices calls in place. */
    return bytes < plan->max_block_bytes && send->is_plain && recv->is_plain &&
           (bytes < MIN_HEAP_MESSAGE_BYTES ||
            (!shared_heap_contains(get_block_range(send, 0).region.address) &&
             (send != recv || bytes < MIN_SINGLE_COPY_BYTES)));
}

static inline void direct_exchange_start(struct direct_exchange *exchange,
                                         const struct buffer_view *send, bool in_place,
                                         enum send_path send_path)
{
    exchange->send = send;
    exchange->has_copied_self = in_place;
    exchange->send_path = send_path;
    exchange->next_transfer = 0;
}

bool direct_exchange_progress(struct direct_exchange *exchange, struct task *task, bool is_waiting);

/* A whole call on equal blocks, which must be shorter than the plan's limit. It needs no views. */
void direct_exchange_run(struct direct_exchange *exchange, struct task *task,
                         const void *send_buffer, void *recv_buffer, size_t block_bytes);

#endif
