/* The engine of every algorithm that has a schedule. */
#include "algorithms/planner.h"
#include "common/runtime/direct_exchange.h"
#include "common/runtime/engine.h"
#include "common/runtime/staged_exchange.h"
#include "common/transport/copy_tuner.h"
#include "common/transport/simulation.h"

struct schedule_plan {
    struct plan base;
    struct bound_program bound;
    struct direct_plan direct;
    size_t max_shared_blocks; /* in one shared-memory transfer */
    bool is_padded;
};

enum call_path { PATH_DIRECT, PATH_EXECUTOR, PATH_STAGED };

struct schedule_task {
    struct task base;
    struct buffer_resolver send, recv;
    enum call_path path;
    struct direct_exchange direct;
    size_t short_call_bytes; /* the limit for direct_exchange_run */
    struct executor executor;
    struct staged_exchange staged;
    struct block_range self_block; /* the send block of an in-place allgatherv */
    struct buffer_view self_view;
    struct device_staging staging;
    bool is_on_device, is_uploading;

    struct copy_tuner *copy_tuners; /* by size class */
    struct copy_tuner *copy_tuner;  /* the one of this call, or null */
};

struct bind_step {
    struct schedule_plan *plan;
    const struct problem *problem;
    struct error *error;
    bool ok;
};

/* Without a promise, a rank cannot know the block length of a neighborhood's other ranks. */
static bool needs_variable_program(const struct schedule_plan *plan)
{
    if (has_variable_counts(plan->base.problem.collective))
        return !plan->is_padded;
    return plan->base.spec.algorithm->needs_graph && !has_uniform_blocks(&plan->base);
}

static void bind_schedule(void *argument)
{
    struct bind_step *step = argument;
    struct schedule_plan *plan = step->plan;
    struct bind_options options = {.is_variable = needs_variable_program(plan),
                                   .uses_shared_memory = plan->bound.uses_shm};
    struct planner planner = planner_open(&plan->base.spec, step->problem);
    struct schedule schedule = {};
    planner_build(&planner, step->problem->rank, &schedule);
    step->ok =
        program_bind(&plan->bound.program, &planner.problem, &schedule, options, step->error);
    schedule_free(&schedule);
    planner_close(&planner);
}

static void allreduce_program_properties(struct schedule_plan *plan)
{
    struct bound_program *bound = &plan->bound;
    const struct program *program = &bound->program;
    bool has_fixed_scratch = plan->is_padded || has_uniform_blocks(&plan->base);
    uint64_t maxima[] = {false, program->separate_header && program->recv_staging_blocks > 0,
                         has_fixed_scratch ? program->peak_scratch_blocks : 0};
    for (size_t i = 0; i < program->transfers.count; i++) {
        const struct transfer *transfer = &program->transfers.items[i];
        maxima[0] |= !is_direct_transfer(program, transfer);
        if (transfer->is_shared)
            plan->max_shared_blocks = MAX(plan->max_shared_blocks, transfer->block_count);
    }
    MPI_Allreduce(MPI_IN_PLACE, maxima, ARRAY_SIZE(maxima), MPI_UINT64_T, MPI_MAX,
                  plan->base.team->comm);
    bound->is_direct = !maxima[0];
    bound->needs_max_block = maxima[1];
    bound->max_scratch_blocks = maxima[2];
}

static bool init_schedule_plan(struct plan *base, const struct problem *problem,
                               struct error *error)
{
    struct schedule_plan *plan = (struct schedule_plan *)base;
    struct bind_step step = {.plan = plan, .problem = problem, .error = error};
    plan->is_padded = base->spec.algorithm->engine == ENGINE_PADDED;
    plan->bound.uses_shm = base->spec.algorithm->shared_memory && HAS_SHARED_MEMORY;
    bool ok = run_allocating_step(bind_schedule, &step, error) && step.ok;
    if (!allreduce_status(base->team->comm, ok, error))
        return false;
    allreduce_program_properties(plan);
    if (!plan->is_padded)
        plan->direct = direct_plan_create(base->team, &plan->bound);
    return true;
}

static void destroy_schedule_plan(struct plan *base)
{
    struct schedule_plan *plan = (struct schedule_plan *)base;
    program_free(&plan->bound.program);
    direct_plan_free(&plan->direct);
}

