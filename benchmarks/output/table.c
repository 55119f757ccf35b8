#include "config.h"

#include "benchmarks/output/table.h"

void print_title(const struct benchmark *benchmark, const struct settings *settings)
{
    static const char *const memory_suffixes[MEMORY_TYPE_COUNT] = {
        [MEMORY_HOST] = "", [MEMORY_CUDA] = "-CUDA", [MEMORY_MANAGED] = "-CUDA MANAGED"};
    printf("# OSU-style MPI%s %s %s%sTest v%s (xchg)\n", memory_suffixes[settings->memory_type],
           settings->mode == MODE_NONBLOCKING ? benchmark->nonblocking_title : benchmark->title,
           settings->mode == MODE_PERSISTENT ? "Persistent " : "",
           benchmark->is_application ? "" : "Latency ", PACKAGE_VERSION);
}

void print_conditions(const struct benchmark_case *bench_case)
{
    const struct job *job = bench_case->job;
    if (*job->platform)
        printf("# Platform: %s\n", job->platform);
    if (job->settings.start == START_CLOCK)
        puts("# Start: clock");
    if (bench_case->counters->event_names.count > 0)
        printf("# PAPI events: mean per call and rank, counted in %s mode\n",
               get_counter_domain(bench_case->counters));
}

void print_context(const struct benchmark_case *bench_case)
{
    const struct job *job = bench_case->job;
    int node_count = job->team->node_map.node_count;
    putchar('\n');
    print_title(bench_case->benchmark, &job->settings);
    printf("# %s; %d ranks on %d node%s; %s clock\n", job->mpi_name, job->rank_count, node_count,
           node_count == 1 ? "" : "s", get_clock_name(job->clock));
    print_conditions(bench_case);
    if (*bench_case->workload->label)
        printf("# Workload: %s\n", bench_case->workload->label);
}

void print_stragglers(const struct series *series)
{
    const struct benchmark_case *bench_case = series->bench_case;
    puts("\n# The slowest rank");
    for (size_t i = 0; i < series->size_count * bench_case->algorithms.count; i++) {
        const struct result *result = &series->results[i];
        const struct straggler *straggler = &result->straggler;
        printf("# %s at %s: rank %d on %s, ", result->algorithm->spec->name,
               format_size(result->bytes).text, straggler->rank,
               bench_case->job->host_names[straggler->rank]);
        if (straggler->cause)
            printf("AT FAULT: %s, by %.2f us\n", straggler->cause, straggler->delay_us);
        else
            puts("no fault found");
    }
}
