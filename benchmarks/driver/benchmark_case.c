#include "benchmarks/driver/benchmark_case.h"

#include "benchmarks/driver/watchdog.h"
#include "common/selection/candidates.h"
#include "common/vendor/algorithm_override.h"
#include "common/vendor/cuda_support.h"
#include "common/vendor/vendor_call.h"

constexpr int MAX_SMALL_BLOCK_BYTES = 8192; /* as in OSU */
/* The minimum for which the median's 95% interval excludes both extremes. */
constexpr int DEFAULT_RUN_COUNT = 9;

/* The baseline, followed by the algorithms of -A. */
static bool list_specs(const struct job *job, const struct problem *problem,
                       struct spec_list *specs, struct error *error)
{
    bool ok = true;
    APPEND(*specs, get_baseline_spec(problem));
    for (size_t i = 0; ok && i < job->settings.algorithms.count; i++)
        ok = specs_add(specs, job->settings.algorithms.items[i], problem, error) ||
             FAIL_IN(error, "-A");
    return job_allreduce_status(job, ok, error);
}

/* False for an algorithm that only -A all selects. */
static bool is_requested_by_name(const struct settings *settings, const struct spec *spec)
{
    for (size_t i = 0; i < settings->algorithms.count; i++) {
        const char *suffix = skip_prefix(settings->algorithms.items[i], spec->algorithm->name);
        if (suffix && (*suffix == '\0' || *suffix == ':'))
            return true;
    }
    return false;
}

static bool add_algorithm(struct benchmark_case *bench_case, const struct spec *spec,
                          const struct problem *problem, struct error *error)
{
    const struct job *job = bench_case->job;
    watchdog_arm(job, "planning %s", spec->name);
    MPI_Barrier(job->world);
    struct plan *plan = plan_create(job->team, spec, problem, error);
    if (!plan)
        return FAIL_IN(error, "%s", spec->name);
    enum call_mode mode = job->settings.mode;
    if (mode == MODE_PERSISTENT && spec->algorithm->engine == ENGINE_VENDOR &&
        !has_persistent_collectives())
        mode = MODE_BLOCKING;
    double setup_us = 1e6 * job_allreduce_max(job, plan->setup_seconds);
    APPEND(bench_case->algorithms,
           (struct algorithm_plan){
               .plan = plan, .spec = &plan->spec, .mode = mode, .setup_us = setup_us});
    return true;
}

/* Collective. Why `vendor` must be skipped, or null. A call that is only unreliable still runs
 * without -A, since it is then the only algorithm under test. */
static const char *get_vendor_skip_reason(const struct job *job)
{
    const struct settings *settings = &job->settings;
    if (job_allreduce_min(job, settings->memory_type == MEMORY_HOST || is_vendor_cuda_aware()) == 0)
        return "the MPI library is not CUDA-aware";
    if (settings->algorithms.count > 0 && !is_vendor_reliable(settings->mode, settings->in_place))
        return "this MPI library's in-place calls can return wrong data or hang in this mode";
    return nullptr;
}

static bool add_algorithms(struct benchmark_case *bench_case, struct spec_list *specs,
                           const struct problem *problem, struct error *error)
{
    const struct job *job = bench_case->job;
    const char *vendor_skip_reason = get_vendor_skip_reason(job);
    bench_case->has_baseline = !vendor_skip_reason;
    for (size_t i = 0; i < specs->count; i++) {
        const struct spec *spec = &specs->items[i];
        if (vendor_skip_reason && spec->algorithm->engine == ENGINE_VENDOR) {
            string_list_add(&specs->skipped, "%s: %s", spec->name, vendor_skip_reason);
        } else if (!add_algorithm(bench_case, spec, problem, error)) {
            if (i == 0 || is_requested_by_name(&job->settings, spec))
                return false;
            string_list_add(&specs->skipped, "%s", error->text);
        }
    }
    return bench_case->algorithms.count > 0 ||
           FAIL(error, "vendor cannot run: %s; select another algorithm with -A",
                vendor_skip_reason);
}

bool case_plan_algorithms(struct benchmark_case *bench_case, struct string_list *skipped,
                          struct error *error)
{
    const struct job *job = bench_case->job;
    struct problem problem = team_make_problem(job->team, bench_case->benchmark->collective,
                                               &bench_case->workload->neighborhood);
    bench_case->density = job_allreduce_sum(job, bench_case->workload->density) / job->rank_count;
    struct vendor_algorithms vendor_algorithms = {};
    if (specs_force_vendor_algorithm(&job->settings.algorithms))
        vendor_algorithms =
            probe_vendor_algorithms(job->world, problem.collective, job->settings.in_place);
    problem.vendor_algorithms = &vendor_algorithms;

    struct spec_list specs = {};
    bool ok = list_specs(job, &problem, &specs, error);
    if (ok)
        ok = add_algorithms(bench_case, &specs, &problem, error);
    for (size_t i = 0; i < specs.skipped.count; i++)
        if (!string_list_contains(skipped, specs.skipped.items[i]))
            string_list_add(skipped, "%s", specs.skipped.items[i]);
    specs_free(&specs);
    free(vendor_algorithms.items);
    return ok;
}

void case_free(struct benchmark_case *bench_case)
{
    for (size_t i = 0; i < bench_case->algorithms.count; i++)
        plan_free(bench_case->algorithms.items[i].plan);
    free(bench_case->algorithms.items);
}

static struct iteration_counts get_default_counts(const struct benchmark_case *bench_case,
                                                  size_t bytes)
{
    const struct job *job = bench_case->job;
    bool is_application = bench_case->benchmark->is_application;
    /* One call is exact in a simulation, and more calls do not make oversubscribed times
     * meaningful. The verified call serves as the warm-up. */
    if (job->clock != CLOCK_IS_REAL)
        return (struct iteration_counts){
            .run_count = 1,
            .iteration_count = is_application || job->clock == CLOCK_IS_SIMULATED ? 1 : 3};
    int run_count =
        job->settings.algorithms.count > 0 || job->settings.csv_path ? DEFAULT_RUN_COUNT : 1;
    if (is_application)
        return (struct iteration_counts){
            .run_count = run_count, .iteration_count = 1, .warmup_count = 1};
    bool is_small = bytes <= MAX_SMALL_BLOCK_BYTES;
    return (struct iteration_counts){.run_count = run_count,
                                     .iteration_count = is_small ? 1000 : 100,
                                     .warmup_count = is_small ? 100 : 10,
                                     .validation_warmup_count = 5};
}

struct iteration_counts case_get_iteration_counts(const struct benchmark_case *bench_case,
                                                  size_t bytes)
{
    return resolve_iteration_counts(&bench_case->job->settings,
                                    get_default_counts(bench_case, bytes));
}
