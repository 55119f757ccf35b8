#include "tools/report/acceptance_report.h"
#include "tools/report/labels.h"
#include "tools/report/slowdown.h"

#include <string.h>

static const char *const outcome_labels[OUTCOME_COUNT] = {
    [OUTCOME_WITHIN_TOLERANCE] = "within the tolerance",
    [OUTCOME_WITHIN_NOISE] = "within the noise",
    [OUTCOME_ALLOWED] = "slower but allowed",
    [OUTCOME_NO_BASELINE] = "without a baseline",
    [OUTCOME_UNCERTAIN] = "possibly slower",
    [OUTCOME_INTERMITTENT] = "slow in some launches",
    [OUTCOME_SLOWER] = "slower",
    [OUTCOME_MISSING] = "missing from the new run",
    [OUTCOME_VALIDATION_FAILED] = "failed validation",
    [OUTCOME_ZERO_TIME] = "with a zero time",
    [OUTCOME_INVALID_BASELINE] = "with wrong data or a zero time in the baseline",
    [OUTCOME_RANK_MISMATCH] = "on a different rank count",
    [OUTCOME_NODE_MISMATCH] = "on a different node count",
    [OUTCOME_CLOCK_MISMATCH] = "on a different clock",
    [OUTCOME_START_MISMATCH] = "with a different --start",
    [OUTCOME_METRIC_MISMATCH] = "with time_us on one side and avg_us on the other",
};

static const char *const verdict_labels[] = {
    [VERDICT_PASS] = "pass", [VERDICT_INCONCLUSIVE] = "INCONCLUSIVE", [VERDICT_FAIL] = "FAIL"};

const struct check_row check_header = {.cells = {[CHECK_SIZE] = {.text = "Size"},
                                                 [CHECK_BASELINE] = {.text = "Baseline (us)"},
                                                 [CHECK_CANDIDATE] = {.text = "New (us)"},
                                                 [CHECK_CHANGE] = {.text = "Change"},
                                                 [CHECK_VERDICT] = {.text = "Verdict"}}};

static struct short_string format_outcome(const struct check *check)
{
    enum outcome outcome = check->outcome;
    struct short_string label = {};
    char *text = label.text;
    size_t size = sizeof label.text;
    if (outcome != OUTCOME_NO_BASELINE)
        string_append(text, size, "%s", verdict_labels[get_verdict(outcome)]);
    if (outcome != OUTCOME_WITHIN_TOLERANCE)
        string_append(text, size, "%s%s", *text ? ": " : "", outcome_labels[outcome]);
    if (!check->baseline || !check->candidate)
        return label;
    const struct timing *baseline = &check->baseline->merged;
    const struct timing *candidate = &check->candidate->merged;
    if (outcome == OUTCOME_RANK_MISMATCH)
        string_append(text, size, ", %d against %d", candidate->rank_count, baseline->rank_count);
    if (outcome == OUTCOME_NODE_MISMATCH)
        string_append(text, size, ", %d against %d", candidate->node_count, baseline->node_count);
    if (outcome == OUTCOME_CLOCK_MISMATCH)
        string_append(text, size, ", %.20s against %.20s", get_clock(candidate),
                      get_clock(baseline));
    return label;
}

static struct short_string format_estimate(struct estimate estimate)
{
    struct short_string label = format_number(estimate.value);
    if (estimate.low < estimate.high)
        string_append(label.text, sizeof label.text, " [%s, %s]", format_number(estimate.low).text,
                      format_number(estimate.high).text);
    return label;
}

static struct short_string format_change(const struct check *check)
{
    struct short_string label = {.text = "-"};
    if (check && !isnan(get_time_ratio(check)))
        snprintf(label.text, sizeof label.text, "%+.1f%%", 100 * (get_time_ratio(check) - 1));
    return label;
}

struct check_row format_check(const struct check *check)
{
    struct check_row row = {.cells = {[CHECK_BASELINE] = format_estimate(check->baseline_time),
                                      [CHECK_CANDIDATE] = format_estimate(check->candidate_time),
                                      [CHECK_CHANGE] = format_change(check),
                                      [CHECK_VERDICT] = format_outcome(check)}};
    snprintf(row.cells[CHECK_SIZE].text, sizeof row.cells->text, "%zu", get_key_row(check)->bytes);
    return row;
}