static size_t get_schedule_scratch_bytes(const struct plan *base, size_t max_block_bytes,
                                         size_t mean_block_bytes)
{
    const struct schedule_plan *plan = (const struct schedule_plan *)base;
    const struct program *program = &plan->bound.program;
    size_t slot_count = program->separate_header ? program->recv_staging_blocks : 0;
    if (plan->is_padded)
        return multiply_saturating(
            program->peak_scratch_blocks + 2 * (size_t)base->team->rank_count, max_block_bytes);
    if (!program->is_variable)
        return multiply_saturating(program->peak_scratch_blocks, max_block_bytes);
    return add_saturating(
        multiply_saturating(program->peak_scratch_blocks - slot_count, mean_block_bytes),
        multiply_saturating(slot_count, MIN(max_block_bytes, 2 * mean_block_bytes)));
}

static void allocate_task_state(void *argument)
{
    struct schedule_task *task = argument;
    const struct schedule_plan *plan = (const struct schedule_plan *)task->base.plan;
    const struct problem *problem = &plan->base.problem;
    bool has_block_array = plan->is_padded || plan->bound.program.is_variable;
    task->send = buffer_resolver_create(get_send_block_count(problem), has_block_array);
    task->recv = buffer_resolver_create(get_recv_block_count(problem), has_block_array);
    task->direct = (struct direct_exchange){.plan = &plan->direct, .recv = &task->recv.view};
    if (!has_block_array)
        task->short_call_bytes = MIN(plan->direct.max_block_bytes, MIN_TUNED_MESSAGE_BYTES);
    executor_init(&task->executor, &task->base, &plan->bound);
    staged_exchange_init(&task->staged, &task->executor, plan->is_padded);
    if (plan->max_shared_blocks > 0)
        task->copy_tuners = allocate_array(SIZE_CLASS_COUNT, sizeof *task->copy_tuners);
}

static bool init_schedule_task(struct task *task, struct error *error)
{
    return run_allocating_step(allocate_task_state, task, error);
}

static void destroy_schedule_task(struct task *base)
{
    struct schedule_task *task = (struct schedule_task *)base;
    buffer_resolver_free(&task->send);
    buffer_resolver_free(&task->recv);
    executor_destroy(&task->executor);
    staged_exchange_destroy(&task->staged);
    staging_destroy(&task->staging);
    free(task->copy_tuners);
}

/* In place, an all-to-all sends its whole receive buffer, and an allgather the rank's own block. */
static const struct buffer_view *get_in_place_send_view(struct schedule_task *task)
{
    const struct buffer_view *recv = &task->recv.view;
    if (!is_gather(task->base.plan->problem.collective))
        return recv;
    task->self_block = get_block_range(recv, (size_t)task->base.team->rank);
    task->self_view = (struct buffer_view){.first = task->self_block.region,
                                           .stride = task->self_block.bytes,
                                           .max_block_bytes = task->self_block.bytes,
                                           .total_bytes = task->self_block.bytes,
                                           .blocks = recv->blocks ? &task->self_block : nullptr,
                                           .is_plain = recv->is_plain};
    return &task->self_view;
}

static inline struct copy_method select_copy_method(struct schedule_task *task,
                                                    const struct buffer_view *send)
{
    const struct schedule_plan *plan = (const struct schedule_plan *)task->base.plan;
    size_t message_bytes =
        MAX(send->max_block_bytes, task->recv.view.max_block_bytes) * plan->max_shared_blocks;
    task->copy_tuner = nullptr;
    if (message_bytes < MIN_TUNED_MESSAGE_BYTES)
        return (struct copy_method){};
    size_t call_bytes = send->total_bytes + task->recv.view.total_bytes;
    task->copy_tuner = &task->copy_tuners[get_size_class(message_bytes)];
    return copy_tuner_begin_call(task->copy_tuner, task->base.team->shm, MAX(call_bytes, 1),
                                 message_bytes);
}

/* A fixed program that forwards blocks has one block length, so it moves only what fits. */
static void clamp_block_lengths(struct schedule_task *task)
{
    struct buffer_view *send = &task->send.view;
    struct buffer_view *recv = &task->recv.view;
    if (send->max_block_bytes > recv->max_block_bytes)
        task_record_status(&task->base, XCHG_ERR_TRUNCATE);
    send->max_block_bytes = recv->max_block_bytes =
        MIN(send->max_block_bytes, recv->max_block_bytes);
}

static inline bool progress_exchange(struct task *base, bool is_waiting)
{
    struct schedule_task *task = (struct schedule_task *)base;
    bool is_complete =
        task->path == PATH_DIRECT   ? direct_exchange_progress(&task->direct, base, is_waiting)
        : task->path == PATH_STAGED ? staged_exchange_progress(&task->staged, is_waiting)
                                    : executor_progress(&task->executor, is_waiting);
    if (is_complete && task->copy_tuner)
        copy_tuner_end_call(task->copy_tuner);
    return is_complete;
}

