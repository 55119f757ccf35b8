#include "benchmarks/diagnostics/pair_table.h"

#include "common/base/statistics.h"

#include <math.h>

static enum pair_kind get_pair_kind(const struct endpoint_list *endpoints, int a, int b)
{
    return endpoints->items[a].node == endpoints->items[b].node ? PAIR_INTRA_NODE : PAIR_INTER_NODE;
}

/* With four endpoints, a slow one is in half of the pairs, so the median must round down. */
static double compute_lower_median(double *values, size_t count)
{
    sort_doubles(values, count);
    return values[(count - 1) / 2];
}

void compute_pair_medians(struct pair_table *table)
{
    int endpoint_count = table->endpoints->count;
    double *times = allocate_array(count_pairs(endpoint_count), sizeof *times);
    for (enum pair_kind kind = PAIR_INTRA_NODE; kind < PAIR_KIND_COUNT; kind++) {
        size_t count = 0;
        for (int b = 1; b < endpoint_count; b++)
            for (int a = 0; a < b; a++)
                if (get_pair_kind(table->endpoints, a, b) == kind)
                    times[count++] = get_pair_us(table, a, b);
        table->median_us[kind] =
            count < MIN_COMPARED_PAIRS ? NAN : compute_lower_median(times, count);
    }
    free(times);
}

double get_pair_us(const struct pair_table *table, int a, int b)
{
    return table->times_us[get_pair_index(a, b)];
}

double get_pair_median_us(const struct pair_table *table, int a, int b)
{
    return table->median_us[get_pair_kind(table->endpoints, a, b)];
}

bool is_pair_slow(const struct pair_table *table, int a, int b)
{
    double time_us = get_pair_us(table, a, b);
    double median_us = get_pair_median_us(table, a, b);
    return time_us > table->threshold.factor * median_us &&
           time_us > median_us + table->threshold.margin_us;
}

/* Returns whether `endpoint` was appended. `scratch` has an element per endpoint. */
static bool append_endpoint_if_slow(const struct pair_table *table, int endpoint, double *scratch,
                                    struct outlier_list *outliers)
{
    for (int kind = PAIR_KIND_COUNT - 1; kind >= 0; kind--) {
        size_t pair_count = 0;
        size_t slow_count = 0;
        for (int peer = 0; peer < table->endpoints->count; peer++) {
            if (peer == endpoint || (int)get_pair_kind(table->endpoints, endpoint, peer) != kind)
                continue;
            pair_count++;
            if (is_pair_slow(table, endpoint, peer))
                scratch[slow_count++] = get_pair_us(table, endpoint, peer);
        }
        if (slow_count >= 2 && 2 * slow_count > pair_count) {
            APPEND(*outliers, (struct outlier){.a = endpoint,
                                               .b = -1,
                                               .time_us = compute_lower_median(scratch, slow_count),
                                               .median_us = table->median_us[kind]});
            return true;
        }
    }
    return false;
}

static int compare_by_severity(const void *left, const void *right)
{
    const struct outlier *x = left;
    const struct outlier *y = right;
    double difference = y->time_us / y->median_us - x->time_us / x->median_us;
    if ((x->b < 0) != (y->b < 0))
        return x->b < 0 ? -1 : 1;
    if (x->slow_pair_count != y->slow_pair_count)
        return y->slow_pair_count - x->slow_pair_count;
    if (fabs(difference) > 1e-6)
        return difference < 0 ? -1 : 1;
    return x->a != y->a ? x->a - y->a : x->b - y->b;
}

static void set_slow_pair_counts(const struct outlier_list *outliers, int endpoint_count)
{
    int *counts = allocate_array((size_t)endpoint_count, sizeof *counts);
    struct outlier *end = outliers->items + outliers->count;
    for (const struct outlier *outlier = outliers->items; outlier < end; outlier++) {
        if (outlier->b >= 0) {
            counts[outlier->a]++;
            counts[outlier->b]++;
        }
    }
    for (struct outlier *outlier = outliers->items; outlier < end; outlier++)
        if (outlier->b >= 0)
            outlier->slow_pair_count = counts[outlier->a] + counts[outlier->b] - 1;
    free(counts);
}

struct outlier_list find_outliers(const struct pair_table *table)
{
    int endpoint_count = table->endpoints->count;
    struct outlier_list outliers = {};
    double *scratch = allocate_array((size_t)endpoint_count, sizeof *scratch);
    bool *is_slow = allocate_array((size_t)endpoint_count, sizeof *is_slow);
    for (int endpoint = 0; endpoint < endpoint_count; endpoint++)
        is_slow[endpoint] = append_endpoint_if_slow(table, endpoint, scratch, &outliers);
    for (int b = 1; b < endpoint_count; b++)
        for (int a = 0; a < b; a++)
            if (!is_slow[a] && !is_slow[b] && is_pair_slow(table, a, b))
                APPEND(outliers, (struct outlier){.a = a,
                                                  .b = b,
                                                  .time_us = get_pair_us(table, a, b),
                                                  .median_us = get_pair_median_us(table, a, b)});
    if (outliers.count > 0) {
        set_slow_pair_counts(&outliers, endpoint_count);
        qsort(outliers.items, outliers.count, sizeof *outliers.items, compare_by_severity);
    }
    free(is_slow);
    free(scratch);
    return outliers;
}
