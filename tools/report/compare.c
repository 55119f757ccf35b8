/* The `compare` command: one algorithm's times from several sources, side by side. */
#include "tools/report/checks.h"
#include "tools/report/commands.h"
#include "tools/report/labels.h"

#include <string.h>
#include <strings.h>

constexpr size_t MAX_SOURCES = 64;

/* One source's rows within a table, in ascending size. */
struct source_column {
    const struct timing *rows;
    size_t row_count;
    long first_line;
    size_t next_index; /* of the row to print next */
    double log_ratio_sum;
    size_t ratio_count, slower_count;
};

struct comparison_table {
    struct source_column columns[MAX_SOURCES];
    size_t column_count;
    struct source_differences differences;
    enum metric metric;
};

static int compare_table_keys(const struct timing *a, const struct timing *b)
{
    int order = compare_operations(a, b);
    order = order ? order : COMPARE_VALUES(a->rank_count, b->rank_count);
    order = order ? order : COMPARE_VALUES(a->node_count, b->node_count);
    order = order ? order : strcmp(get_clock(a), get_clock(b));
    return order ? order : strcasecmp(a->algorithm, b->algorithm);
}

static int compare_column_keys(const struct timing *a, const struct timing *b)
{
    int order = compare_table_keys(a, b);
    order = order ? order : compare_sources(a, b);
    return order ? order : compare_configurations(a, b);
}

static int compare_rows(const void *left, const void *right)
{
    const struct timing *a = left;
    const struct timing *b = right;
    int order = compare_column_keys(a, b);
    return order ? order : COMPARE_VALUES(a->bytes, b->bytes);
}

static int compare_input_order(const void *left, const void *right)
{
    const struct source_column *a = left;
    const struct source_column *b = right;
    int order = COMPARE_VALUES(a->rows->file_index, b->rows->file_index);
    return order ? order : COMPARE_VALUES(a->first_line, b->first_line);
}

/* After a barrier, the slowest rank's time includes the skew of the library's own barrier. So it is
 * comparable across libraries only if the calls start at synchronized clock times. */
static enum metric select_table_metric(const struct comparison_table *table,
                                       const struct timing *rows, size_t count)
{
    unsigned metric_mask = ALL_METRICS;
    for (size_t i = 0; i < count; i++)
        metric_mask &= get_metric_mask(&rows[i]);
    bool has_different_skews = table->differences.in_start ||
                               (table->differences.in_library && strcmp(rows->start, "clock") != 0);
    return has_different_skews && (metric_mask & METRIC_MEAN_OVER_RANKS)
               ? METRIC_MEAN_OVER_RANKS
               : select_metric(metric_mask);
}

static bool build_table(struct comparison_table *table, const struct timing *rows, size_t count,
                        struct error *error)
{
    table->column_count = 0;
    table->differences = (struct source_differences){};
    for (const struct timing *row = rows; row < rows + count; row++) {
        if (row == rows || compare_column_keys(row, row - 1) != 0) {
            if (table->column_count == MAX_SOURCES)
                return FAIL(error, "more than the limit of %zu sources to compare", MAX_SOURCES);
            table->columns[table->column_count++] =
                (struct source_column){.rows = row, .first_line = row->line_number};
            add_source(&table->differences, row);
        }
        struct source_column *column = &table->columns[table->column_count - 1];
        column->row_count++;
        column->first_line = MIN(column->first_line, row->line_number);
    }
    qsort(table->columns, table->column_count, sizeof *table->columns, compare_input_order);
    table->metric = select_table_metric(table, rows, count);
    return true;
}

static void print_table_header(const struct comparison_table *table)
{
    const struct source_differences *differences = &table->differences;
    struct timing common = *table->columns->rows;
    common.platform = differences->in_platform ? "" : common.platform;
    common.start = differences->in_start ? make_default_timing().start : common.start;
    char *configuration = format_configuration(&common);
    printf("# %s: %s\n# By %s; a ratio above 1 is slower than [1]\n", configuration,
           common.algorithm, get_metric_name(table->metric));
    free(configuration);
    for (size_t c = 0; c < table->column_count; c++) {
        char *source = format_source(differences, table->columns[c].rows);
        printf("# [%zu] %s\n", c + 1, *source ? source : "unknown source");
        free(source);
    }
    printf("%-10s", "# Size");
    for (size_t c = 0; c < table->column_count; c++) {
        char name[32];
        snprintf(name, sizeof name, "[%zu] (us)", c + 1);
        printf(" %14s", name);
        snprintf(name, sizeof name, "[%zu]/[1]", c + 1);
        if (c > 0)
            printf(" %9s", name);
    }
    putchar('\n');
}

