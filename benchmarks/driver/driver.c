/* The phases of every benchmark: load and check all input, plan the algorithms, then measure. Each
 * phase succeeds or fails on all ranks. */
#include "algorithms/registry.h"
#include "benchmarks/driver/case_memory.h"
#include "benchmarks/driver/measure.h"
#include "benchmarks/driver/program.h"
#include "benchmarks/driver/sweep.h"
#include "benchmarks/driver/watchdog.h"
#include "benchmarks/output/report.h"
#include "common/base/text_file.h"
#include "common/runtime/auto_plan.h"

struct driver {
    const struct benchmark *benchmark;
    struct job job;
    struct counters counters;
    struct workload_list workloads;
    ARRAY(struct benchmark_case) cases;
};

/* An application may run on one rank, with a warning. */
static bool check_rank_count(const struct driver *driver, struct error *error)
{
    if (job_check_multiple_ranks(&driver->job, error))
        return true;
    if (!driver->benchmark->is_application)
        return FAIL_IN(error, "at least two ranks are required");
    log_message("%s", error->text);
    return true;
}

static bool check_outputs_are_not_inputs(struct driver *driver, struct error *error)
{
    struct string_list *input_paths = &driver->workloads.input_paths;
    add_input_path(input_paths, driver->job.settings.derived.path);
    add_input_path(input_paths, get_rules_path());
    return check_output_is_not_input(driver->job.settings.csv_path, input_paths, error) &&
           check_output_is_not_input(driver->counters.output_path, input_paths, error);
}

static bool load_inputs(struct driver *driver, struct error *error)
{
    const struct benchmark *benchmark = driver->benchmark;
    struct job *job = &driver->job;
    watchdog_arm(job, "setup");
    if (!prepare_sweep(job, benchmark->collective, error))
        return false;
    if (!counters_open(&driver->counters, job, job->settings.papi_request, error))
        return false;
    if (!job_detect_environment(job, error))
        return false;
    bool ok =
        benchmark->load_workloads(benchmark->options.settings, job, &driver->workloads, error);
    if (ok && job->rank == 0)
        ok = check_outputs_are_not_inputs(driver, error);
    return job_allreduce_status(job, ok, error);
}

static bool plan_cases(struct driver *driver, struct error *error)
{
    const struct job *job = &driver->job;
    struct string_list skipped = {};
    bool ok = true;
    for (size_t i = 0; ok && i < driver->workloads.count; i++) {
        APPEND(driver->cases, (struct benchmark_case){.benchmark = driver->benchmark,
                                                      .job = job,
                                                      .counters = &driver->counters,
                                                      .workload = &driver->workloads.items[i]});
        ok = case_plan_algorithms(&driver->cases.items[i], &skipped, error);
        if (ok && !job->settings.dry_run)
            ok = case_check_memory(&driver->cases.items[i], error);
    }
    for (size_t i = 0; ok && job->rank == 0 && i < skipped.count; i++)
        log_message("skipping %s", skipped.items[i]);
    if (ok && job->rank == 0 &&
        driver->cases.items[0].algorithms.items[0].mode != job->settings.mode)
        log_message("the MPI library has no persistent %s: the baseline is its blocking call",
                    driver->benchmark->name);
    if (ok && job->rank == 0 && job->clock == CLOCK_IS_OVERSUBSCRIBED)
        log_message("oversubscribed: with more ranks than cores the data is verified, but the "
                    "times are not meaningful");
    string_list_free(&skipped);
    return ok;
}

/* A validation failure ends the sweep after its size has been reported, and sets `mismatch`. */
static bool run_series(struct report *report, struct benchmark_case *bench_case,
                       struct error *mismatch, struct error *error)
{
    struct size_list sizes =
        list_sweep_sizes(&bench_case->job->settings, bench_case->workload, bench_case->type);
    size_t algorithm_count = bench_case->algorithms.count;
    size_t result_count = (size_t)sizes.count * algorithm_count;
    struct series series = {.bench_case = bench_case,
                            .results = allocate_array(result_count, sizeof *series.results)};
    bool ok = true;
    report_begin_series(report, &series);
    for (int i = 0; ok && !*mismatch->text && i < sizes.count; i++) {
        struct result *results = series.results + series.size_count++ * algorithm_count;
        ok = measure_size(bench_case, sizes.bytes[i], results, mismatch, error);
        if (ok)
            ok = report_size(report, &series, error);
    }
    watchdog_arm(bench_case->job, "writing the results");
    if (ok && *mismatch->text)
        ok = FAIL(error, "wrong data: %s", mismatch->text);
    if (ok)
        ok = report_end_series(report, &series, error);
    for (size_t i = 0; i < result_count; i++)
        result_free(&series.results[i]);
    free(series.results);
    return ok;
}

