/* The engine of `auto`. A call runs the current candidate of its size class, in up to four phases:
 *
 * 1. If ranks may see different sizes, a reduction finds the class. So it does for a class that is
 *    new or in a trial, so that counts that disagree end in a truncation error and not a deadlock.
 * 2. A timed call waits at a barrier, so that the program's load imbalance is not measured.
 * 3. The candidate's task runs.
 * 4. After the last call of a trial's round, a reduction gives all ranks the same times. */
#include "common/runtime/selector.h"

#include "common/runtime/buffer_view.h"
#include "common/runtime/engine.h"
#include "common/runtime/reduction.h"

/* The reduction of sizes costs as much as a small exchange. While it keeps selecting the same
 * class or task, one call skips it for every CALLS_PER_SKIP of that streak. */
constexpr uint64_t CALLS_PER_SKIP = 4;
constexpr uint64_t MAX_SKIPPED_CALLS = 255;

enum call_phase { PHASE_FINDING_CLASS, PHASE_BARRIER, PHASE_EXCHANGE, PHASE_REDUCING_TIMES };

/* The reduced values of the first phase. */
enum size_value { MAX_BLOCK_BYTES, MAX_TOTAL_BYTES, MEMORY_TYPE, SIZE_VALUE_COUNT };

struct selector {
    struct task base;
    struct size_class *class; /* of the last call */
    struct task *child;
    enum call_phase phase;
    bool is_timed;
    bool reduces_sizes;
    uint64_t skip_count, streak;
    const struct collective_args *args;
    double start_time;
    struct buffer_resolver recv;
    struct class_table table;
    struct reduction reduction;
};

static_assert(MAX_CANDIDATES + 1 < MAX_REDUCTION_VALUES);

/* Every block is in some rank's receive buffer, so those alone give the sizes. */
static void measure_local_sizes(struct selector *selector, uint64_t *values)
{
    const struct buffer_view *view = &selector->recv.view;
    if (!resolve_buffer(&selector->recv, &selector->args->recv))
        task_record_status(&selector->base, XCHG_ERR_NO_MEMORY);
    values[MAX_BLOCK_BYTES] = view->max_block_bytes;
    values[MAX_TOTAL_BYTES] = view->total_bytes;
    values[MEMORY_TYPE] = selector->reduces_sizes ? view->first.memory : MEMORY_HOST;
}

static struct class_key make_class_key(const struct selector *selector, const uint64_t *values)
{
    const struct auto_plan *plan = (const struct auto_plan *)selector->base.plan;
    enum collective collective = plan->base.problem.collective;
    struct class_key key = {.block_bytes = values[MAX_BLOCK_BYTES],
                            .density = plan->graph_density,
                            .memory = (enum memory_type)values[MEMORY_TYPE],
                            .in_place = selector->args->in_place};
    if (has_variable_counts(collective) && !is_neighborhood(collective) && key.block_bytes > 0)
        key.density =
            (double)values[MAX_TOTAL_BYTES] / (double)key.block_bytes / plan->base.team->rank_count;
    return key;
}

struct class_step {
    struct selector *selector;
    struct class_key key;
    struct error *error;
};

static void add_selector_class(void *argument)
{
    const struct class_step *step = argument;
    struct selector *selector = step->selector;
    selector->class = add_size_class(&selector->table, &selector->base, step->key, step->error);
    selector->reduction.uses_shm = selector->base.team->shm != nullptr;
}

static bool select_class(struct selector *selector, const uint64_t *values, struct error *error)
{
    struct class_step step = {
        .selector = selector, .key = make_class_key(selector, values), .error = error};
    selector->class = find_size_class(&selector->table, step.key);
    return selector->class ||
           (run_allocating_step(add_selector_class, &step, error) && selector->class);
}

static bool select_class_in_call(struct selector *selector, const uint64_t *values)
{
    struct error error;
    error.code = XCHG_ERR_ALGORITHM;
    if (select_class(selector, values, &error))
        return true;
    selector->child = nullptr;
    task_record_status(&selector->base, error.code);
    return false;
}

static void update_skip_count(struct selector *selector, const struct size_class *previous_class)
{
    const struct size_class *class = selector->class;
    bool is_measuring = class->trial.round != ROUND_NONE;
    if (class != previous_class &&
        (is_measuring || class->candidates[class->trial.current] != selector->child))
        selector->streak = 0;
    selector->skip_count =
        is_measuring ? 0 : MIN(selector->streak / CALLS_PER_SKIP, MAX_SKIPPED_CALLS);
    selector->streak += 1 + selector->skip_count;
}

