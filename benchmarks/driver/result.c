#include "benchmarks/driver/result.h"

#include "common/base/statistics.h"
#include "common/runtime/selector.h"

#include <math.h>
#include <string.h>

static double *gather_values(const struct job *job, const double *local_values, size_t count)
{
    double *values =
        allocate_array(job->rank == 0 ? count * (size_t)job->rank_count : 0, sizeof *values);
    MPI_Gather(local_values, (int)count, MPI_DOUBLE, values, (int)count, MPI_DOUBLE, 0, job->world);
    return values;
}

/* Reduces `values` element-wise to rank 0, then multiplies them by `scale` and sorts them. */
static void reduce_and_sort(const struct job *job, double *values, size_t count, MPI_Op op,
                            double scale)
{
    MPI_Reduce(job->rank == 0 ? MPI_IN_PLACE : values, job->rank == 0 ? values : nullptr,
               (int)count, MPI_DOUBLE, op, 0, job->world);
    for (size_t i = 0; i < count; i++)
        values[i] *= scale;
    sort_doubles(values, count);
}

static void summarize_ranks(const struct job *job, const struct sample_set *samples,
                            struct result *result)
{
    double mean_us = 0;
    for (int run = 0; run < result->counts.run_count; run++)
        mean_us += 1e6 * samples->run_seconds[run] / result->counts.run_count;
    result->rank_us = gather_values(job, &mean_us, 1);
    result->min_us = INFINITY;
    for (int rank = 0; job->rank == 0 && rank < job->rank_count; rank++) {
        result->avg_us += result->rank_us[rank] / job->rank_count;
        result->min_us = fmin(result->min_us, result->rank_us[rank]);
        result->max_us = fmax(result->max_us, result->rank_us[rank]);
    }
}

/* NaN in a simulation, where computation takes no time. */
static double compute_median_computation_us(const struct job *job, const struct sample_set *samples)
{
    if (job->clock == CLOCK_IS_SIMULATED)
        return NAN;
    size_t run_count = (size_t)samples->counts.run_count;
    double *times = allocate_array(run_count, sizeof *times);
    for (size_t run = 0; run < run_count; run++)
        times[run] = samples->run_seconds[run] - samples->run_comm_seconds[run];
    reduce_and_sort(job, times, run_count, MPI_MAX, 1e6);
    double median_us = compute_median(times, run_count);
    free(times);
    return median_us;
}

static void summarize_runs(const struct job *job, struct sample_set *samples, struct result *result)
{
    size_t run_count = (size_t)result->counts.run_count;
    result->compute_us = compute_median_computation_us(job, samples);
    reduce_and_sort(job, samples->run_seconds, run_count, MPI_MAX, 1e6);
    reduce_and_sort(job, samples->run_comm_seconds, run_count, MPI_MAX, 1e6);
    struct interval interval = compute_median_interval(samples->run_seconds, run_count);
    bool has_interval = run_count > 1 || job->clock == CLOCK_IS_SIMULATED;
    result->time_us = compute_median(samples->run_seconds, run_count);
    result->low_us = has_interval ? interval.low : NAN;
    result->high_us = has_interval ? interval.high : NAN;
    result->comm_us = compute_median(samples->run_comm_seconds, run_count);
    result->rate = isnan(result->compute_us)
                       ? NAN
                       : samples->bench_case->workload->operation_count / result->time_us / 1e3;
}

static void summarize_calls(const struct job *job, struct sample_set *samples,
                            struct result *result)
{
    const struct percentiles *percentiles = &job->settings.percentiles;
    size_t iteration_count = (size_t)result->counts.iteration_count;
    size_t call_count = iteration_count * (size_t)result->counts.run_count;
    result->call_us = allocate_array(iteration_count, sizeof *result->call_us);
    for (size_t i = 0; i < iteration_count; i++)
        result->call_us[i] = 1e6 * samples->call_seconds[i];
    reduce_and_sort(job, samples->call_seconds, call_count, MPI_SUM, 1e6 / job->rank_count);
    for (int i = 0; i < percentiles->count; i++)
        result->percentile_us[i] =
            compute_percentile(samples->call_seconds, call_count, percentiles->percents[i]);
}

static void summarize_overlap(const struct job *job, const struct sample_set *samples,
                              struct result *result)
{
    MPI_Reduce(samples->phase_seconds, result->phase_us, PHASE_COUNT, MPI_DOUBLE, MPI_SUM, 0,
               job->world);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        result->phase_us[phase] *= 1e6 / job->rank_count;
    if (job->rank == 0)
        result->overlap_percent = compute_overlap_percent(result->phase_us, result->avg_us);
}

static void summarize_events(const struct job *job, const struct sample_set *samples,
                             struct result *result)
{
    size_t event_count = samples->bench_case->counters->event_names.count;
    result->rank_event_counts = gather_values(job, samples->event_counts, event_count);
    for (size_t i = 0; job->rank == 0 && i < event_count * (size_t)job->rank_count; i++)
        result->event_counts[i % event_count] += result->rank_event_counts[i] / job->rank_count;
}

struct result summarize_samples(struct sample_set *samples)
{
    const struct benchmark_case *bench_case = samples->bench_case;
    const struct job *job = bench_case->job;
    struct result result = {.algorithm = samples->algorithm,
                            .bytes = samples->bytes,
                            .transmitted_bytes = bench_case->call.transmitted_bytes,
                            .counts = samples->counts,
                            .overlap_percent = NAN};
    result.setup_us =
        samples->algorithm->setup_us + 1e6 * job_allreduce_max(job, samples->setup_seconds);
    summarize_ranks(job, samples, &result);
    summarize_runs(job, samples, &result);
    if (samples->algorithm->mode == MODE_NONBLOCKING)
        summarize_overlap(job, samples, &result);
    if (samples->call_seconds)
        summarize_calls(job, samples, &result);
    if (bench_case->counters->event_names.count > 0)
        summarize_events(job, samples, &result);
    result.is_valid = job_allreduce_status(job, samples->is_valid, &samples->mismatch);
    string_append(result.chosen, sizeof result.chosen, "%s",
                  task_get_choice(samples->algorithm->task));
    memcpy(result.columns, samples->columns, sizeof result.columns);
    return result;
}

void result_free(struct result *result)
{
    free(result->rank_us);
    free(result->call_us);
    free(result->rank_event_counts);
}

static double compute_speedup(double baseline_us, double time_us)
{
    return baseline_us > 0 && time_us > 0 ? baseline_us / time_us : NAN;
}

void compare_with_baseline(struct result *result, const struct result *baseline)
{
    result->speedup = result->comm_speedup = result->payback_calls = NAN;
    if (!baseline || !baseline->is_valid || !result->is_valid)
        return;
    double saved_us = baseline->time_us - result->time_us;
    result->speedup = compute_speedup(baseline->time_us, result->time_us);
    result->comm_speedup = compute_speedup(baseline->comm_us, result->comm_us);
    if (saved_us > 0)
        result->payback_calls = ceil(result->setup_us / saved_us);
}
