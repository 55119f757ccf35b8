/* The tables of -A: a row per size and a column per algorithm. Times are printed as they are
 * measured, and the other tables follow at the end of the series. */
#include "benchmarks/output/table.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

constexpr int MIN_COLUMN_WIDTH = 9;

static const struct spec *get_spec(const struct benchmark_case *bench_case, size_t column)
{
    return bench_case->algorithms.items[column].spec;
}

/* The algorithm's name, with "#N" if it appears with several parameter values. */
static struct short_string format_heading(const struct benchmark_case *bench_case, size_t column)
{
    const struct algorithm *algorithm = get_spec(bench_case, column)->algorithm;
    int variant_count = 0;
    int variant_number = 0;
    for (size_t i = 0; i < bench_case->algorithms.count; i++) {
        variant_count += get_spec(bench_case, i)->algorithm == algorithm;
        if (i == column)
            variant_number = variant_count;
    }
    struct short_string heading = {};
    string_append(heading.text, sizeof heading.text, "%s", algorithm->name);
    if (variant_count > 1)
        string_append(heading.text, sizeof heading.text, "#%d", variant_number);
    return heading;
}

static int get_column_width(const struct benchmark_case *bench_case, size_t column)
{
    return MAX((int)strlen(format_heading(bench_case, column).text), MIN_COLUMN_WIDTH);
}

static void print_headings(const struct benchmark_case *bench_case, const char *suffix)
{
    printf("%-10s", "# Size");
    for (size_t i = 0; i < bench_case->algorithms.count; i++)
        printf(" %*s", get_column_width(bench_case, i), format_heading(bench_case, i).text);
    puts(suffix);
}

static void print_cell(int width, const struct result *result, double value, int precision)
{
    if (result->is_valid && isfinite(value))
        printf(" %*.*f", width, precision, value);
    else
        printf(" %*s", width, result->is_valid ? "-" : "Fail");
}

static void print_begin(const struct series *series)
{
    const struct benchmark_case *bench_case = series->bench_case;
    print_context(bench_case);
    printf("# Datatype: %s.\n", get_base_type_name(bench_case->type));
    for (size_t i = 0; i < bench_case->algorithms.count; i++)
        if (strcmp(format_heading(bench_case, i).text, get_spec(bench_case, i)->name) != 0)
            printf("# %s is %s\n", format_heading(bench_case, i).text,
                   get_spec(bench_case, i)->name);
    if (bench_case->algorithms.items[0].mode != bench_case->job->settings.mode)
        puts("# The vendor's calls are blocking");
    puts("# Time (us) of the slowest rank, median over runs; ~ marks overlapping intervals");
    print_headings(bench_case, "  Winner");
}

/* The index of the fastest valid result other than `excluded_index`, or `count`. */
static size_t find_fastest(const struct result *results, size_t count, size_t excluded_index)
{
    size_t best = count;
    for (size_t i = 0; i < count; i++)
        if (i != excluded_index && results[i].is_valid &&
            (best == count || results[i].time_us < results[best].time_us))
            best = i;
    return best;
}

static void print_times(const struct series *series, const struct result *results)
{
    const struct benchmark_case *bench_case = series->bench_case;
    size_t count = bench_case->algorithms.count;
    printf("%-10zu", results->bytes);
    for (size_t i = 0; i < count; i++)
        print_cell(get_column_width(bench_case, i), &results[i], results[i].time_us,
                   results[i].time_us < 1 ? 3 : 2);
    size_t first = find_fastest(results, count, count);
    size_t second = find_fastest(results, count, first);
    if (first < count) {
        bool intervals_overlap = second < count && results[second].low_us <= results[first].high_us;
        printf("  %s%s", format_heading(bench_case, first).text, intervals_overlap ? "~" : "");
        if (isfinite(results[first].speedup))
            printf(" %.2fx", results[first].speedup);
    }
    putchar('\n');
}

/* Prints a table of the double at byte offset `field_offset` of struct result. */
static void print_field_table(const struct series *series, size_t field_offset, int precision)
{
    const struct benchmark_case *bench_case = series->bench_case;
    print_headings(bench_case, "");
    for (size_t size_index = 0; size_index < series->size_count; size_index++) {
        const struct result *results = get_size_results(series, size_index);
        printf("%-10zu", results->bytes);
        for (size_t i = 0; i < bench_case->algorithms.count; i++) {
            double value = 0;
            memcpy(&value, (const char *)&results[i] + field_offset, sizeof value);
            print_cell(get_column_width(bench_case, i), &results[i], value, precision);
        }
        putchar('\n');
    }
}

static void print_payback_table(const struct series *series)
{
    const struct benchmark_case *bench_case = series->bench_case;
    puts("\n# Calls that amortize the setup time");
    print_field_table(series, offsetof(struct result, payback_calls), 0);
    printf("%-10s", "# Setup us");
    for (size_t i = 0; i < bench_case->algorithms.count; i++)
        printf(" %*.1f", get_column_width(bench_case, i), bench_case->algorithms.items[i].setup_us);
    putchar('\n');
}

static void print_end(const struct series *series)
{
    const struct benchmark_case *bench_case = series->bench_case;
    const struct settings *settings = &bench_case->job->settings;
    const struct string_list *events = &bench_case->counters->event_names;
    if (bench_case->has_baseline && bench_case->algorithms.count > 1) {
        printf("\n# Speedup over %s\n", format_heading(bench_case, 0).text);
        print_field_table(series, offsetof(struct result, speedup), 2);
        if (is_neighborhood(bench_case->benchmark->collective))
            print_payback_table(series);
    }
    if (settings->mode == MODE_NONBLOCKING) {
        puts("\n# Overlap (%)");
        print_field_table(series, offsetof(struct result, overlap_percent), 2);
    }
    for (size_t i = 0; i < events->count; i++) {
        printf("\n# %s\n", events->items[i]);
        print_field_table(series, offsetof(struct result, event_counts) + i * sizeof(double), 2);
    }
    if (!settings->full_table && settings->percentiles.count == 0 && !settings->derived.kind)
        return;
    for (size_t i = 0; i < bench_case->algorithms.count; i++) {
        printf("\n# Algorithm: %s\n", get_spec(bench_case, i)->name);
        print_osu_series(series, i);
    }
}

const struct table_format comparison_table = {
    .print_begin = print_begin, .print_size = print_times, .print_end = print_end};
