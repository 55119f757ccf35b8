#include "tools/report/panels.h"

#include <string.h>
#include <strings.h>

size_t find_size_end(const struct panel *panel, size_t first)
{
    size_t end = first;
    while (end < panel->entry_count &&
           panel->entries[end].row->bytes == panel->entries[first].row->bytes)
        end++;
    return end;
}

bool is_reference_row(const struct panel *panel, const struct timing *row)
{
    return panel->reference_algorithm &&
           strcasecmp(row->algorithm, panel->reference_algorithm) == 0;
}

/* strverscmp sorts radix=4 before radix=16. */
static int compare_series(const struct entry *a, const struct entry *b)
{
    int order = strverscmp(a->row->algorithm, b->row->algorithm);
    return order || !a->panel->separates_sources ? order : compare_sources(a->row, b->row);
}

static int compare_series_and_sizes(const void *left, const void *right)
{
    const struct entry *a = *(struct entry *const *)left;
    const struct entry *b = *(struct entry *const *)right;
    int order = compare_series(a, b);
    return order ? order : COMPARE_VALUES(a->row->bytes, b->row->bytes);
}

static int compare_entry_sources(const void *left, const void *right)
{
    return compare_sources(((const struct entry *)left)->row, ((const struct entry *)right)->row);
}

static int compare_entry_times(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    int order = COMPARE_VALUES(a->time.value, b->time.value);
    return order ? order : compare_series(a, b);
}

static int compare_sizes_and_algorithms(const void *left, const void *right)
{
    const struct timing *a = left;
    const struct timing *b = right;
    int order = COMPARE_VALUES(a->bytes, b->bytes);
    return order ? order : strcasecmp(a->algorithm, b->algorithm);
}

/* Sets the panel's metric, reference and sources. Sorts `rows` by size and algorithm. */
static void inspect_rows(struct panel *panel, struct timing *rows, size_t count,
                         const struct row_filter *filter)
{
    bool has_several_pools = compare_pools(&rows[0], &rows[count - 1]) != 0;
    if (has_several_pools)
        qsort(rows, count, sizeof *rows, compare_sizes_and_algorithms);
    unsigned metric_mask = ALL_METRICS;
    int max_priority = 0;
    bool has_unknown_library = false;
    bool has_unknown_seed = false;
    for (const struct timing *row = rows; row < rows + count; row++) {
        int priority = get_reference_priority(filter, row->algorithm);
        if (priority > max_priority)
            panel->reference_algorithm = row->algorithm;
        max_priority = MAX(priority, max_priority);
        metric_mask &= get_metric_mask(row);
        has_unknown_library |= !*row->mpi;
        has_unknown_seed |= row->seed == UNKNOWN_SEED;
        panel->separates_sources |= row > rows && compare_sizes_and_algorithms(row, row - 1) == 0;
        add_source(&panel->differences, row);
    }
    panel->separates_sources |= (panel->differences.in_library && !has_unknown_library) ||
                                (panel->differences.in_seed && !has_unknown_seed);
    panel->metric = select_metric(metric_mask);
}

/* An algorithm's speedup refers to the reference from its own source. If `only_source` is not null,
 * all speedups refer to that source instead. */
static void compute_speedups(const struct panel *panel, struct entry *entries, size_t count,
                             const struct timing *only_source)
{
    qsort(entries, count, sizeof *entries, compare_entry_sources);
    bool is_per_source = panel->separates_sources && !only_source;
    for (size_t first = 0, end = 0; first < count; first = end) {
        double reference_us = NAN;
        for (; end < count; end++) {
            const struct timing *row = entries[end].row;
            if (is_per_source && compare_sources(row, entries[first].row) != 0)
                break;
            if (is_reference_row(panel, row) &&
                (!only_source || compare_sources(row, only_source) == 0))
                reference_us = entries[end].time.value;
        }
        for (size_t i = first; i < end; i++) {
            entries[i].reference_us = reference_us;
            entries[i].speedup = reference_us / entries[i].time.value;
        }
    }
}

/* If all entries are of the reference algorithm, as in OSU's logs, returns a row of the first
 * source; else null. */
