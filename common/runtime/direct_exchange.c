#include "common/runtime/direct_exchange.h"

#include "common/runtime/progress.h"

static bool is_single_direct_round(const struct bound_program *bound)
{
    const struct program *program = &bound->program;
    const struct copy *copy = program->copies.items;
    return bound->is_direct && bound->uses_shm && program->segment_count == 1 &&
           program->copies.count <= 1 && program->ops.count == 2 + program->copies.count &&
           program->ops.items[0].kind == OP_POST && program->ops.items[0].is_shared &&
           (!copy ||
            (copy->from.buffer == BUFFER_SEND && copy->block_count * copy->repeat_count == 1));
}

struct direct_plan direct_plan_create(const struct team *team, const struct bound_program *bound)
{
    const struct program *program = &bound->program;
    const struct copy *self_copy = program->copies.items;
    if (!is_single_direct_round(bound))
        return (struct direct_plan){};
    struct direct_plan plan = {.transfers =
                                   allocate_array(program->transfers.count, sizeof *plan.transfers),
                               .transfer_count = program->transfers.count,
                               .self_send_index = self_copy ? (int)self_copy->from.index : -1,
                               .self_recv_index = self_copy ? (int)self_copy->to.index : -1};
    for (size_t i = 0; i < plan.transfer_count; i++) {
        const struct transfer *transfer = &program->transfers.items[i];
        plan.send_count += transfer->is_send;
        plan.transfers[i] =
            (struct direct_transfer){.endpoint = team_get_endpoint(team, transfer->peer),
                                     .envelope = make_envelope(0, 0, transfer->ordinal),
                                     .block_index = (int)get_direct_block(program, transfer).index};
        /* Further messages to a peer could fill its channel before either side receives. */
        if ((size_t)transfer->ordinal >= SLOT_COUNT / count_inline_slots(MAX_INLINE_BYTES)) {
            direct_plan_free(&plan);
            return (struct direct_plan){};
        }
    }
    plan.max_block_bytes =
        MIN(team->shm->ring.fragment_bytes, team->shm->ring.bytes / 2 / (plan.send_count + 1));
    return plan;
}

void direct_plan_free(struct direct_plan *plan)
{
    free(plan->transfers);
}

/* A buffer, by value: stores to user data could otherwise force the compiler to reload it. */
struct plain_buffer {
    char *base;
    size_t block_bytes;
    const struct block_range *blocks; /* or null */
};

ALWAYS_INLINE struct plain_buffer make_plain_buffer(const struct buffer_view *view)
{
    return (struct plain_buffer){
        .base = view->first.address, .block_bytes = view->stride, .blocks = view->blocks};
}

ALWAYS_INLINE struct byte_range get_plain_block(struct plain_buffer buffer, int index)
{
    if (buffer.blocks)
        return (struct byte_range){.data = buffer.blocks[index].region.address,
                                   .bytes = buffer.blocks[index].bytes};
    return (struct byte_range){.data =
                                   add_offset(buffer.base, index * (ptrdiff_t)buffer.block_bytes),
                               .bytes = buffer.block_bytes};
}

ALWAYS_INLINE bool try_send_block(const struct direct_exchange *exchange, struct shm *shm,
                                  struct shm_endpoint *endpoint, uint64_t envelope,
                                  struct byte_range block)
{
    if (block.bytes > MAX_INLINE_BYTES)
        return shm_try_send_fragment(shm, endpoint, envelope, block.data, block.bytes,
                                     exchange->send_path);
    return block.bytes == 0 || try_send_inline(endpoint, envelope, block.data, block.bytes);
}

[[gnu::noinline]] static bool try_recv_general(struct shm_message *message, struct task *task,
                                               struct shm_endpoint *endpoint, uint64_t envelope,
                                               struct byte_range block)
{
    if (!message->endpoint)
        *message = (struct shm_message){.endpoint = endpoint,
                                        .envelope = envelope,
                                        .data = make_host_region(block.data),
                                        .bytes = block.bytes};
    if (shm_advance_recv(message) != STEP_COMPLETE)
        return false;
    task_record_status(task, message->status);
    message->endpoint = nullptr;
    return true;
}