const char *get_verdict_label(const struct acceptance *acceptance)
{
    if (acceptance->verdict != VERDICT_PASS)
        return verdict_labels[acceptance->verdict];
    return acceptance->baseline.count > 0 ? "PASS" : "NO BASELINE";
}

const char *get_advice(const struct acceptance *acceptance)
{
    if (acceptance->verdict == VERDICT_INCONCLUSIVE)
        return "Add launches to the new run and compare again. If the verdict stays inconclusive, "
               "remove other load from the machine, or record a baseline with more launches.";
    if (acceptance->noisy_table_count > 0)
        return "Noisy baseline: record it again on an idle machine with bound ranks, or with more "
               "launches, or accept the noise with a wider --tolerance.";
    return nullptr;
}

const char *get_table_verdict_label(const struct check_table *table)
{
    return table->verdict == VERDICT_PASS && !table->worst_check ? "new"
                                                                 : verdict_labels[table->verdict];
}

const char *get_table_metric_name(const struct check_table *table)
{
    return table->metric_mask == ALL_METRICS ? "time_us where both sides have it, else avg_us"
                                             : get_metric_name(select_metric(table->metric_mask));
}

struct short_string format_table_counts(const struct check_table *table)
{
    struct short_string label = {};
    size_t violation_count = table->monotonicity_violations.count;
    if (table->verdict != VERDICT_PASS)
        string_append(label.text, sizeof label.text, "%zu of ",
                      table->verdict_counts[table->verdict]);
    string_append(label.text, sizeof label.text, "%zu size%s", table->check_count,
                  get_plural_suffix(table->check_count));
    if (violation_count > 0)
        string_append(label.text, sizeof label.text, "; %zu cliff%s", violation_count,
                      get_plural_suffix(violation_count));
    return label;
}

struct short_string format_worst_change(const struct check_table *table)
{
    struct short_string label = format_change(table->worst_check);
    if (table->worst_check)
        string_append(label.text, sizeof label.text, " at %zu B",
                      get_key_row(table->worst_check)->bytes);
    return label;
}

char *format_outcome_counts(const struct acceptance *acceptance)
{
    const size_t *counts = acceptance->outcome_counts;
    size_t check_count = acceptance->checks.count;
    char text[1024] = "";
    if (acceptance->faults.count > 0)
        string_append(text, sizeof text, "%zu fault%s; ", acceptance->faults.count,
                      get_plural_suffix(acceptance->faults.count));
    if (counts[OUTCOME_MISSING] > 0 &&
        counts[OUTCOME_MISSING] + counts[OUTCOME_NO_BASELINE] == check_count)
        string_append(text, sizeof text, "no rows in common; ");
    string_append(text, sizeof text, "%zu check%s", check_count, get_plural_suffix(check_count));
    const char *separator = ":";
    for (int verdict = VERDICT_FAIL; verdict >= VERDICT_PASS; verdict--) {
        for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
            if (counts[outcome] > 0 && (int)get_verdict(outcome) == verdict) {
                string_append(text, sizeof text, "%s %zu %s", separator, counts[outcome],
                              outcome_labels[outcome]);
                separator = ",";
            }
        }
    }
    return string_format("%s", text);
}

char *format_criteria(const struct acceptance *acceptance)
{
    if (acceptance->baseline.count == 0)
        return string_format("Only validation, zero times and cliffs are checked, not speed.");
    int allowed_count = acceptance->criteria.allowed_slow_count;
    char allowance[80] = "";
    if (allowed_count > 0)
        string_append(allowance, sizeof allowance, " Each table may have %d slower size%s.",
                      allowed_count, get_plural_suffix((size_t)allowed_count));
    return string_format("A size fails if its median is slower by more than %s and the difference "
                         "is significant. Noise never excuses a factor of %g. Brackets give the "
                         "medians' intervals.%s",
                         format_tolerance(&acceptance->criteria.tolerance).text, MAX_PASSING_RATIO,
                         allowance);
}

