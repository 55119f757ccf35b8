#include "common/runtime/transfers.h"

#include "common/transport/mpi_message.h"
#include "common/transport/simulation.h"

static const struct transfer *get_transfer(const struct executor *executor, size_t index)
{
    return &executor->program->transfers.items[index];
}

ALWAYS_INLINE struct message_route get_route(const struct executor *executor,
                                             const struct transfer *transfer)
{
    return (struct message_route){.peer = transfer->peer,
                                  .ordinal = executor->options.first_ordinal + transfer->ordinal,
                                  .is_send = transfer->is_send};
}

static size_t get_inline_limit(const struct executor *executor)
{
    return executor->program->separate_header ? 0 : INLINE_DATA_BYTES;
}

/* Of a message that brings blocks to be forwarded. */
static enum arena_lifetime get_forwarding_lifetime(const struct executor *executor)
{
    return executor->program->separate_header ? LIFETIME_MESSAGE : LIFETIME_CALL;
}

static char *allocate_scratch(struct executor *executor, size_t bytes, enum arena_lifetime lifetime)
{
    char *buffer = arena_allocate(&executor->arena, bytes, lifetime);
    executor->has_failed |= !buffer;
    return buffer;
}

static inline struct block_range locate_fixed_transfer(const struct executor *executor,
                                                       const struct transfer *transfer)
{
    struct block_range range =
        get_block_range(&executor->context.views[transfer->offset.buffer], transfer->offset.index);
    size_t segment_count = (size_t)executor->program->segment_count;
    if (segment_count > 1) {
        size_t start = range.bytes * (size_t)transfer->segment / segment_count;
        range.bytes = range.bytes * ((size_t)transfer->segment + 1) / segment_count - start;
        range.region = advance_region(range.region, start);
    }
    range.bytes *= transfer->block_count;
    if (range.region.type && range.bytes > 0)
        range.region = simplify_region(range.region, range.bytes);
    return range;
}

/* Whether the transport can use the transfer's blocks where they are. */
static inline bool locate_transfer(const struct executor *executor, const struct transfer *transfer,
                                   struct block_range *range)
{
    if (!executor->program->is_variable)
        *range = locate_fixed_transfer(executor, transfer);
    else if (!find_contiguous_range(&executor->context, transfer, range))
        return false;
    return is_plain_region(&range->region) || range->bytes == 0 || transfer->is_shared ||
           can_post_region(&range->region, range->bytes);
}

static inline void post_range(struct executor *executor, size_t index, struct block_range range,
                              bool is_after_header)
{
    const struct transfer *transfer = get_transfer(executor, index);
    struct message_route route = get_route(executor, transfer);
    route.is_after_header = is_after_header;
    if (range.bytes == 0 || executor->has_failed)
        return;
    if (transfer->is_shared)
        add_to_batch(executor->task, &executor->batch, route, range.region, range.bytes)->method =
            executor->options.copy_method;
    else
        post_message(executor->task, route, range.region, range.bytes,
                     &executor->requests[2 * index + is_after_header]);
}

static void post_scratch(struct executor *executor, size_t index, char *data, size_t bytes,
                         bool is_after_header)
{
    post_range(executor, index,
               (struct block_range){.region = make_host_region(data), .bytes = bytes},
               is_after_header);
}

/* `range` is read only in a fixed program. */
static void pack_and_send(struct executor *executor, size_t index, const struct block_range *range)
{
    const struct transfer *transfer = get_transfer(executor, index);
    bool is_variable = executor->program->is_variable;
    struct message_size size = is_variable ? get_outgoing_size(&executor->context, transfer)
                                           : (struct message_size){.data_bytes = range->bytes};
    char *message =
        allocate_scratch(executor, size.header_bytes + size.data_bytes, LIFETIME_MESSAGE);
    if (!message)
        return;
    if (is_variable) {
        pack_message(&executor->context, transfer, size, message);
    } else {
        copy_region(make_host_region(message), range->region, range->bytes);
        charge_copy(range->bytes);
    }
    bool is_split = size.header_bytes > 0 && !transfer->is_shared &&
                    size.data_bytes > get_inline_limit(executor);
    post_scratch(executor, index, message, size.header_bytes + (is_split ? 0 : size.data_bytes),
                 false);
    if (is_split)
        post_scratch(executor, index, message + size.header_bytes, size.data_bytes, true);
}

static void recv_with_header(struct executor *executor, size_t index)
{
    const struct transfer *transfer = get_transfer(executor, index);
    struct byte_range *header = &executor->states[index].header;
    if (transfer->is_shared) {
        struct shm_message *message = add_to_batch(
            executor->task, &executor->batch, get_route(executor, transfer), (struct region){}, 1);
        message->arena = &executor->arena;
        message->lifetime = get_forwarding_lifetime(executor);
        message->result = header;
        return;
    }
    header->bytes = get_max_header_bytes(transfer) + get_inline_limit(executor);
    header->data = allocate_scratch(executor, header->bytes, get_forwarding_lifetime(executor));
    post_scratch(executor, index, header->data, header->bytes, false);
}