static bool start_child(struct selector *selector, bool is_waiting)
{
    selector->phase = PHASE_EXCHANGE;
    if (selector->is_timed)
        selector->start_time = MPI_Wtime();
    return selector->child->engine->start(selector->child, selector->args, is_waiting);
}

static inline void take_child_status(struct selector *selector)
{
    struct task *child = selector->child;
    if (child->status) {
        task_record_status(&selector->base, child->status);
        selector->base.vendor_error = child->vendor_error;
        child->status = child->vendor_error = 0;
    }
}

/* Also reduces whether any rank has a GPU driver; if so, later calls reduce the memory type. */
static bool progress_time_reduction(struct selector *selector, bool is_waiting)
{
    struct trial *trial = &selector->class->trial;
    if (!reduction_progress(&selector->base, &selector->reduction, is_waiting))
        return false;
    memcpy(trial->times, selector->reduction.values, sizeof trial->times);
    if (selector->reduction.values[MAX_CANDIDATES] && selector->base.mode != MODE_PERSISTENT)
        selector->reduces_sizes = true;
    trial_finish_round(trial);
    return true;
}

static bool finish_exchange(struct selector *selector, bool is_waiting)
{
    struct trial *trial = &selector->class->trial;
    take_child_status(selector);
    if (!selector->is_timed ||
        !trial_record_time(trial, (uint64_t)(1e9 * fmax(MPI_Wtime() - selector->start_time, 0))))
        return true;
    memcpy(selector->reduction.values, trial->times, sizeof trial->times);
    selector->reduction.values[MAX_CANDIDATES] = may_have_device_memory();
    selector->phase = PHASE_REDUCING_TIMES;
    reduction_start(&selector->base, &selector->reduction, MAX_CANDIDATES + 1);
    return progress_time_reduction(selector, is_waiting);
}

static bool progress_barrier(struct selector *selector, bool is_waiting)
{
    return reduction_progress(&selector->base, &selector->reduction, is_waiting) &&
           (selector->reduction.has_failed ||
            (start_child(selector, is_waiting) && finish_exchange(selector, is_waiting)));
}

static inline bool start_class_call(struct selector *selector, bool is_waiting)
{
    struct size_class *class = selector->class;
    class->call_count++;
    selector->is_timed = trial_begin_call(&class->trial);
    selector->child = class->candidates[class->trial.current];
    /* The vendor's blocking call would not advance the requests that a peer is waiting for. */
    bool needs_barrier = selector->child->engine == &vendor_engine &&
                         selector->base.mode == MODE_BLOCKING &&
                         selector->base.team->has_had_requests;
    if (!selector->is_timed && !needs_barrier)
        return start_child(selector, is_waiting) && finish_exchange(selector, is_waiting);
    selector->skip_count = 0;
    selector->phase = PHASE_BARRIER;
    reduction_start(&selector->base, &selector->reduction, 0);
    return progress_barrier(selector, is_waiting);
}

static bool progress_size_reduction(struct selector *selector, bool is_waiting)
{
    if (!reduction_progress(&selector->base, &selector->reduction, is_waiting))
        return false;
    const struct size_class *previous_class = selector->class;
    if (selector->reduction.has_failed ||
        !select_class_in_call(selector, selector->reduction.values))
        return true;
    if (selector->reduces_sizes)
        update_skip_count(selector, previous_class);
    return start_class_call(selector, is_waiting);
}

static bool progress_selector(struct task *base, bool is_waiting)
{
    struct selector *selector = (struct selector *)base;
    switch (selector->phase) {
    case PHASE_FINDING_CLASS:
        return progress_size_reduction(selector, is_waiting);
    case PHASE_BARRIER:
        return progress_barrier(selector, is_waiting);
    case PHASE_EXCHANGE:
        return selector->child->engine->progress(selector->child, is_waiting) &&
               finish_exchange(selector, is_waiting);
    case PHASE_REDUCING_TIMES:
        return progress_time_reduction(selector, is_waiting);
    }
    unreachable();
}

static struct size_class *find_local_class(const struct selector *selector, const uint64_t *values)
{
    struct size_class *class = selector->class;
    bool is_same_class =
        class && !selector->recv.view.blocks && selector->args->in_place == class->in_place &&
        values[MAX_BLOCK_BYTES] >= class->range.min && values[MAX_BLOCK_BYTES] <= class->range.max;
    return is_same_class ? class
                         : find_size_class(&selector->table, make_class_key(selector, values));
}

