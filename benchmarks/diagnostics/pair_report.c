#include "benchmarks/diagnostics/pair_report.h"

#include "benchmarks/output/csv_output.h"

#include <math.h>

constexpr int PAIRS_FORMAT_VERSION = 1;
constexpr int MAX_PRINTED_OUTLIERS = 20;

/* `is_outlier` is indexed by endpoint. */
static const char *get_verdict(const struct pair_table *table, const bool *is_outlier, int a, int b)
{
    static const char *const slow_verdicts[] = {"slow_link", "slow_a", "slow_b", "slow_both"};
    if (isnan(get_pair_median_us(table, a, b)))
        return "";
    return is_pair_slow(table, a, b) ? slow_verdicts[is_outlier[a] + 2 * is_outlier[b]] : "ok";
}

static void add_pair_cells(struct csv_writer *csv, const struct job *job,
                           const struct pair_table *table, const bool *is_outlier, int a, int b)
{
    const struct endpoint *endpoints = table->endpoints->items;
    csv_add_integer(csv, "format", PAIRS_FORMAT_VERSION);
    csv_add_text(csv, "benchmark", "pairs");
    csv_add_text(csv, "between", table->endpoints->are_nodes ? "nodes" : "ranks");
    csv_add_integer(csv, "bytes", (long long)table->bytes);
    csv_add_integer(csv, "rank_a", endpoints[a].rank);
    csv_add_integer(csv, "rank_b", endpoints[b].rank);
    csv_add_text(csv, "host_a", endpoints[a].host);
    csv_add_text(csv, "host_b", endpoints[b].host);
    csv_add_double(csv, "time_us", get_pair_us(table, a, b));
    csv_add_double(csv, "typical_us", get_pair_median_us(table, a, b));
    csv_add_text(csv, "verdict", get_verdict(table, is_outlier, a, b));
    csv_add_text(csv, "clock", get_clock_name(job->clock));
    csv_add_text(csv, "mpi", job->mpi_name);
    csv_add_text(csv, "date", format_current_date().text);
    csv_add_text(csv, "platform", job->platform);
}

bool write_pair_rows(struct csv_writer *csv, const struct job *job, const struct pair_table *table,
                     const struct outlier_list *outliers, struct error *error)
{
    int endpoint_count = table->endpoints->count;
    bool *is_outlier = allocate_array((size_t)endpoint_count, sizeof *is_outlier);
    for (size_t i = 0; i < outliers->count && outliers->items[i].b < 0; i++)
        is_outlier[outliers->items[i].a] = true;
    bool ok = true;
    for (int a = 0; a < endpoint_count; a++) {
        for (int b = a + 1; ok && b < endpoint_count; b++) {
            add_pair_cells(csv, job, table, is_outlier, a, b);
            ok = csv_end_row(csv, error);
        }
    }
    free(is_outlier);
    return ok;
}

char *describe_outlier(const struct pair_table *table, const struct outlier *outlier)
{
    const struct endpoint *endpoints = table->endpoints->items;
    const char *kind = get_endpoint_kind(table->endpoints);
    char *subject = outlier->b < 0
                        ? string_format("%s %d (%s)", kind, outlier->a, endpoints[outlier->a].host)
                        : string_format("link between %s %d (%s) and %s %d (%s)", kind, outlier->a,
                                        endpoints[outlier->a].host, kind, outlier->b,
                                        endpoints[outlier->b].host);
    char *text = string_format("slow %s at %s: %.2f us, %.1f times the median of %.2f", subject,
                               format_size(table->bytes).text, outlier->time_us,
                               outlier->time_us / outlier->median_us, outlier->median_us);
    free(subject);
    return text;
}

void print_pair_header()
{
    printf("# Half a round trip (us); Intra-node and Inter-node are medians over pairs\n"
           "%-10s%12s%12s%16s%16s%10s\n",
           "# Size", "Min", "Max", "Intra-node", "Inter-node", "Outliers");
}

void print_pair_summary(const struct pair_table *table, const struct outlier_list *outliers)
{
    double min_us = INFINITY;
    double max_us = 0;
    for (size_t i = 0; i < count_pairs(table->endpoints->count); i++) {
        min_us = fmin(min_us, table->times_us[i]);
        max_us = fmax(max_us, table->times_us[i]);
    }
    printf("%-10zu%12.2f%12.2f", table->bytes, min_us, max_us);
    for (enum pair_kind kind = PAIR_INTRA_NODE; kind < PAIR_KIND_COUNT; kind++) {
        if (isnan(table->median_us[kind]))
            printf("%16s", "-");
        else
            printf("%16.2f", table->median_us[kind]);
    }
    printf("%10zu\n", outliers->count);
    for (size_t i = 0; i < MIN(outliers->count, MAX_PRINTED_OUTLIERS); i++) {
        char *text = describe_outlier(table, &outliers->items[i]);
        printf("# %s\n", text);
        free(text);
    }
    if (outliers->count > MAX_PRINTED_OUTLIERS)
        printf("# and %zu more; --csv lists all\n", outliers->count - MAX_PRINTED_OUTLIERS);
}