/* Appends the first few distinct values of the string field at `offset`. */
static void append_distinct_values(char *text, size_t size, const struct timings *set,
                                   size_t offset, const char *prefix)
{
    constexpr size_t MAX_VALUES = 3;
    const char *values[MAX_VALUES];
    size_t value_count = 0;
    for (size_t i = 0; i < set->count; i++) {
        const char *value = nullptr;
        memcpy((void *)&value, (const char *)&set->items[i] + offset, sizeof value);
        bool is_new = *value;
        for (size_t v = 0; v < value_count; v++)
            is_new = is_new && strcmp(values[v], value) != 0;
        if (!is_new)
            continue;
        if (value_count == MAX_VALUES) {
            string_append(text, size, " and more");
            return;
        }
        string_append(text, size, "%s%.300s", value_count ? ", " : prefix, value);
        values[value_count++] = value;
    }
}

char *format_provenance(const struct timings *set)
{
    char text[4096] = "";
    const char *latest_date = "";
    for (size_t i = 0; i < set->count; i++)
        if (strcmp(set->items[i].date, latest_date) > 0)
            latest_date = set->items[i].date;
    append_distinct_values(text, sizeof text, set, offsetof(struct timing, path), "");
    append_distinct_values(text, sizeof text, set, offsetof(struct timing, mpi), "; ");
    append_distinct_values(text, sizeof text, set, offsetof(struct timing, host), "; on ");
    return string_format("%s%s%s", set->count ? text : "none", *latest_date ? "; " : "",
                         latest_date);
}

static void write_row(FILE *stream, const struct check_row *row, const char *prefix, int time_width)
{
    const struct short_string *cells = row->cells;
    fprintf(stream, "%s%-*s %*s %*s %9s  %s\n", prefix, 10 - (int)strlen(prefix),
            cells[CHECK_SIZE].text, time_width, cells[CHECK_BASELINE].text, time_width,
            cells[CHECK_CANDIDATE].text, cells[CHECK_CHANGE].text, cells[CHECK_VERDICT].text);
}

static void write_table(FILE *stream, const struct check_table *table)
{
    struct check_row *rows = allocate_array(table->check_count, sizeof *rows);
    size_t width = strlen(check_header.cells[CHECK_BASELINE].text);
    for (size_t i = 0; i < table->check_count; i++) {
        rows[i] = format_check(&table->checks[i]);
        width = MAX(width, strlen(rows[i].cells[CHECK_BASELINE].text));
        width = MAX(width, strlen(rows[i].cells[CHECK_CANDIDATE].text));
    }
    fprintf(stream, "\n# %s\n# By %s\n", table->title, get_table_metric_name(table));
    write_row(stream, &check_header, "# ", (int)width + 1);
    for (size_t i = 0; i < table->check_count; i++)
        write_row(stream, &rows[i], "", (int)width + 1);
    for (size_t i = 0; i < table->monotonicity_violations.count; i++)
        fprintf(stream, "# %s\n", table->monotonicity_violations.items[i]);
    free(rows);
}

/* Frees `text`. */
static void write_owned_line(FILE *stream, const char *prefix, char *text)
{
    fprintf(stream, "%s%s\n", prefix, text);
    free(text);
}

void write_text_report(FILE *stream, const struct report_data *report)
{
    const struct acceptance *acceptance = &report->acceptance;
    write_owned_line(stream, "# Baseline: ", format_provenance(&report->baseline));
    write_owned_line(stream, "# New: ", format_provenance(&report->candidate));
    write_owned_line(stream, "# ", format_criteria(acceptance));
    for (size_t i = 0; i < acceptance->tables.count; i++)
        write_table(stream, &acceptance->tables.items[i]);
    fputc('\n', stream);
    for (size_t i = 0; i < acceptance->warnings.count; i++)
        fprintf(stream, "# %s\n", acceptance->warnings.items[i]);
    if (get_advice(acceptance))
        fprintf(stream, "# %s\n", get_advice(acceptance));
    for (size_t i = 0; i < acceptance->tables.count; i++) {
        const struct check_table *table = &acceptance->tables.items[i];
        fprintf(stream, "%-4s  %s (%s", get_table_verdict_label(table), table->title,
                format_table_counts(table).text);
        if (table->worst_check)
            fprintf(stream, "; worst change %s", format_worst_change(table).text);
        fputs(")\n", stream);
    }
    for (size_t i = 0; i < acceptance->faults.count; i++)
        fprintf(stream, "FAIL  %s\n", acceptance->faults.items[i]);
    fprintf(stream, "%s: ", get_verdict_label(acceptance));
    write_owned_line(stream, "", format_outcome_counts(acceptance));
}
