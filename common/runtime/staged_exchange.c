#include "common/runtime/staged_exchange.h"

#include "common/transport/simulation.h"

constexpr size_t STAGING_BYTES = 4 << 20;
constexpr size_t MAX_SLICE_BYTES = 256 << 10;

/* No less than the fast path's largest block, since a peer may send that in one message. */
constexpr size_t MIN_SLICE_BYTES = MIN_SINGLE_COPY_BYTES;

constexpr int ORDINALS_PER_SLICE = 257;

void staged_exchange_init(struct staged_exchange *exchange, struct executor *executor,
                          bool is_padded)
{
    *exchange = (struct staged_exchange){.executor = executor,
                                         .is_padded = is_padded,
                                         .reduction.uses_shm = executor->bound->uses_shm};
    if (executor->program->is_variable)
        exchange->slices =
            allocate_array(2 * (size_t)executor->task->team->rank_count, sizeof *exchange->slices);
}

void staged_exchange_destroy(struct staged_exchange *exchange)
{
    free(exchange->slices);
}

static size_t get_slice_length(const struct staged_exchange *exchange, size_t block_bytes)
{
    return MIN(block_bytes - MIN(block_bytes, exchange->slice_offset), exchange->slice_bytes);
}

static struct block_range get_slice(const struct staged_exchange *exchange,
                                    const struct buffer_view *view, size_t index)
{
    struct block_range block = get_block_range(view, index);
    return (struct block_range){.region = advance_region(block.region, exchange->slice_offset),
                                .bytes = get_slice_length(exchange, block.bytes)};
}

/* Copies the slice of each peer's block between the user's buffer and the staging buffer. */
static void copy_slices(const struct staged_exchange *exchange, bool is_unpacking)
{
    const struct team *team = exchange->executor->task->team;
    size_t stride = get_slice_length(exchange, exchange->max_block_bytes);
    char *staging = is_unpacking ? exchange->recv_staging : exchange->send_staging;
    size_t copied_bytes = 0;
    for (size_t peer = 0; peer < (size_t)team->rank_count; peer++) {
        struct block_range slice =
            get_slice(exchange, is_unpacking ? exchange->recv : exchange->send, peer);
        struct region staged = make_host_region(staging + peer * stride);
        slice.bytes = peer == (size_t)team->rank ? 0 : MIN(slice.bytes, stride);
        copy_region(is_unpacking ? slice.region : staged, is_unpacking ? staged : slice.region,
                    slice.bytes);
        copied_bytes += slice.bytes;
        if (exchange->slices) {
            exchange->slices[peer] = (struct block_range){.region = staged, .bytes = slice.bytes};
            exchange->slices[(size_t)team->rank_count + peer] = slice;
        }
    }
    charge_copy(copied_bytes);
}

static void start_slice(struct staged_exchange *exchange)
{
    size_t bytes = get_slice_length(exchange, exchange->max_block_bytes);
    struct buffer_view send = make_scratch_view(exchange->send_staging, bytes, exchange->slices);
    struct buffer_view recv = *exchange->recv;
    copy_slices(exchange, false);
    recv.first = advance_region(recv.first, exchange->slice_offset);
    recv.max_block_bytes = bytes;
    if (exchange->recv_staging)
        recv = make_scratch_view(exchange->recv_staging, bytes, nullptr);
    else if (exchange->slices)
        recv.blocks = exchange->slices + exchange->executor->task->team->rank_count;
    executor_start(exchange->executor, &send, &recv, exchange->options);
    exchange->options.first_ordinal += ORDINALS_PER_SLICE;
}

/* A fixed program may receive several blocks at once, so they must be adjacent. The answer is the
 * same on all ranks. */
static bool stages_recv_buffer(const struct staged_exchange *exchange)
{
    return exchange->is_padded || (!exchange->slices && !exchange->executor->bound->is_direct &&
                                   exchange->slice_bytes < exchange->max_block_bytes);
}