ALWAYS_INLINE bool try_recv_block(struct shm_message *message, struct task *task,
                                  struct shm_endpoint *endpoint, uint64_t envelope,
                                  struct byte_range block)
{
    if (block.bytes == 0)
        return true;
    enum match_result match = MATCH_OTHER;
    if (!message->endpoint && !endpoint->unexpected)
        match = block.bytes <= MAX_INLINE_BYTES
                    ? try_recv_inline(endpoint, envelope, block.data, block.bytes)
                    : try_recv_ring_fragment(endpoint, envelope, block.data, block.bytes);
    return match == MATCH_OTHER ? try_recv_general(message, task, endpoint, envelope, block)
                                : match == MATCH_RECEIVED;
}

ALWAYS_INLINE void copy_self_block(const struct direct_plan *plan, struct task *task,
                                   struct plain_buffer send, struct plain_buffer recv)
{
    struct byte_range from = get_plain_block(send, plan->self_send_index);
    struct byte_range to = get_plain_block(recv, plan->self_recv_index);
    if (from.bytes > to.bytes)
        task_record_status(task, XCHG_ERR_TRUNCATE);
    copy_bytes(to.data, from.data, MIN(from.bytes, to.bytes));
}

/* The next call usually has the same lengths. */
ALWAYS_INLINE void prefetch_next_sends(const struct direct_plan *plan, struct plain_buffer send)
{
    for (size_t i = 0; i < plan->send_count; i++) {
        size_t bytes = get_plain_block(send, plan->transfers[i].block_index).bytes;
        if (bytes > 0 && bytes <= MAX_INLINE_BYTES)
            prefetch_outgoing_slots(plan->transfers[i].endpoint, bytes);
    }
}

/* Returns false, with the position saved, if the caller must not wait. */
ALWAYS_INLINE bool wait_or_suspend(struct direct_exchange *exchange, struct task *task,
                                   size_t index, bool is_waiting, unsigned *spin_count)
{
    exchange->next_transfer = index;
    if (is_waiting)
        spin_or_yield(task->team, spin_count);
    return is_waiting;
}

ALWAYS_INLINE bool exchange_blocks(struct direct_exchange *exchange, struct task *task,
                                   struct plain_buffer send, struct plain_buffer recv, size_t index,
                                   bool is_waiting)
{
    const struct direct_plan plan = *exchange->plan;
    struct shm *shm = task->team->shm;
    uint64_t call_envelope = make_envelope(task->stream->id, task->stream->call, 0);
    unsigned spin_count = 0;
    ring_begin_pass(&shm->ring);
    for (; index < plan.send_count; index++) {
        const struct direct_transfer *transfer = &plan.transfers[index];
        while (!try_send_block(exchange, shm, transfer->endpoint,
                               call_envelope | transfer->envelope,
                               get_plain_block(send, transfer->block_index))) {
            if (!wait_or_suspend(exchange, task, index, is_waiting, &spin_count))
                return false;
            ring_begin_pass(&shm->ring);
        }
    }
    if (!exchange->has_copied_self && plan.self_send_index >= 0)
        copy_self_block(&plan, task, send, recv);
    exchange->has_copied_self = true;
    for (; index < plan.transfer_count; index++) {
        const struct direct_transfer *transfer = &plan.transfers[index];
        while (!try_recv_block(&exchange->message, task, transfer->endpoint,
                               call_envelope | transfer->envelope,
                               get_plain_block(recv, transfer->block_index)))
            if (!wait_or_suspend(exchange, task, index, is_waiting, &spin_count))
                return false;
    }
    prefetch_next_sends(&plan, send);
    return true;
}

bool direct_exchange_progress(struct direct_exchange *exchange, struct task *task, bool is_waiting)
{
    return exchange_blocks(exchange, task, make_plain_buffer(exchange->send),
                           make_plain_buffer(exchange->recv), exchange->next_transfer, is_waiting);
}

/* The branches are the same code, which the compiler specializes for each range of lengths. */
void direct_exchange_run(struct direct_exchange *exchange, struct task *task,
                         const void *send_buffer, void *recv_buffer, size_t block_bytes)
{
    struct plain_buffer send = {.base = (char *)send_buffer, .block_bytes = block_bytes};
    struct plain_buffer recv = {.base = recv_buffer, .block_bytes = block_bytes};
    exchange->send_path = SEND_RING;
    exchange->has_copied_self = false;
    if (block_bytes > 0 && block_bytes <= SLOT_DATA_BYTES) /* NOLINT(bugprone-branch-clone) */
        exchange_blocks(exchange, task, send, recv, 0, true);
    else
        exchange_blocks(exchange, task, send, recv, 0, true);
}