[[gnu::noinline]] static bool
start_general_call(struct selector *selector, const struct collective_args *args, bool is_waiting)
{
    struct task *base = &selector->base;
    uint64_t *values = selector->reduction.values;
    selector->args = args;
    if (selector->skip_count > 0) {
        selector->skip_count--;
    } else if (base->mode != MODE_PERSISTENT) {
        measure_local_sizes(selector, values);
        struct size_class *class =
            selector->reduces_sizes ? nullptr : find_local_class(selector, values);
        if (!class || class->trial.round != ROUND_NONE) {
            selector->phase = PHASE_FINDING_CLASS;
            reduction_start(base, &selector->reduction, SIZE_VALUE_COUNT);
            return progress_size_reduction(selector, is_waiting);
        }
        selector->class = class;
    }
    return start_class_call(selector, is_waiting);
}

/* Between trials, a call that is known to be in the last call's class goes straight to the winner.
 */
static bool start_selector(struct task *base, const struct collective_args *args, bool is_waiting)
{
    struct selector *selector = (struct selector *)base;
    struct size_class *class = selector->class;
    struct task *child = selector->child;
    const struct datatype *type = selector->recv.predefined_type;
    size_t block_bytes = (size_t)args->recv.count * type->size;
    if (!is_waiting || !child || selector->is_timed || class->trial.calls_until_trial == 0 ||
        child->engine == &vendor_engine)
        return start_general_call(selector, args, is_waiting);
    if (selector->skip_count > 0)
        selector->skip_count--;
    else if (selector->reduces_sizes || selector->recv.view.blocks ||
             args->recv.type != type->handle || args->in_place != class->in_place ||
             block_bytes < class->range.min || block_bytes > class->range.max)
        return start_general_call(selector, args, is_waiting);
    class->call_count++;
    class->trial.calls_until_trial--;
    child->engine->start(child, args, true);
    take_child_status(selector);
    return true;
}

/* A persistent task has one class, and plans it now, since its starts must not block. */
static bool init_selector(struct task *base, struct error *error)
{
    struct selector *selector = (struct selector *)base;
    const struct problem *problem = &base->plan->problem;
    bool are_sizes_known =
        has_uniform_blocks(base->plan) ||
        (is_gather(problem->collective) && !is_neighborhood(problem->collective));
    int reduces_sizes = !are_sizes_known || may_have_device_memory();
    MPI_Allreduce(MPI_IN_PLACE, &reduces_sizes, 1, MPI_INT, MPI_MAX, base->team->comm);
    selector->reduces_sizes = reduces_sizes;
    selector->reduction.uses_shm = base->team->shm != nullptr;
    selector->recv = buffer_resolver_create(get_recv_block_count(problem),
                                            has_variable_counts(problem->collective));
    if (base->mode != MODE_PERSISTENT)
        return true;
    uint64_t values[SIZE_VALUE_COUNT];
    selector->args = &base->args;
    measure_local_sizes(selector, values);
    MPI_Allreduce(MPI_IN_PLACE, values, SIZE_VALUE_COUNT, MPI_UINT64_T, MPI_MAX, base->team->comm);
    return select_class(selector, values, error);
}

static void destroy_selector(struct task *base)
{
    struct selector *selector = (struct selector *)base;
    class_table_free(&selector->table);
    buffer_resolver_free(&selector->recv);
}

const struct engine auto_engine = {.plan_bytes = sizeof(struct auto_plan),
                                   .task_bytes = sizeof(struct selector),
                                   .init_plan = init_auto_plan,
                                   .destroy_plan = destroy_auto_plan,
                                   .init_task = init_selector,
                                   .destroy_task = destroy_selector,
                                   .start = start_selector,
                                   .progress = progress_selector,
                                   .get_scratch_bytes = get_auto_scratch_bytes};

static const struct selector *get_selector(const struct task *task)
{
    return task->engine == &auto_engine ? (const struct selector *)task : nullptr;
}

bool task_is_measuring(const struct task *task)
{
    const struct selector *selector = get_selector(task);
    return selector && (!selector->class || selector->class->trial.round != ROUND_NONE);
}

const char *task_get_choice(const struct task *task)
{
    const struct selector *selector = get_selector(task);
    const struct size_class *class = selector ? selector->class : nullptr;
    return class ? class->candidates[class->trial.current]->plan->spec.name : "";
}

const struct class_table *task_get_size_classes(const struct task *task)
{
    const struct selector *selector = get_selector(task);
    return selector ? &selector->table : nullptr;
}