/* Returns whether it has the memory. */
static bool allocate_staging(struct staged_exchange *exchange)
{
    struct team *team = exchange->executor->task->team;
    size_t rank_count = (size_t)team->rank_count;
    size_t limit = MAX(MIN(STAGING_BYTES / rank_count, MAX_SLICE_BYTES), MIN_SLICE_BYTES);
    exchange->slice_bytes = MIN(exchange->max_block_bytes, exchange->in_place ? limit : SIZE_MAX);
    bool stages_recv = stages_recv_buffer(exchange);
    size_t bytes = multiply_saturating(rank_count, exchange->slice_bytes);
    size_t total_bytes = multiply_saturating(bytes, 1 + (size_t)stages_recv);
    arena_begin(&exchange->arena, &team->staging, total_bytes);
    exchange->send_staging = arena_allocate(&exchange->arena, total_bytes, LIFETIME_CALL);
    exchange->recv_staging =
        stages_recv && exchange->send_staging ? exchange->send_staging + bytes : nullptr;
    return exchange->send_staging != nullptr;
}

static void copy_self_block(const struct staged_exchange *exchange)
{
    struct task *task = exchange->executor->task;
    struct block_range from = get_block_range(exchange->send, (size_t)task->team->rank);
    struct block_range to = get_block_range(exchange->recv, (size_t)task->team->rank);
    if (from.bytes > to.bytes)
        task_record_status(task, XCHG_ERR_TRUNCATE);
    copy_region(to.region, from.region, MIN(from.bytes, to.bytes));
    charge_copy(from.bytes);
}

void staged_exchange_start(struct staged_exchange *exchange, const struct buffer_view *send,
                           const struct buffer_view *recv, struct run_options options)
{
    exchange->send = send;
    exchange->recv = recv;
    exchange->in_place = send == recv;
    exchange->options = options;
    exchange->options.skips_self_copy = true;
    exchange->slice_offset = 0;
    exchange->phase = STAGED_FINDING_MAX;
    if (!exchange->in_place)
        copy_self_block(exchange);
    exchange->reduction.values[0] = send->max_block_bytes;
    /* Ranks that forward blocks must all run the same number of slices. */
    if (exchange->is_padded || (exchange->slices && !exchange->executor->bound->is_direct))
        reduction_start(exchange->executor->task, &exchange->reduction, 1);
    else
        exchange->reduction.count = 0;
}

static bool progress_reduction(struct staged_exchange *exchange, bool is_waiting)
{
    return exchange->reduction.count == 0 ||
           reduction_progress(exchange->executor->task, &exchange->reduction, is_waiting);
}

/* Ranks that stage equal blocks agree that they all have a large buffer. */
static void start_memory_check(struct staged_exchange *exchange)
{
    struct task *task = exchange->executor->task;
    exchange->max_block_bytes = exchange->reduction.values[0];
    exchange->reduction.values[0] = !allocate_staging(exchange);
    exchange->reduction.count = 0;
    if (stages_recv_buffer(exchange) &&
        exchange->slice_bytes > STAGING_BYTES / 2 / (size_t)task->team->rank_count)
        reduction_start(task, &exchange->reduction, 1);
    exchange->phase = STAGED_CHECKING_MEMORY;
}

bool staged_exchange_progress(struct staged_exchange *exchange, bool is_waiting)
{
    if (exchange->phase == STAGED_FINDING_MAX && progress_reduction(exchange, is_waiting))
        start_memory_check(exchange);
    if (exchange->phase == STAGED_CHECKING_MEMORY && progress_reduction(exchange, is_waiting)) {
        exchange->phase = STAGED_RUNNING;
        if (exchange->reduction.values[0]) {
            task_record_status(exchange->executor->task, XCHG_ERR_NO_MEMORY);
            exchange->max_block_bytes = 0;
        }
        if (exchange->max_block_bytes > 0)
            start_slice(exchange);
    }
    if (exchange->phase != STAGED_RUNNING)
        return false;
    while (exchange->slice_offset < exchange->max_block_bytes) {
        if (!executor_progress(exchange->executor, is_waiting))
            return false;
        if (exchange->recv_staging)
            copy_slices(exchange, true);
        exchange->slice_offset += exchange->slice_bytes;
        if (exchange->slice_offset < exchange->max_block_bytes)
            start_slice(exchange);
    }
    arena_end(&exchange->arena);
    return true;
}
