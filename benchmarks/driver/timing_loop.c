#include "benchmarks/driver/timing_loop.h"

#include "benchmarks/driver/start_clock.h"
#include "benchmarks/driver/watchdog.h"
#include "common/runtime/selector.h"

#include <math.h>

/* A run's loop repeats until its timed calls add up to this many clock ticks. */
constexpr int MIN_TICKS_PER_RUN = 2;
constexpr int MAX_LOOP_REPETITIONS = 10000;

/* The `compute_seconds` of a loop whose calls do not overlap with computation. */
constexpr double NO_OVERLAP = -1;

struct call_times {
    double phase_seconds[PHASE_COUNT]; /* only PHASE_OVERALL without overlap */
    double comm_seconds;
};

struct sample_set sample_set_create(struct benchmark_case *bench_case,
                                    struct algorithm_plan *algorithm, size_t bytes)
{
    struct iteration_counts counts = case_get_iteration_counts(bench_case, bytes);
    size_t run_count = (size_t)counts.run_count;
    struct sample_set samples = {.bench_case = bench_case,
                                 .algorithm = algorithm,
                                 .bytes = bytes,
                                 .counts = counts,
                                 .run_seconds = allocate_array(run_count, sizeof(double)),
                                 .run_comm_seconds = allocate_array(run_count, sizeof(double)),
                                 .is_valid = true};
    if (needs_call_times(&bench_case->job->settings))
        samples.call_seconds =
            allocate_array(run_count * (size_t)counts.iteration_count, sizeof(double));
    return samples;
}

void sample_set_free(struct sample_set *samples)
{
    if (samples->algorithm->task)
        task_free(samples->algorithm->task);
    samples->algorithm->task = nullptr;
    free(samples->run_seconds);
    free(samples->run_comm_seconds);
    free(samples->call_seconds);
}

static void arm_watchdog(const struct sample_set *samples)
{
    watchdog_arm(samples->bench_case->job, "%s at %zu bytes", samples->algorithm->spec->name,
                 samples->bytes);
}

static void run_untimed_calls(const struct sample_set *samples, int call_count)
{
    for (int i = 0; i < call_count; i++) {
        case_run_iteration(samples->bench_case, samples->algorithm);
        MPI_Barrier(samples->bench_case->job->world);
    }
}

static void reset_buffers(struct benchmark_case *bench_case)
{
    const struct kernel *kernel = bench_case->benchmark->kernel;
    if (kernel->reset_buffers)
        kernel->reset_buffers(bench_case->kernel_state, ++bench_case->verified_call_count);
}

static void verify_result(struct sample_set *samples)
{
    const struct kernel *kernel = samples->bench_case->benchmark->kernel;
    void *state = samples->bench_case->kernel_state;
    struct error later_mismatch;
    if (!kernel->verify_result(state, samples->is_valid ? &samples->mismatch : &later_mismatch))
        samples->is_valid = false;
    if (samples->is_valid && samples->algorithm->call_status)
        samples->is_valid =
            FAIL(&samples->mismatch, "rank %d: the call failed with code %d of xchg.h",
                 samples->bench_case->job->rank, samples->algorithm->call_status);
    if (kernel->get_columns)
        kernel->get_columns(state, samples->columns);
}

void run_verified_call(struct sample_set *samples)
{
    arm_watchdog(samples);
    reset_buffers(samples->bench_case);
    case_run_iteration(samples->bench_case, samples->algorithm);
    verify_result(samples);
}

static struct call_times time_call(const struct sample_set *samples, double compute_seconds)
{
    struct call_times times = {};
    if (compute_seconds != NO_OVERLAP) {
        time_overlapped_call(samples->bench_case, samples->algorithm, compute_seconds,
                             times.phase_seconds);
        return times;
    }
    double start = MPI_Wtime();
    times.comm_seconds = case_run_iteration(samples->bench_case, samples->algorithm);
    times.phase_seconds[PHASE_OVERALL] = MPI_Wtime() - start;
    return times;
}

/* Returns the seconds that the trial calls took. The first call gives `auto` the size. */
static double run_trial_calls(const struct sample_set *samples)
{
    struct benchmark_case *bench_case = samples->bench_case;
    double seconds = 0;
    reset_buffers(bench_case);
    do {
        MPI_Barrier(bench_case->job->world);
        struct call_times times = time_call(samples, NO_OVERLAP);
        seconds += bench_case->benchmark->is_application ? times.comm_seconds
                                                         : times.phase_seconds[PHASE_OVERALL];
    } while (task_is_measuring(samples->algorithm->task));
    return seconds;
}

bool prepare_task(struct sample_set *samples, struct error *error)
{
    struct algorithm_plan *algorithm = samples->algorithm;
    arm_watchdog(samples);
    MPI_Barrier(samples->bench_case->job->world);
    double start = MPI_Wtime();
    algorithm->task =
        task_create(algorithm->plan, algorithm->mode, samples->bench_case->call.args, error);
    samples->setup_seconds = MPI_Wtime() - start;
    if (!algorithm->task)
        return FAIL_IN(error, "%s at %zu bytes", algorithm->spec->name, samples->bytes);
    if (algorithm->spec->algorithm->engine == ENGINE_AUTO)
        samples->setup_seconds += run_trial_calls(samples);
    return true;
}

/* One iteration of OSU's loop: a timed call, then a barrier outside the timer. `clock` is null
 * without --start clock. Returns false if the sample must be discarded. */