/* The common case, with scalars only: copying regions as structs costs as much as a small send. */
ALWAYS_INLINE bool try_post_plain_transfer(struct executor *executor, size_t index)
{
    const struct program *program = executor->program;
    const struct transfer *transfer = get_transfer(executor, index);
    const struct buffer_view *view = &executor->context.views[transfer->offset.buffer];
    char *data =
        add_offset(view->first.address, (ptrdiff_t)(transfer->offset.index * view->stride));
    size_t bytes = transfer->block_count * view->max_block_bytes;
    if (transfer->is_shared || program->segment_count > 1 || executor->options.pipeline)
        return false;
    if (program->is_variable) {
        if (transfer->block_count > 1 || transfer->header_entry_count > 0)
            return false;
        const struct block_ref *ref = &program->refs.items[transfer->first_ref];
        view = &executor->context.views[ref->buffer];
        data = view->blocks[ref->index].region.address;
        bytes = view->blocks[ref->index].bytes;
    }
    if (!view->is_plain || bytes == 0 || bytes > INT_MAX || executor->has_failed)
        return false;
    struct task *task = executor->task;
    task_record_status(task,
                       post_mpi_elements(get_mpi_envelope(task, get_route(executor, transfer)),
                                         transfer->is_send, data, (int)bytes, MPI_BYTE,
                                         &executor->requests[2 * index]));
    return true;
}

[[gnu::noinline]] static void post_general_transfer(struct executor *executor, size_t index)
{
    const struct transfer *transfer = get_transfer(executor, index);
    struct transfer_state *state = &executor->states[index];
    struct block_range range = {};
    if (executor->options.pipeline)
        staging_prepare_transfer(executor->options.pipeline, executor->program, index);
    if (locate_transfer(executor, transfer, &range)) {
        post_range(executor, index, range, false);
    } else if (transfer->is_send) {
        pack_and_send(executor, index, &range);
    } else if (transfer->header_entry_count > 0) {
        recv_with_header(executor, index);
    } else {
        if (executor->program->is_variable)
            range.bytes = get_incoming_size(&executor->context, transfer, nullptr).data_bytes;
        state->data = allocate_scratch(executor, range.bytes, LIFETIME_MESSAGE);
        post_scratch(executor, index, state->data, range.bytes, false);
    }
}

void post_transfer(struct executor *executor, size_t index)
{
    executor->states[index] = (struct transfer_state){.is_pending = true};
    executor->pending_count++;
    if (!try_post_plain_transfer(executor, index))
        post_general_transfer(executor, index);
}

void post_data_after_header(struct executor *executor, size_t index)
{
    struct transfer_state *state = &executor->states[index];
    struct message_size size =
        get_incoming_size(&executor->context, get_transfer(executor, index), state->header.data);
    if (size.data_bytes <= get_inline_limit(executor)) {
        state->data = state->header.data + size.header_bytes;
        return;
    }
    state->data = allocate_scratch(executor, size.data_bytes, get_forwarding_lifetime(executor));
    post_scratch(executor, index, state->data, size.data_bytes, true);
}

/* Counts that disagree could otherwise make unpacking read past the message. */
static void locate_shared_data(struct executor *executor, const struct transfer *transfer,
                               struct transfer_state *state)
{
    executor->has_failed |= !state->header.data;
    if (executor->has_failed)
        return;
    struct message_size size = get_incoming_size(&executor->context, transfer, state->header.data);
    size_t bytes = size.header_bytes + size.data_bytes;
    if (bytes != state->header.bytes)
        task_record_status(executor->task, XCHG_ERR_TRUNCATE);
    if (bytes > state->header.bytes) {
        char *padded = allocate_scratch(executor, bytes, get_forwarding_lifetime(executor));
        state->header.data =
            padded ? memcpy(padded, state->header.data, state->header.bytes) : padded;
    }
    state->data = state->header.data ? state->header.data + size.header_bytes : nullptr;
}

void finish_transfer(struct executor *executor, size_t index)
{
    const struct transfer *transfer = get_transfer(executor, index);
    struct transfer_state *state = &executor->states[index];
    if (!state->is_pending)
        return;
    state->is_pending = false;
    executor->pending_count--;
    if (executor->options.pipeline)
        staging_finish_transfer(executor->options.pipeline, executor->program, index);
    if (transfer->is_shared && !transfer->is_send && transfer->header_entry_count > 0)
        locate_shared_data(executor, transfer, state);
    if (state->data && executor->program->is_variable) {
        task_record_status(executor->task, unpack_message(&executor->context, transfer,
                                                          state->header.data, state->data));
    } else if (state->data) {
        struct block_range range = locate_fixed_transfer(executor, transfer);
        copy_region(range.region, make_host_region(state->data), range.bytes);
        charge_copy(range.bytes);
    }
}
