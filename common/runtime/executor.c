#include "common/runtime/executor.h"

#include "common/runtime/transfers.h"
#include "common/transport/simulation.h"

/* Above this much scratch memory, the ranks first agree that they all have it. */
constexpr size_t MAX_UNCHECKED_SCRATCH_BYTES = 4 << 20;

/* One giant block must not make every forwarding slot giant. Together they take at most the rank's
 * own buffers or this much, and a block too long for its slot is allocated separately. */
constexpr size_t MIN_SLOT_ALLOWANCE_BYTES = 1 << 20;

void executor_init(struct executor *executor, struct task *task, const struct bound_program *bound)
{
    const struct program *program = &bound->program;
    size_t transfer_count = program->transfers.count;
    size_t batch_capacity = 0;
    for (const struct op *op = program->ops.items; op < program->ops.items + program->ops.count;
         op++)
        batch_capacity = MAX(batch_capacity, op->is_shared ? op->count : 0);
    *executor =
        (struct executor){.task = task,
                          .bound = bound,
                          .program = program,
                          .context = {.refs = program->refs.items, .arena = &executor->arena},
                          .reduction.uses_shm = bound->uses_shm};
    executor->states = allocate_array(transfer_count, sizeof *executor->states);
    executor->requests = allocate_array(2 * transfer_count, sizeof(MPI_Request));
    executor->batch.messages = allocate_array(batch_capacity, sizeof *executor->batch.messages);
    if (program->is_variable)
        executor->context.views[BUFFER_RECV_STAGING].blocks =
            allocate_array(program->recv_staging_blocks, sizeof(struct block_range));
    for (size_t i = 0; i < 2 * transfer_count; i++)
        executor->requests[i] = MPI_REQUEST_NULL;
}

void executor_destroy(struct executor *executor)
{
    free(executor->states);
    free((void *)executor->requests);
    free(executor->batch.messages);
    free(executor->context.views[BUFFER_RECV_STAGING].blocks);
}

static void allocate_staging(struct executor *executor, enum buffer_id buffer, size_t block_count,
                             size_t block_bytes)
{
    size_t bytes = multiply_saturating(block_count, block_bytes);
    char *scratch = bytes > 0 ? arena_allocate(&executor->arena, bytes, LIFETIME_CALL) : nullptr;
    executor->has_failed |= bytes > 0 && !scratch;
    executor->context.views[buffer] = make_scratch_view(scratch, block_bytes, nullptr);
}

static void begin_fixed_run(struct executor *executor, struct scratch_cache *cache)
{
    const struct program *program = executor->program;
    size_t send_bytes = executor->context.views[BUFFER_SEND].max_block_bytes;
    size_t recv_bytes = executor->context.views[BUFFER_RECV].max_block_bytes;
    arena_begin(&executor->arena, cache,
                multiply_saturating(program->peak_scratch_blocks, MAX(send_bytes, recv_bytes)));
    if (program->peak_scratch_blocks > 0) {
        allocate_staging(executor, BUFFER_SEND_STAGING, program->send_staging_blocks, send_bytes);
        allocate_staging(executor, BUFFER_RECV_STAGING, program->recv_staging_blocks, recv_bytes);
    }
    executor->is_reducing = multiply_saturating(executor->bound->max_scratch_blocks, recv_bytes) >
                            MAX_UNCHECKED_SCRATCH_BYTES;
    executor->reduction.values[0] = executor->has_failed;
}

static void begin_variable_run(struct executor *executor, struct scratch_cache *cache)
{
    arena_begin(&executor->arena, cache, 0);
    executor->context.slots = nullptr;
    executor->is_reducing = executor->bound->needs_max_block;
    executor->reduction.values[0] = executor->context.views[BUFFER_SEND].max_block_bytes;
}

void executor_start(struct executor *executor, const struct buffer_view *send,
                    const struct buffer_view *recv, struct run_options options)
{
    struct scratch_cache *cache = &executor->task->team->scratch;
    executor->context.views[BUFFER_SEND] = *send;
    executor->context.views[BUFFER_RECV] = *recv;
    executor->options = options;
    executor->program_counter = 0;
    executor->has_failed = false;
    if (executor->program->is_variable)
        begin_variable_run(executor, cache);
    else
        begin_fixed_run(executor, cache);
    if (executor->is_reducing)
        reduction_start(executor->task, &executor->reduction, 1);
}

static void allocate_slots(struct executor *executor, size_t max_block_bytes)
{
    struct pack_context *context = &executor->context;
    size_t slot_count = executor->program->recv_staging_blocks;
    size_t own_bytes =
        context->views[BUFFER_SEND].total_bytes + context->views[BUFFER_RECV].total_bytes;
    context->slot_bytes =
        MIN(max_block_bytes, MAX(own_bytes, MIN_SLOT_ALLOWANCE_BYTES) / MAX(slot_count, 1));
    context->slots =
        arena_allocate(context->arena, slot_count * context->slot_bytes, LIFETIME_CALL);
    executor->has_failed = !context->slots;
}

static bool progress_prologue(struct executor *executor, bool is_waiting)
{
    if (!reduction_progress(executor->task, &executor->reduction, is_waiting))
        return false;
    executor->is_reducing = false;
    if (executor->program->is_variable)
        allocate_slots(executor, executor->reduction.values[0]);
    else
        executor->has_failed = executor->reduction.values[0];
    return true;
}