static enum exit_status run_case(struct report *report, struct benchmark_case *bench_case,
                                 struct error *mismatch, struct error *error)
{
    const struct kernel *kernel = bench_case->benchmark->kernel;
    const struct base_type_list *types = &bench_case->job->settings.types;
    watchdog_arm(bench_case->job, "setup");
    bench_case->kernel_state = kernel->create(bench_case->job, bench_case->workload, error);
    if (!bench_case->kernel_state)
        return STATUS_USAGE;
    bool ok = true;
    for (int i = 0; ok && i < types->count; i++) {
        bench_case->type = types->items[i];
        ok = run_series(report, bench_case, mismatch, error);
    }
    if (ok && kernel->write_files)
        ok = kernel->write_files(bench_case->kernel_state, error);
    kernel->destroy(bench_case->kernel_state);
    return ok ? STATUS_OK : STATUS_FAILURE;
}

/* A run that ends in a validation failure is complete: its files replace the previous ones, so that
 * a stale file of passing rows is not mistaken for its result. */
static enum exit_status run_cases(struct driver *driver, struct error *error)
{
    struct benchmark_case *cases = driver->cases.items;
    struct report report;
    struct error mismatch = {};
    enum exit_status status = report_open(&report, &cases[0], error) ? STATUS_OK : STATUS_USAGE;
    for (size_t i = 0; status == STATUS_OK && i < driver->cases.count; i++)
        status = run_case(&report, &cases[i], &mismatch, error);
    struct error later_error;
    bool is_complete = status == STATUS_OK || *mismatch.text;
    bool ok = report_close(&report, is_complete, status == STATUS_OK ? error : &later_error);
    return status == STATUS_OK && !ok ? STATUS_FAILURE : status;
}

static enum exit_status run_benchmark(void *context, struct error *error)
{
    struct driver *driver = context;
    if (driver->job.settings.list) {
        if (driver->job.rank == 0)
            print_algorithms(stdout, driver->benchmark->collective);
        return STATUS_OK;
    }
    if (!check_rank_count(driver, error))
        return STATUS_USAGE;
    if (!load_inputs(driver, error))
        return STATUS_USAGE;
    if (!plan_cases(driver, error))
        return STATUS_USAGE;
    if (!driver->job.settings.dry_run)
        return run_cases(driver, error);
    for (size_t i = 0; i < driver->cases.count; i++)
        case_print_dry_run(&driver->cases.items[i]);
    return STATUS_OK;
}

static void print_driver_title(const void *context)
{
    const struct driver *driver = context;
    print_title(driver->benchmark, &driver->job.settings);
}

static void destroy_driver(void *context)
{
    struct driver *driver = context;
    for (size_t i = 0; i < driver->cases.count; i++)
        case_free(&driver->cases.items[i]);
    for (size_t i = 0; driver->benchmark->free_workload && i < driver->workloads.count; i++)
        driver->benchmark->free_workload(&driver->workloads.items[i]);
    free(driver->cases.items);
    free(driver->workloads.items);
    string_list_free(&driver->workloads.input_paths);
    counters_close(&driver->counters);
}

int benchmark_main(const struct benchmark *benchmark, int argc, char **argv)
{
    struct driver driver = {.benchmark = benchmark, .job.settings = make_default_settings()};
    struct settings *settings = &driver.job.settings;
    settings->mode = benchmark->default_mode;
    const struct option_group groups[] = {
        benchmark->options,
        {.defs = benchmark->is_application ? nullptr : collective_options, .settings = settings},
        {.defs = common_options, .settings = settings}};
    const struct program program = {
        .name = benchmark->name,
        .exit_status_help = "0 success; 1 wrong data or a run-time failure; 2 bad usage or input.",
        .groups = groups,
        .group_count = ARRAY_SIZE(groups),
        .job = &driver.job,
        .context = &driver,
        .print_title = print_driver_title,
        .run = run_benchmark,
        .destroy = destroy_driver};
    return program_main(&program, argc, argv);
}
