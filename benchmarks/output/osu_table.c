/* OSU's table layout. Harnesses parse any integer followed by a decimal number as a result, so no
 * other line may contain that sequence. */
#include "benchmarks/output/table.h"

#include <string.h>

constexpr int FIELD_WIDTH = 18;

static int get_event_width(const char *event_name)
{
    return MAX((int)strlen(event_name) + 2, FIELD_WIDTH);
}

static void print_time_headings(const struct settings *settings)
{
    if (settings->mode != MODE_NONBLOCKING) {
        printf("%18s", "Avg Latency(us)");
        if (settings->full_table)
            printf("%18s%18s%12s", "Min Latency(us)", "Max Latency(us)", "Iterations");
        return;
    }
    printf("%18s%18s", "Overall(us)", "Compute(us)");
    if (settings->full_table)
        printf("%18s%18s%18s", "Coll. Init(us)", "MPI_Test(us)", "MPI_Wait(us)");
    printf("%18s", "Pure Comm.(us)");
    if (settings->full_table)
        printf("%18s%18s", "Min Comm.(us)", "Max Comm.(us)");
    printf("%18s", "Overlap(%)");
}

static void print_time_cells(const struct settings *settings, const struct result *result)
{
    const double *phase_us = result->phase_us;
    bool is_nonblocking = settings->mode == MODE_NONBLOCKING;
    if (is_nonblocking)
        printf("%18.2f%18.2f", phase_us[PHASE_OVERALL], phase_us[PHASE_COMPUTE]);
    if (is_nonblocking && settings->full_table)
        printf("%18.2f%18.2f%18.2f", phase_us[PHASE_START], phase_us[PHASE_TEST],
               phase_us[PHASE_WAIT]);
    printf("%18.2f", result->avg_us);
    if (settings->full_table)
        printf("%18.2f%18.2f", result->min_us, result->max_us);
    if (is_nonblocking)
        printf("%18.2f", result->overlap_percent);
    else if (settings->full_table)
        printf("%12d", result->counts.iteration_count);
}

static void print_header(const struct benchmark_case *bench_case)
{
    const struct settings *settings = &bench_case->job->settings;
    const struct string_list *events = &bench_case->counters->event_names;
    printf("%-10s", "# Size");
    print_time_headings(settings);
    if (settings->validation.every_call)
        printf("%18s", "Validation");
    for (int i = 0; i < settings->percentiles.count; i++) {
        char name[32];
        snprintf(name, sizeof name, "P%d Tail Lat(us)", settings->percentiles.percents[i]);
        printf("%18s", name);
    }
    if (settings->derived.kind)
        printf("%18s", "Transmit Size");
    for (size_t i = 0; i < events->count; i++)
        printf("%*s", get_event_width(events->items[i]), events->items[i]);
    putchar('\n');
}

static void print_row(const struct series *series, const struct result *result)
{
    const struct settings *settings = &series->bench_case->job->settings;
    const struct string_list *events = &series->bench_case->counters->event_names;
    /* Without the Validation column, a harness could not detect that the row is invalid. */
    if (!result->is_valid && !settings->validation.every_call)
        return;
    printf("%-10zu", result->bytes);
    print_time_cells(settings, result);
    if (settings->validation.every_call)
        printf("%18s", result->is_valid ? "Pass" : "Fail");
    for (int i = 0; i < settings->percentiles.count; i++)
        printf("%18.2f", result->percentile_us[i]);
    if (settings->derived.kind)
        printf("%18zu", result->transmitted_bytes);
    for (size_t i = 0; i < events->count; i++)
        printf("%*.2f", get_event_width(events->items[i]), result->event_counts[i]);
    putchar('\n');
}

static void print_preamble(const struct benchmark_case *bench_case)
{
    const struct job *job = bench_case->job;
    if (*bench_case->workload->preamble)
        puts(bench_case->workload->preamble);
    if (is_neighborhood(bench_case->benchmark->collective))
        printf("Time took to create topology graph:%.2f us.\n",
               bench_case->algorithms.items[0].setup_us);
    putchar('\n');
    print_title(bench_case->benchmark, &job->settings);
    if (job->settings.mode == MODE_NONBLOCKING)
        puts("# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait\n");
    if (job->clock != CLOCK_IS_REAL)
        printf("# Times are on the %s clock.\n", get_clock_name(job->clock));
    print_conditions(bench_case);
}

static void print_begin(const struct series *series)
{
    const struct benchmark_case *bench_case = series->bench_case;
    if (bench_case->type == bench_case->job->settings.types.items[0])
        print_preamble(bench_case);
    printf("# Datatype: %s.\n", get_base_type_name(bench_case->type));
    print_header(bench_case);
}

void print_osu_series(const struct series *series, size_t algorithm_index)
{
    print_header(series->bench_case);
    for (size_t i = 0; i < series->size_count; i++)
        print_row(series, &get_size_results(series, i)[algorithm_index]);
}

const struct table_format osu_table = {.print_begin = print_begin, .print_size = print_row};
