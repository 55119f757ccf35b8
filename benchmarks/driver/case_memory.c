#include "benchmarks/driver/case_memory.h"

#include "benchmarks/driver/memory_limits.h"
#include "benchmarks/driver/sweep.h"

#include <math.h>

/* The call times that -z and -G store per algorithm. */
static size_t count_stored_calls(const struct benchmark_case *bench_case)
{
    struct iteration_counts counts = case_get_iteration_counts(bench_case, 1);
    return needs_call_times(&bench_case->job->settings)
               ? (size_t)counts.run_count * (size_t)counts.iteration_count
               : 0;
}

/* The mean block size as a fraction of the maximum, or 1 if it is unknown. A rank handles both its
 * own blocks and forwarded ones, so the larger of the local and the global mean applies. */
static double get_mean_block_fraction(const struct benchmark_case *bench_case)
{
    const struct workload *workload = bench_case->workload;
    double fraction = fmax(workload->density, bench_case->density);
    if (is_neighborhood(bench_case->benchmark->collective))
        fraction *=
            (double)bench_case->job->rank_count / MAX(workload->neighborhood.destinations.count, 1);
    return bench_case->benchmark->is_application ? 1 : fmin(fraction, 1);
}

/* Collective. What this rank allocates for the sizes up to `max_bytes`, given `buffer_bytes` for
 * the kernel. The algorithms share one scratch buffer. */
static size_t get_required_bytes(const struct benchmark_case *bench_case, size_t buffer_bytes,
                                 size_t max_bytes)
{
    size_t max_block_bytes = (size_t)job_allreduce_max(
        bench_case->job, (double)MIN(max_bytes, bench_case->workload->bytes));
    size_t mean_block_bytes =
        (size_t)((double)max_block_bytes * get_mean_block_fraction(bench_case));
    size_t scratch_bytes = 0;
    for (size_t i = 0; i < bench_case->algorithms.count; i++) {
        /* A collective call, so not an argument of MAX, which evaluates it twice. */
        size_t bytes = plan_get_scratch_bytes(bench_case->algorithms.items[i].plan, max_block_bytes,
                                              mean_block_bytes);
        scratch_bytes = MAX(scratch_bytes, bytes);
    }
    size_t sample_bytes =
        count_stored_calls(bench_case) * bench_case->algorithms.count * sizeof(double);
    return add_saturating(add_saturating(buffer_bytes, scratch_bytes), sample_bytes);
}

static bool check_sizes_fit(const struct benchmark_case *bench_case, size_t buffer_bytes,
                            size_t max_bytes, struct error *error)
{
    const struct job *job = bench_case->job;
    return check_available_memory(job, get_required_bytes(bench_case, buffer_bytes, max_bytes),
                                  job->settings.shared_buffers ? buffer_bytes : 0, error);
}

/* Collective. The largest power-of-two fraction of the sweep's last size that fits, or 0. */
static size_t find_max_fitting_size(const struct benchmark_case *bench_case)
{
    struct job job = *bench_case->job;
    struct size_list sizes = list_sweep_sizes(&job.settings, bench_case->workload, TYPE_CHAR);
    for (size_t bytes = sizes.bytes[sizes.count - 1] / 2; bytes > 0; bytes /= 2) {
        struct error ignored;
        job.settings.sizes.min = MIN(job.settings.sizes.min, bytes);
        size_t buffer_bytes =
            bench_case->benchmark->kernel->estimate_memory(&job, bench_case->workload, bytes);
        if (check_sizes_fit(bench_case, buffer_bytes, bytes, &ignored))
            return bytes;
    }
    return 0;
}

bool case_check_memory(const struct benchmark_case *bench_case, struct error *error)
{
    if (count_stored_calls(bench_case) > MAX_ITERATIONS)
        return FAIL(error, "-z and -G store at most %d call times; reduce -i or --runs",
                    MAX_ITERATIONS);
    if (check_sizes_fit(bench_case, bench_case->workload->memory_bytes, SIZE_MAX, error))
        return true;
    size_t max_bytes = bench_case->workload->has_fixed_size ? 0 : find_max_fitting_size(bench_case);
    if (max_bytes > 0)
        string_append(error->text, sizeof error->text, "; sizes up to %s fit (-m %zu)",
                      format_size(max_bytes).text, max_bytes);
    return false;
}

void case_print_dry_run(const struct benchmark_case *bench_case)
{
    const struct job *job = bench_case->job;
    const struct workload *workload = bench_case->workload;
    double local_bytes =
        fmin((double)get_required_bytes(bench_case, workload->memory_bytes, SIZE_MAX),
             (double)(SIZE_MAX / 2));
    size_t data_bytes = (size_t)job_allreduce_max(job, local_bytes);
    /* Simulated ranks share one process, so its resident size does not apply to a rank. */
    size_t peak_bytes = (size_t)job_allreduce_max(
        job, job->clock == CLOCK_IS_SIMULATED ? local_bytes : estimate_peak_bytes(local_bytes));
    if (job->rank != 0)
        return;
    printf("benchmark: %s\nranks: %d\nnodes: %d\nclock: %s\n", bench_case->benchmark->name,
           job->rank_count, job->team->node_map.node_count, get_clock_name(job->clock));
    if (*workload->label)
        printf("workload: %s\n", workload->label);
    for (size_t i = 0; i < bench_case->algorithms.count; i++)
        printf("algorithm: %s\n", bench_case->algorithms.items[i].spec->name);
    struct size_list sizes = list_sweep_sizes(&job->settings, workload, TYPE_CHAR);
    printf("sizes:");
    for (int i = 0; i < sizes.count; i++)
        printf(" %zu", sizes.bytes[i]);
    printf("\nmemory: %s per rank at the peak (%zu bytes), of which %s for the data\n",
           format_size(peak_bytes).text, peak_bytes, format_size(data_bytes).text);
}