[[gnu::noinline]] static bool progress_device_call(struct schedule_task *task, bool is_waiting)
{
    task->is_uploading = task->is_uploading || progress_exchange(&task->base, is_waiting);
    return task->is_uploading && staging_progress_upload(&task->staging, is_waiting);
}

static inline bool progress_schedule_task(struct task *base, bool is_waiting)
{
    struct schedule_task *task = (struct schedule_task *)base;
    return task->path != PATH_DIRECT && task->is_on_device ? progress_device_call(task, is_waiting)
                                                           : progress_exchange(base, is_waiting);
}

static struct device_staging *select_pipeline(struct schedule_task *task)
{
    if (!task->is_on_device)
        return nullptr;
    if (task->path == PATH_EXECUTOR && task->recv.view.max_block_bytes >= MIN_PIPELINED_BYTES)
        return &task->staging;
    staging_download_all(&task->staging);
    return nullptr;
}

/* Returns false if memory runs out. */
[[gnu::noinline]] static bool start_program(struct schedule_task *task, bool in_place,
                                            struct copy_method method)
{
    const struct schedule_plan *plan = (const struct schedule_plan *)task->base.plan;
    struct buffer_view *user_send = in_place ? nullptr : &task->send.view;
    task->is_on_device = needs_staging(user_send, &task->recv.view);
    task->is_uploading = false;
    if (task->is_on_device &&
        !staging_begin(&task->staging, &task->base, user_send, &task->recv.view))
        return false;
    const struct buffer_view *send = in_place ? get_in_place_send_view(task) : user_send;
    if (!in_place && !plan->bound.is_direct && has_uniform_blocks(&plan->base) &&
        !is_neighborhood(plan->base.problem.collective))
        clamp_block_lengths(task);
    task->path = plan->is_padded || send == &task->recv.view ? PATH_STAGED : PATH_EXECUTOR;
    struct run_options options = {
        .skips_self_copy = in_place, .copy_method = method, .pipeline = select_pipeline(task)};
    if (task->path == PATH_STAGED)
        staged_exchange_start(&task->staged, send, &task->recv.view, options);
    else
        executor_start(&task->executor, send, &task->recv.view, options);
    return true;
}

[[gnu::noinline]] static bool
start_general_call(struct schedule_task *task, const struct collective_args *args, bool is_waiting)
{
    if (!resolve_buffer(&task->recv, &args->recv) ||
        (!args->in_place && !resolve_buffer(&task->send, &args->send))) {
        task_record_status(&task->base, XCHG_ERR_NO_MEMORY);
        return true;
    }
    const struct buffer_view *send =
        args->in_place ? get_in_place_send_view(task) : &task->send.view;
    struct copy_method method = select_copy_method(task, send);
    if (method.path != SEND_SINGLE_COPY &&
        can_exchange_directly(task->direct.plan, send, &task->recv.view)) {
        task->path = PATH_DIRECT;
        direct_exchange_start(&task->direct, send, args->in_place, method.path);
    } else if (!start_program(task, args->in_place, method)) {
        task_record_status(&task->base, XCHG_ERR_NO_MEMORY);
        return true;
    }
    return progress_schedule_task(&task->base, is_waiting);
}

/* The commonest call has short, equal blocks of the last call's predefined type. */
static bool start_schedule_task(struct task *base, const struct collective_args *args,
                                bool is_waiting)
{
    struct schedule_task *task = (struct schedule_task *)base;
    const struct datatype *type = task->recv.predefined_type;
    size_t block_bytes = (size_t)args->recv.count * type->size;
    base->stream->call++;
    if (!is_waiting || block_bytes >= task->short_call_bytes || args->in_place ||
        args->recv.type != type->handle || args->send.type != type->handle ||
        args->send.count != args->recv.count || may_have_device_memory())
        return start_general_call(task, args, is_waiting);
    direct_exchange_run(&task->direct, base, args->send.buffer, args->recv.buffer, block_bytes);
    return true;
}

const struct engine schedule_engine = {.plan_bytes = sizeof(struct schedule_plan),
                                       .task_bytes = sizeof(struct schedule_task),
                                       .init_plan = init_schedule_plan,
                                       .destroy_plan = destroy_schedule_plan,
                                       .init_task = init_schedule_task,
                                       .destroy_task = destroy_schedule_task,
                                       .start = start_schedule_task,
                                       .progress = progress_schedule_task,
                                       .get_scratch_bytes = get_schedule_scratch_bytes};