static bool run_timed_iteration(struct sample_set *samples, struct start_clock *clock,
                                double compute_seconds, struct call_times *times)
{
    const struct job *job = samples->bench_case->job;
    bool is_verified = job->settings.validation.every_call;
    if (is_verified) {
        run_untimed_calls(samples, samples->counts.validation_warmup_count);
        reset_buffers(samples->bench_case);
        MPI_Barrier(job->world);
    }
    if (clock)
        start_clock_wait(clock);
    *times = time_call(samples, compute_seconds);
    bool is_accepted = true;
    if (clock)
        is_accepted = start_clock_accept_sample(clock);
    else
        MPI_Barrier(job->world);
    if (is_verified)
        verify_result(samples);
    return is_accepted;
}

/* Adds the times of one loop to `sums`. `call_seconds` may be null. */
static void run_timed_loop(struct sample_set *samples, double compute_seconds, double *call_seconds,
                           struct call_times *sums)
{
    const struct job *job = samples->bench_case->job;
    bool uses_clock = job->settings.start == START_CLOCK;
    struct start_clock clock = uses_clock ? start_clock_synchronize(job) : (struct start_clock){};
    MPI_Barrier(job->world);
    run_untimed_calls(samples, samples->counts.warmup_count);
    for (int i = 0; i < samples->counts.iteration_count;) {
        struct call_times times;
        if (!run_timed_iteration(samples, uses_clock ? &clock : nullptr, compute_seconds, &times))
            continue;
        for (int phase = 0; phase < PHASE_COUNT; phase++)
            sums->phase_seconds[phase] += times.phase_seconds[phase];
        sums->comm_seconds += times.comm_seconds;
        if (call_seconds)
            call_seconds[i] = times.phase_seconds[PHASE_OVERALL];
        i++;
    }
}

/* Times one run, and stores the means per call. */
static bool measure_mean_times(struct sample_set *samples, int run_index, double compute_seconds,
                               struct call_times *times, struct error *error)
{
    const struct job *job = samples->bench_case->job;
    size_t iteration_count = (size_t)samples->counts.iteration_count;
    double *call_seconds = samples->call_seconds
                               ? samples->call_seconds + (size_t)run_index * iteration_count
                               : nullptr;
    double min_seconds = MIN_TICKS_PER_RUN * job->tick_seconds;
    int loop_count = 0;
    *times = (struct call_times){};
    arm_watchdog(samples);
    do {
        if (loop_count++ == MAX_LOOP_REPETITIONS)
            return FAIL(error,
                        "the clock (resolution %g s) is too coarse or has stopped: %s at %zu bytes "
                        "took no measurable time; increase -i",
                        job->tick_seconds, samples->algorithm->spec->name, samples->bytes);
        run_timed_loop(samples, compute_seconds, call_seconds, times);
    } while (min_seconds > 0 &&
             job_allreduce_min(job, times->phase_seconds[PHASE_OVERALL]) < min_seconds);

    double call_count = (double)iteration_count * loop_count;
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        times->phase_seconds[phase] /= call_count;
    times->comm_seconds /= call_count;
    return true;
}

bool time_run(struct sample_set *samples, int run_index, struct error *error)
{
    struct call_times times;
    if (!measure_mean_times(samples, run_index, NO_OVERLAP, &times, error))
        return false;
    samples->run_seconds[run_index] = times.phase_seconds[PHASE_OVERALL];
    samples->run_comm_seconds[run_index] = times.comm_seconds;
    if (samples->algorithm->mode != MODE_NONBLOCKING)
        return true;

    /* As in OSU, each rank computes for its own pure communication time, and `call_seconds` is
     * overwritten with the overall times. */
    if (!measure_mean_times(samples, run_index, samples->run_seconds[run_index], &times, error))
        return false;
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        samples->phase_seconds[phase] += times.phase_seconds[phase] / samples->counts.run_count;
    return true;
}

/* Adds one call's counts to `sums`, less the counts between two consecutive readings. */
static void count_call_events(const struct sample_set *samples, const struct event_group *group,
                              double *sums)
{
    long long before[MAX_EVENTS];
    long long after[MAX_EVENTS];
    event_group_read(group, before); /* warms up the code that reads the counters */
    event_group_read(group, before);
    event_group_read(group, after);
    for (size_t i = 0; i < group->event_count; i++)
        sums[i] -= (double)(after[i] - before[i]);
    MPI_Barrier(samples->bench_case->job->world);
    event_group_read(group, before);
    case_run_iteration(samples->bench_case, samples->algorithm);
    event_group_read(group, after);
    for (size_t i = 0; i < group->event_count; i++)
        sums[i] += (double)(after[i] - before[i]);
}

void count_events(struct sample_set *samples)
{
    const struct counters *counters = samples->bench_case->counters;
    int iteration_count = samples->counts.iteration_count;
    /* Hosts with different processors may need different numbers of groups. */
    size_t loop_count =
        (size_t)job_allreduce_max(samples->bench_case->job, (double)counters->groups.count);
    for (size_t loop = 0; loop < loop_count; loop++) {
        const struct event_group *group = &counters->groups.items[loop % counters->groups.count];
        double sums[MAX_EVENTS] = {};
        arm_watchdog(samples);
        event_group_start(group);
        run_untimed_calls(samples, samples->counts.warmup_count);
        for (int i = 0; i < iteration_count; i++)
            count_call_events(samples, group, sums);
        event_group_stop(group);
        for (size_t i = 0; i < group->event_count; i++)
            samples->event_counts[group->first_event + i] = fmax(sums[i] / iteration_count, 0);
    }
}