static const struct timing *peek_row(const struct source_column *column)
{
    return column->next_index < column->row_count ? &column->rows[column->next_index] : nullptr;
}

/* Prints the column's time at `bytes`, and returns it, or NaN if it has no usable one. */
static double print_time(struct source_column *column, size_t bytes, enum metric metric)
{
    const struct timing *row = peek_row(column);
    if (!row || row->bytes != bytes) {
        printf(" %14s", "-");
        return NAN;
    }
    column->next_index++;
    double time_us = get_time_estimate(row, metric).value;
    printf(" %14s", row->validation == VALIDATION_FAILED ? "invalid" : format_number(time_us).text);
    return timing_is_usable(row) && time_us > 0 ? time_us : NAN;
}

/* Prints the smallest remaining size; returns false if there is none. */
static bool print_next_size(struct comparison_table *table)
{
    size_t bytes = SIZE_MAX;
    for (size_t c = 0; c < table->column_count; c++)
        if (peek_row(&table->columns[c]))
            bytes = MIN(bytes, peek_row(&table->columns[c])->bytes);
    if (bytes == SIZE_MAX)
        return false;
    printf("%-10zu", bytes);
    double first_us = print_time(&table->columns[0], bytes, table->metric);
    for (size_t c = 1; c < table->column_count; c++) {
        struct source_column *column = &table->columns[c];
        double ratio = print_time(column, bytes, table->metric) / first_us;
        if (isnan(ratio) || table->metric == METRIC_NONE) {
            printf(" %9s", "-");
            continue;
        }
        printf(" %8.2fx", ratio);
        column->log_ratio_sum += log(ratio);
        column->ratio_count++;
        column->slower_count += ratio > 1;
    }
    putchar('\n');
    return true;
}

static void print_table(struct comparison_table *table)
{
    print_table_header(table);
    while (print_next_size(table))
        continue;
    for (size_t c = 1; c < table->column_count; c++) {
        const struct source_column *column = &table->columns[c];
        if (column->ratio_count > 0)
            printf("# [%zu]/[1], geometric mean: %.2fx; slower at %zu of %zu size%s\n", c + 1,
                   exp(column->log_ratio_sum / (double)column->ratio_count), column->slower_count,
                   column->ratio_count, get_plural_suffix(column->ratio_count));
    }
}

static bool print_tables(const struct timings *set, struct error *error)
{
    struct comparison_table table;
    size_t printed_count = 0;
    size_t unmatched_count = 0;
    for (size_t first = 0, end = 0; first < set->count; first = end) {
        while (end < set->count && compare_table_keys(&set->items[first], &set->items[end]) == 0)
            end++;
        if (!build_table(&table, &set->items[first], end - first, error))
            return false;
        if (table.column_count < 2) {
            unmatched_count++;
            continue;
        }
        fputs(printed_count++ ? "\n" : "", stdout);
        print_table(&table);
    }
    if (printed_count == 0)
        return FAIL(error, "no two files or MPI libraries share a benchmark, mode, workload, rank "
                           "count, node count and algorithm; for logs that omit the counts, give "
                           "--ranks and --nodes");
    if (unmatched_count > 0)
        printf("\n# Omitted because only one source has them: %zu table%s\n", unmatched_count,
               get_plural_suffix(unmatched_count));
    return true;
}

static enum exit_status run_compare(void *context, struct error *error)
{
    const struct report_settings *settings = context;
    struct timings set = {};
    bool ok = load_results(&set, &settings->paths, &settings->filter, error);
    if (ok) {
        timings_merge(&set, MERGE_WITHIN_FILE);
        qsort(set.items, set.count, sizeof *set.items, compare_rows);
        ok = print_tables(&set, error);
    }
    timings_free(&set);
    return ok ? STATUS_OK : STATUS_USAGE;
}

const struct subcommand compare_command = {
    .name = "compare",
    .usage = "RESULT RESULT...",
    .summary = "Prints a column per file or MPI library, with ratios to the first.",
    .run = run_compare};
