/* Which rows are repetitions of one measurement, and how they are merged. */
#include "common/base/statistics.h"
#include "common/results/timings.h"

#include <string.h>
#include <strings.h>

/* Strings are interned, so most equal strings are equal pointers. */
static int compare_names(const char *a, const char *b)
{
    return a == b ? 0 : strcasecmp(a, b);
}

int compare_operations(const struct timing *a, const struct timing *b)
{
    int order = compare_names(a->benchmark, b->benchmark);
    order = order ? order : compare_names(a->mode, b->mode);
    order = order ? order : compare_names(a->memory, b->memory);
    order = order ? order : compare_names(a->workload, b->workload);
    return order ? order : compare_names(a->variant, b->variant);
}

int compare_configurations(const struct timing *a, const struct timing *b)
{
    int order = compare_operations(a, b);
    order = order ? order : COMPARE_VALUES(a->rank_count, b->rank_count);
    order = order ? order : COMPARE_VALUES(a->node_count, b->node_count);
    order = order ? order : compare_names(a->clock, b->clock);
    order = order ? order : compare_names(a->platform, b->platform);
    return order ? order : compare_names(a->start, b->start);
}

static int compare_libraries_and_seeds(const struct timing *a, const struct timing *b)
{
    int order = compare_names(a->mpi, b->mpi);
    return order ? order : COMPARE_VALUES(a->seed, b->seed);
}

int compare_pools(const struct timing *a, const struct timing *b)
{
    int order = compare_configurations(a, b);
    return order ? order : compare_libraries_and_seeds(a, b);
}

int compare_sources(const struct timing *a, const struct timing *b)
{
    int order = COMPARE_VALUES(a->file_index, b->file_index);
    return order ? order : compare_libraries_and_seeds(a, b);
}

static int compare_measurements(const struct timing *a, const struct timing *b,
                                enum merge_scope scope)
{
    int order = compare_pools(a, b);
    order = order ? order : COMPARE_VALUES(a->bytes, b->bytes);
    order = order ? order : compare_names(a->algorithm, b->algorithm);
    return order || scope == MERGE_ACROSS_FILES ? order
                                                : COMPARE_VALUES(a->file_index, b->file_index);
}

static int compare_rows(const void *left, const void *right)
{
    const struct timing *a = left;
    const struct timing *b = right;
    int order = compare_measurements(a, b, MERGE_WITHIN_FILE);
    return order ? order : COMPARE_VALUES(a->line_number, b->line_number);
}

void timings_sort(struct timings *set)
{
    if (set->count > 1)
        qsort(set->items, set->count, sizeof *set->items, compare_rows);
}

size_t find_repetitions_end(const struct timings *set, size_t first, enum merge_scope scope)
{
    size_t end = first + 1;
    while (end < set->count &&
           compare_measurements(&set->items[first], &set->items[end], scope) == 0)
        end++;
    return end;
}

/* Stores the non-NaN values of the field at `offset` in ascending order; returns their count. */
static size_t sort_field_values(const struct timing *rows, size_t count, size_t offset,
                                double *values)
{
    size_t value_count = 0;
    for (size_t i = 0; i < count; i++) {
        memcpy(&values[value_count], (const char *)&rows[i] + offset, sizeof *values);
        value_count += isnan(values[value_count]) ? 0 : 1;
    }
    sort_doubles(values, value_count);
    return value_count;
}

static void widen_interval(const double *sorted, size_t count, double *low, double *high)
{
    if (count < 2)
        return;
    struct interval interval = compute_median_interval(sorted, count);
    *low = fmin(*low, interval.low);
    *high = fmax(*high, interval.high);
}

/* Takes the events of the first row that has any, over the rows with the same PAPI domain. */
static void merge_events(struct timings *set, const struct timing *rows, size_t count,
                         double *values, struct timing *merged)
{
    const struct timing *first = rows;
    while (first < rows + count && first->event_count == 0)
        first++;
    if (first == rows + count)
        return;
    struct event_count *events = timings_allocate_events(set, first->event_count);
    for (int i = 0; i < first->event_count; i++) {
        size_t value_count = 0;
        for (const struct timing *row = first; row < rows + count; row++) {
            double value = timing_get_event_count(row, first->events[i].event);
            if (!isnan(value) && compare_names(row->papi_domain, first->papi_domain) == 0)
                values[value_count++] = value;
        }
        sort_doubles(values, value_count);
        events[i] = (struct event_count){
            .event = first->events[i].event,
            .value = value_count > 0 ? compute_median(values, value_count) : NAN};
    }
    merged->events = events;
    merged->event_count = first->event_count;
    merged->papi_domain = first->papi_domain;
}

#define FIELD(name) offsetof(struct timing, name)

struct timing merge_repetitions(struct timings *set, const struct timing *rows, size_t count)
{
    static const size_t fields[] = {FIELD(time_us),        FIELD(low_us), FIELD(high_us),
                                    FIELD(avg_us),         FIELD(min_us), FIELD(max_us),
                                    FIELD(overlap_percent)};
    struct timing merged = rows[0];
    if (count == 1)
        return merged;
    for (size_t i = 1; i < count; i++) {
        merged.launch_count += rows[i].launch_count;
        merged.validation = MAX(merged.validation, rows[i].validation);
    }
    double *values = allocate_array(count, sizeof *values);
    for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
        size_t value_count = sort_field_values(rows, count, fields[i], values);
        if (value_count == 0)
            continue;
        bool has_zero_time = values[0] == 0 && fields[i] != FIELD(overlap_percent);
        double median = has_zero_time ? 0 : compute_median(values, value_count);
        memcpy((char *)&merged + fields[i], &median, sizeof median);
    }
    widen_interval(values, sort_field_values(rows, count, FIELD(time_us), values), &merged.low_us,
                   &merged.high_us);
    widen_interval(values, sort_field_values(rows, count, FIELD(avg_us), values),
                   &merged.avg_low_us, &merged.avg_high_us);
    merge_events(set, rows, count, values, &merged);
    free(values);
    return merged;
}

void timings_merge(struct timings *set, enum merge_scope scope)
{
    timings_sort(set);
    size_t merged_count = 0;
    for (size_t first = 0, end; first < set->count; first = end) {
        end = find_repetitions_end(set, first, scope);
        set->items[merged_count++] = merge_repetitions(set, &set->items[first], end - first);
    }
    set->count = merged_count;
}