static const struct timing *find_reference_source(const struct panel *panel)
{
    const struct timing *first = nullptr;
    for (size_t i = 0; i < panel->entry_count; i++) {
        const struct timing *row = panel->entries[i].row;
        if (!is_reference_row(panel, row))
            return nullptr;
        if (!first || compare_sources(row, first) < 0)
            first = row;
    }
    return panel->separates_sources ? first : nullptr;
}

static void rank_entries(struct panel *panel, const struct timing *reference_source)
{
    for (size_t first = 0, end; first < panel->entry_count; first = end) {
        end = find_size_end(panel, first);
        struct entry *entries = &panel->entries[first];
        compute_speedups(panel, entries, end - first, reference_source);
        qsort(entries, end - first, sizeof *entries, compare_entry_times);
        for (size_t i = 0; i < end - first; i++)
            entries[i].ratio_to_fastest = entries[i].time.value / entries->time.value;
    }
}

static char *format_series_label(const struct panel *panel, const struct timing *row)
{
    if (!panel->separates_sources)
        return string_format("%s", row->algorithm);
    char *source = format_source(&panel->differences, row);
    char *label = string_format("%s (%s)", row->algorithm, *source ? source : "unknown source");
    free(source);
    return label;
}

static void group_series(struct panel *panel)
{
    size_t count = panel->entry_count;
    struct entry **sorted = panel->entries_by_series = allocate_array(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = &panel->entries[i];
    qsort((void *)sorted, count, sizeof *sorted, compare_series_and_sizes);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const struct timing *row = sorted[first]->row;
        char *label = format_series_label(panel, row);
        for (; end < count && compare_series(sorted[end], sorted[first]) == 0; end++)
            sorted[end]->label = label;
        APPEND(panel->series, (struct series){.label = label,
                                              .entries = &sorted[first],
                                              .entry_count = end - first,
                                              .is_reference = is_reference_row(panel, row)});
    }
}

static struct panel *create_panel(struct timing *rows, size_t count,
                                  const struct row_filter *filter)
{
    struct panel *panel = allocate_array(1, sizeof *panel);
    inspect_rows(panel, rows, count, filter);
    char *configuration = format_configuration(rows);
    const char *library = panel->differences.in_library ? "" : rows->mpi;
    panel->title = string_format("%s%s%s", configuration, *library ? ", " : "", library);
    free(configuration);
    panel->entries = allocate_array(count, sizeof *panel->entries);
    for (const struct timing *row = rows; row < rows + count; row++) {
        struct estimate time = get_time_estimate(row, panel->metric);
        if (timing_is_usable(row) && time.value > 0)
            panel->entries[panel->entry_count++] =
                (struct entry){.row = row, .panel = panel, .time = time};
        else
            APPEND(panel->unusable_rows, row);
    }
    const struct timing *reference_source = find_reference_source(panel);
    rank_entries(panel, reference_source);
    group_series(panel);
    if (panel->series.count > 1)
        panel->reference_label =
            reference_source ? panel->series.items->label : panel->reference_algorithm;
    return panel;
}

bool build_panels(struct timings *set, const struct row_filter *filter, struct panel_list *panels,
                  struct error *error)
{
    timings_merge(set, MERGE_WITHIN_FILE);
    bool has_reference = false;
    for (size_t first = 0, end = 0; first < set->count; first = end) {
        while (end < set->count &&
               compare_configurations(&set->items[first], &set->items[end]) == 0)
            end++;
        struct panel *panel = create_panel(&set->items[first], end - first, filter);
        has_reference |= panel->reference_algorithm != nullptr;
        APPEND(*panels, panel);
    }
    return has_reference || !filter->reference ||
           FAIL(error, "--over: no row has the algorithm '%s'", filter->reference);
}

void panels_free(struct panel_list *panels)
{
    for (size_t i = 0; i < panels->count; i++) {
        struct panel *panel = panels->items[i];
        for (size_t s = 0; s < panel->series.count; s++)
            free(panel->series.items[s].label);
        free(panel->series.items);
        free((void *)panel->unusable_rows.items);
        free((void *)panel->entries_by_series);
        free(panel->entries);
        free(panel->title);
        free(panel);
    }
    free((void *)panels->items);
}