/* Returns the bytes copied. */
static size_t copy_blocks(const struct executor *executor, struct buffer_offset from,
                          struct buffer_offset to, size_t block_count)
{
    struct block_range source = get_block_range(&executor->context.views[from.buffer], from.index);
    struct block_range target = get_block_range(&executor->context.views[to.buffer], to.index);
    size_t bytes = block_count * MIN(source.bytes, target.bytes);
    if (source.bytes > target.bytes)
        task_record_status(executor->task, XCHG_ERR_TRUNCATE);
    if (executor->options.copy_method.is_nontemporal && to.buffer == BUFFER_RECV &&
        is_plain_region(&source.region) && is_plain_region(&target.region) && bytes > 0)
        copy_nontemporal(target.region.address, source.region.address, bytes);
    else
        copy_region(target.region, source.region, bytes);
    return bytes;
}

[[gnu::noinline]] static size_t run_general_copy(const struct executor *executor,
                                                 const struct copy *copy)
{
    size_t blocks_at_once = executor->program->is_variable ? 1 : copy->block_count;
    size_t bytes = 0;
    for (size_t i = 0; i < copy->repeat_count; i++) {
        for (size_t block = 0; block < copy->block_count; block += blocks_at_once) {
            struct buffer_offset from = copy->from;
            struct buffer_offset to = copy->to;
            from.index += i * (size_t)copy->from_stride + block;
            to.index += i * (size_t)copy->to_stride + block;
            bytes += copy_blocks(executor, from, to, blocks_at_once);
        }
    }
    return bytes;
}

/* The inner loop of algorithms such as Bruck's, which move many small blocks. */
static size_t run_copy(const struct executor *executor, const struct copy *copy)
{
    const struct buffer_view *source = &executor->context.views[copy->from.buffer];
    const struct buffer_view *target = &executor->context.views[copy->to.buffer];
    size_t block_bytes = source->max_block_bytes;
    if (executor->options.copy_method.is_nontemporal || source->blocks || !source->is_plain ||
        !target->is_plain || block_bytes != target->max_block_bytes)
        return run_general_copy(executor, copy);
    size_t bytes = copy->block_count * block_bytes;
    char *from = add_offset(source->first.address, (ptrdiff_t)(copy->from.index * source->stride));
    char *to = add_offset(target->first.address, (ptrdiff_t)(copy->to.index * target->stride));
    for (size_t i = 0; i < copy->repeat_count; i++) {
        copy_bytes(to, from, bytes);
        from = add_offset(from, copy->from_stride * (ptrdiff_t)source->stride);
        to = add_offset(to, copy->to_stride * (ptrdiff_t)target->stride);
    }
    return bytes * copy->repeat_count;
}

static void run_copies(const struct executor *executor, const struct op *op)
{
    size_t bytes = 0;
    for (size_t i = op->first; i < op->first + op->count; i++) {
        const struct copy *copy = &executor->program->copies.items[i];
        if (executor->options.pipeline)
            staging_prepare_copy(executor->options.pipeline, copy);
        if (!executor->options.skips_self_copy || copy->from.buffer != BUFFER_SEND ||
            copy->to.buffer != BUFFER_RECV)
            bytes += run_copy(executor, copy);
    }
    charge_copy(bytes);
}

static bool progress_wait(struct executor *executor, const struct op *op, bool is_waiting)
{
    if (op->is_shared ? !progress_batch(executor->task, &executor->batch, is_waiting)
                      : !progress_requests(executor->task, executor->requests + 2 * op->first,
                                           2 * op->count, is_waiting))
        return false;
    for (size_t index = op->first; index < op->first + op->count; index++)
        finish_transfer(executor, index);
    if (executor->pending_count == 0 && executor->arena.used_bytes[LIFETIME_MESSAGE] > 0)
        arena_release(&executor->arena, LIFETIME_MESSAGE);
    return true;
}

static bool progress_barrier(struct executor *executor, bool is_waiting)
{
    if (!executor->is_reducing)
        reduction_start(executor->task, &executor->reduction, 0);
    executor->is_reducing = !reduction_progress(executor->task, &executor->reduction, is_waiting);
    return !executor->is_reducing;
}

static bool progress_op(struct executor *executor, const struct op *op, bool is_waiting)
{
    switch (op->kind) {
    case OP_POST:
        for (size_t index = op->first; index < op->first + op->count; index++)
            post_transfer(executor, index);
        if (op->is_shared)
            start_batch(executor->task, &executor->batch);
        break;
    case OP_WAIT:
        return progress_wait(executor, op, is_waiting);
    case OP_WAIT_HEADER:
        if (!progress_requests(executor->task, &executor->requests[2 * op->first], 1, is_waiting))
            return false;
        post_data_after_header(executor, op->first);
        break;
    case OP_COPY:
        run_copies(executor, op);
        break;
    case OP_BARRIER:
        return progress_barrier(executor, is_waiting);
    }
    return true;
}

/* Messages in flight may still use the scratch memory, so it is not freed then. */
static void abandon_run(struct executor *executor)
{
    task_record_status(executor->task, XCHG_ERR_NO_MEMORY);
    if (executor->pending_count == 0)
        arena_end(&executor->arena);
    executor->arena = (struct arena){};
    executor->pending_count = executor->batch.count = 0;
}

bool executor_progress(struct executor *executor, bool is_waiting)
{
    const struct program *program = executor->program;
    if (executor->is_reducing && executor->reduction.count > 0 &&
        !progress_prologue(executor, is_waiting))
        return false;
    for (; !executor->has_failed && executor->program_counter < program->ops.count;
         executor->program_counter++)
        if (!progress_op(executor, &program->ops.items[executor->program_counter], is_waiting))
            return false;
    if (executor->has_failed) {
        abandon_run(executor);
        return true;
    }
    arena_end(&executor->arena);
    return true;
}
