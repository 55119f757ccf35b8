/* The `summary` command: the fastest algorithm and its speedup at each size. */
#include "tools/report/commands.h"
#include "tools/report/monotonicity.h"
#include "tools/report/panels.h"

#include <string.h>

static void print_fastest_entry(const struct panel *panel, const struct entry *fastest,
                                size_t entry_count)
{
    printf("%-10zu %14s", fastest->row->bytes, format_number(fastest->time.value).text);
    if (panel->reference_label) {
        printf(" %14s", format_number(fastest->reference_us).text);
        if (isnan(fastest->speedup))
            printf(" %9s", "-");
        else
            printf(" %8.2fx", fastest->speedup);
    }
    printf("  %s", fastest->label);
    if (*fastest->row->chosen)
        printf(" = %s", fastest->row->chosen);
    if (entry_count > 1 && !is_interval_above(fastest[1].time, fastest->time))
        printf(" ~ %s", fastest[1].label);
    putchar('\n');
}

static void print_fastest_entrys(const struct panel *panel)
{
    double log_speedup_sum = 0;
    size_t size_count = 0;
    printf("%-10s %14s", "# Size", "Time (us)");
    if (panel->reference_label)
        printf(" %14s %9s", "Reference (us)", "Speedup");
    puts("  Fastest (~ the next, if their intervals overlap)");
    for (size_t first = 0, end; first < panel->entry_count; first = end) {
        end = find_size_end(panel, first);
        const struct entry *fastest = &panel->entries[first];
        print_fastest_entry(panel, fastest, end - first);
        if (!isnan(fastest->speedup)) {
            log_speedup_sum += log(fastest->speedup);
            size_count++;
        }
    }
    if (panel->reference_label && size_count > 1)
        printf("# Speedup of the fastest over %zu sizes, geometric mean: %.2fx\n", size_count,
               exp(log_speedup_sum / (double)size_count));
}

static void print_monotonicity_violations(const struct series *series, enum metric metric)
{
    const struct timing **rows = allocate_array(series->entry_count, sizeof *rows);
    for (size_t i = 0; i < series->entry_count; i++)
        rows[i] = series->entries[i]->row;
    struct string_list messages = {};
    find_monotonicity_violations(rows, series->entry_count, metric, series->label, &messages);
    for (size_t i = 0; i < messages.count; i++)
        printf("# %s\n", messages.items[i]);
    string_list_free(&messages);
    free((void *)rows);
}

static int get_event_column_width(const char *name)
{
    return (int)MAX(strlen(name), 14);
}

static void print_event_counts(const struct panel *panel)
{
    struct string_list names = {};
    for (size_t i = 0; i < panel->entry_count; i++)
        collect_event_names(&names, panel->entries[i].row);
    if (names.count == 0)
        return;
    printf("# PAPI events per call and rank\n%-10s", "# Size");
    for (size_t e = 0; e < names.count; e++)
        printf(" %*s", get_event_column_width(names.items[e]), names.items[e]);
    printf("  %-12s Algorithm\n", "Domain");
    for (size_t i = 0; i < panel->entry_count; i++) {
        const struct timing *row = panel->entries[i].row;
        if (row->event_count == 0)
            continue;
        printf("%-10zu", row->bytes);
        for (size_t e = 0; e < names.count; e++)
            printf(" %*s", get_event_column_width(names.items[e]),
                   format_number(timing_get_event_count(row, names.items[e])).text);
        printf("  %-12s %s\n", *row->papi_domain ? row->papi_domain : "-", panel->entries[i].label);
    }
    string_list_free(&names);
}

static void print_panel(const struct panel *panel)
{
    printf("# %s\n# By %s", panel->title, get_metric_name(panel->metric));
    if (panel->reference_label)
        printf("; the reference is %s", panel->reference_label);
    putchar('\n');
    print_fastest_entrys(panel);
    if (panel->separates_sources)
        puts("# Only the fastest is shown; `xchg_report compare` lists each file and MPI library.");
    for (size_t i = 0; i < panel->series.count; i++)
        if (panel->series.items[i].is_reference)
            print_monotonicity_violations(&panel->series.items[i], panel->metric);
    for (size_t i = 0; i < panel->unusable_rows.count; i++) {
        const struct timing *row = panel->unusable_rows.items[i];
        printf("# Excluded: %s at %zu B, %s (%s:%ld)\n", row->algorithm, row->bytes,
               row->validation == VALIDATION_FAILED ? "which failed validation"
                                                    : "whose time is zero",
               row->path, row->line_number);
    }
    print_event_counts(panel);
}

static enum exit_status run_summary(void *context, struct error *error)
{
    const struct report_settings *settings = context;
    struct timings set = {};
    struct panel_list panels = {};
    bool ok = load_results(&set, &settings->paths, &settings->filter, error) &&
              build_panels(&set, &settings->filter, &panels, error);
    for (size_t i = 0; ok && i < panels.count; i++) {
        fputs(i ? "\n" : "", stdout);
        print_panel(panels.items[i]);
    }
    panels_free(&panels);
    timings_free(&set);
    return ok ? STATUS_OK : STATUS_USAGE;
}

static const struct option_def options[] = {OVER_OPTION, {}};

const struct subcommand summary_command = {
    .name = "summary",
    .usage = "RESULT...",
    .summary = "Prints the fastest algorithm and its speedup at each size, and PAPI counts.",
    .options = options,
    .run = run_summary};
