#include "benchmarks/driver/measure.h"

#include "benchmarks/diagnostics/straggler.h"

/* The order rotates with each run, so that no algorithm always runs first. */
static bool run_interleaved(struct sample_set *sample_sets, size_t algorithm_count,
                            struct error *error)
{
    for (size_t i = 0; i < algorithm_count; i++) {
        if (!prepare_task(&sample_sets[i], error))
            return false;
        run_verified_call(&sample_sets[i]);
    }
    for (int run = 0; run < sample_sets->counts.run_count; run++)
        for (size_t i = 0; i < algorithm_count; i++)
            if (!time_run(&sample_sets[(i + (size_t)run) % algorithm_count], run, error))
                return false;
    return true;
}

static struct result finish_measurement(struct sample_set *samples)
{
    const struct benchmark_case *bench_case = samples->bench_case;
    if (bench_case->counters->event_names.count > 0)
        count_events(samples);
    /* Detects faults that appear only after many calls. */
    if (bench_case->job->clock == CLOCK_IS_REAL)
        run_verified_call(samples);
    return summarize_samples(samples);
}

bool measure_size(struct benchmark_case *bench_case, size_t bytes, struct result *results,
                  struct error *mismatch, struct error *error)
{
    const struct kernel *kernel = bench_case->benchmark->kernel;
    size_t algorithm_count = bench_case->algorithms.count;
    if (kernel->select_size)
        bench_case->call = kernel->select_size(bench_case->kernel_state, bench_case->type, bytes);
    struct sample_set *sample_sets = allocate_array(algorithm_count, sizeof *sample_sets);
    for (size_t i = 0; i < algorithm_count; i++)
        sample_sets[i] = sample_set_create(bench_case, &bench_case->algorithms.items[i], bytes);

    bool ok = run_interleaved(sample_sets, algorithm_count, error);
    for (size_t i = 0; ok && i < algorithm_count; i++) {
        results[i] = finish_measurement(&sample_sets[i]);
        compare_with_baseline(&results[i], bench_case->has_baseline ? &results[0] : nullptr);
        if (!results[i].is_valid && !*mismatch->text)
            error_set(mismatch, "%s at %zu bytes: %s", results[i].algorithm->spec->name, bytes,
                      sample_sets[i].mismatch.text);
    }
    if (ok && bench_case->job->settings.find_straggler)
        find_stragglers(bench_case, results);

    for (size_t i = 0; i < algorithm_count; i++)
        sample_set_free(&sample_sets[i]);
    free(sample_sets);
    return ok;
}
