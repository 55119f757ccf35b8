/* An application's table: a row per algorithm, with total, communication and computation time. */
#include "benchmarks/output/table.h"

#include <math.h>

static void print_number(const char *format, double value)
{
    char text[64] = "-";
    if (isfinite(value))
        strfromd(text, sizeof text, format, value);
    printf(" %13s", text);
}

static void print_row(const struct benchmark_case *bench_case, const struct result *result)
{
    print_number("%.2f", result->time_us);
    print_number("%.2f", result->speedup);
    print_number("%.2f", result->comm_us);
    print_number("%.2f", result->comm_speedup);
    print_number("%.2f", result->compute_us);
    print_number("%.3f", result->rate);
    for (int i = 0; i < count_extra_columns(bench_case->benchmark); i++) {
        double value = result->columns[i];
        print_number(value == floor(value) && value < 1e13 ? "%.0f" : "%.6g", value);
    }
    for (size_t i = 0; i < bench_case->counters->event_names.count; i++)
        print_number("%.6g", result->event_counts[i]);
    printf("  %-5s  %s\n", result->is_valid ? "Pass" : "Fail", result->algorithm->spec->name);
}

static void print_results(const struct series *series, const struct result *results)
{
    const struct benchmark_case *bench_case = series->bench_case;
    const struct benchmark *benchmark = bench_case->benchmark;
    const struct string_list *events = &bench_case->counters->event_names;
    print_context(bench_case);
    printf("#%13s %13s %13s %13s %13s %13s", "Total(us)", "Speedup", "Comm(us)", "Comm speedup",
           "Compute(us)", benchmark->rate_column);
    for (int i = 0; i < count_extra_columns(benchmark); i++)
        printf(" %13s", benchmark->extra_columns[i]);
    for (size_t i = 0; i < events->count; i++)
        printf(" %13s", events->items[i]);
    puts("  Valid  Algorithm");
    for (size_t i = 0; i < bench_case->algorithms.count; i++)
        print_row(bench_case, &results[i]);
}

const struct table_format application_table = {.print_size = print_results};
