#include "tools/report/acceptance.h"

#include "common/base/statistics.h"
#include "tools/report/inputs.h"
#include "tools/report/labels.h"
#include "tools/report/monotonicity.h"
#include "tools/report/slowdown.h"

#include <string.h>
#include <strings.h>

/* A table is too noisy to be a baseline if more than this fraction of its sizes is. */
constexpr double MAX_NOISY_FRACTION = 0.1;

static int compare_tables(const struct check *a, const struct check *b)
{
    int order = compare_pools(get_key_row(a), get_key_row(b));
    return order ? order : strcasecmp(get_key_row(a)->algorithm, get_key_row(b)->algorithm);
}

static int compare_checks(const void *left, const void *right)
{
    const struct check *a = left;
    const struct check *b = right;
    int order = compare_tables(a, b);
    order = order ? order : COMPARE_VALUES(get_key_row(a)->bytes, get_key_row(b)->bytes);
    if (order || !a->candidate || !b->candidate)
        return order;
    return compare_pools(&a->candidate->merged, &b->candidate->merged);
}

/* Free its times_us. */
static struct sample create_sample(const struct measurement *measurement, enum metric metric)
{
    double *times_us = allocate_array((size_t)measurement->merged.launch_count, sizeof *times_us);
    size_t count = 0;
    for (int i = 0; i < measurement->merged.launch_count; i++) {
        const struct timing *launch = &measurement->launches[i];
        double time_us = metric == METRIC_SLOWEST_RANK ? launch->time_us : launch->avg_us;
        if (time_us > 0)
            times_us[count++] = time_us;
    }
    sort_doubles(times_us, count);
    return (struct sample){.times_us = times_us,
                           .count = count,
                           .median = get_time_estimate(&measurement->merged, metric)};
}

/* One size's spread is estimated from few launches. Bounding it by the table's median spread keeps
 * a chance underestimate from causing a failure. */
static double compute_typical_spread(struct sample (*samples)[2], size_t count)
{
    double *spreads = allocate_array(count, sizeof *spreads);
    size_t spread_count = 0;
    for (size_t i = 0; i < count; i++) {
        spreads[spread_count] = estimate_spread(&samples[i][0], &samples[i][1]);
        spread_count += isnan(spreads[spread_count]) ? 0 : 1;
    }
    sort_doubles(spreads, spread_count);
    double median = spread_count > 0 ? compute_median(spreads, spread_count) : NAN;
    free(spreads);
    return median;
}

static void test_slowdowns(struct check_table *table, struct slowdown_test test)
{
    static const enum outcome outcomes[] = {[SLOWDOWN_WITHIN_TOLERANCE] = OUTCOME_WITHIN_TOLERANCE,
                                            [SLOWDOWN_WITHIN_NOISE] = OUTCOME_WITHIN_NOISE,
                                            [SLOWDOWN_UNCERTAIN] = OUTCOME_UNCERTAIN,
                                            [SLOWDOWN_INTERMITTENT] = OUTCOME_INTERMITTENT,
                                            [SLOWDOWN_SIGNIFICANT] = OUTCOME_SLOWER};
    struct sample(*samples)[2] = allocate_array(table->check_count, sizeof *samples);
    for (size_t i = 0; i < table->check_count; i++) {
        const struct check *check = &table->checks[i];
        if (check->outcome == OUTCOME_WITHIN_TOLERANCE) {
            samples[i][0] = create_sample(check->baseline, check->metric);
            samples[i][1] = create_sample(check->candidate, check->metric);
        }
    }
    test.typical_spread = compute_typical_spread(samples, table->check_count);
    for (size_t i = 0; i < table->check_count; i++) {
        struct check *check = &table->checks[i];
        if (check->outcome == OUTCOME_WITHIN_TOLERANCE)
            check->outcome = outcomes[classify_slowdown(&test, &samples[i][0], &samples[i][1])];
        free(samples[i][0].times_us);
        free(samples[i][1].times_us);
    }
    free(samples);
}

/* --allow covers the slower sizes first, and the inconclusive ones if all of them fit too. */
static void apply_allowance(struct check_table *table, size_t allowed_count)
{
    size_t slower_count = 0;
    size_t inconclusive_count = 0;
    struct check *end = table->checks + table->check_count;
    for (const struct check *check = table->checks; check < end; check++) {
        slower_count += check->outcome == OUTCOME_SLOWER;
        inconclusive_count += get_verdict(check->outcome) == VERDICT_INCONCLUSIVE;
    }
    for (struct check *check = table->checks; check < end; check++)
        if ((check->outcome == OUTCOME_SLOWER && slower_count <= allowed_count) ||
            (get_verdict(check->outcome) == VERDICT_INCONCLUSIVE &&
             slower_count + inconclusive_count <= allowed_count))
            check->outcome = OUTCOME_ALLOWED;
}

static void check_monotonicity(struct check_table *table)
{
    ARRAY(const struct timing *) rows = {};
    unsigned metric_mask = table->metric_mask;
    for (size_t i = 0; i < table->check_count; i++) {
        const struct measurement *candidate = table->checks[i].candidate;
        if (candidate && timing_is_usable(&candidate->merged) &&
            (rows.count == 0 || compare_pools(&candidate->merged, rows.items[0]) == 0)) {
            APPEND(rows, &candidate->merged);
            metric_mask &= get_metric_mask(&candidate->merged);
        }
    }
    find_monotonicity_violations(rows.items, rows.count, select_metric(metric_mask),
                                 get_key_row(table->checks)->algorithm,
                                 &table->monotonicity_violations);
    free(rows.items);
}

/* Tests the baseline, or with checks_noise the new run, which is about to become one. */
static void check_noise(struct acceptance *acceptance, const struct check_table *table,
                        const struct slowdown_test *test)
{
    bool tests_candidate = acceptance->criteria.checks_noise;
    size_t noisy_count = 0;
    double max_ratio = 1;
    for (size_t i = 0; i < table->check_count; i++) {
        const struct check *check = &table->checks[i];
        const struct measurement *measurement =
            tests_candidate ? check->candidate : check->baseline;
        if (!measurement || !timing_is_usable(&measurement->merged))
            continue;
        struct sample sample = create_sample(measurement, check->metric);
        if (sample.count >= MIN_SPREAD_SAMPLE_COUNT && is_baseline_noisy(test, &sample)) {
            noisy_count++;
            max_ratio = fmax(max_ratio, sample.times_us[sample.count - 1] / sample.times_us[0]);
        }
        free(sample.times_us);
    }
    if ((double)noisy_count <= MAX_NOISY_FRACTION * (double)table->check_count)
        return;
    acceptance->noisy_table_count += tests_candidate;
    string_list_add(&acceptance->warnings,
                    "Noisy baseline: %s: at %zu of %zu sizes, launches differ by factors of up to "
                    "%.1f, so slowdowns there may be inconclusive or missed.",
                    table->title, noisy_count, table->check_count, max_ratio);
}

static void add_table(struct acceptance *acceptance, struct check *checks, size_t count,
                      const struct slowdown_test *test,
                      const struct source_differences *differences)
{
    const struct timing *row = get_key_row(checks);
    char *configuration = format_configuration(row);
    char *source = format_source(differences, row);
    struct check_table table = {.title = string_format("%s%s%s: %s", configuration,
                                                       *source ? ", " : "", source, row->algorithm),
                                .checks = checks,
                                .check_count = count};
    free(configuration);
    free(source);
    test_slowdowns(&table, *test);
    apply_allowance(&table, (size_t)acceptance->criteria.allowed_slow_count);
    for (const struct check *check = checks; check < checks + count; check++) {
        table.verdict_counts[get_verdict(check->outcome)]++;
        if (get_verdict(check->outcome) > table.verdict)
            table.verdict = get_verdict(check->outcome);
        table.metric_mask |= check->baseline && check->candidate ? check->metric : 0;
        if (get_time_ratio(check) > (table.worst_check ? get_time_ratio(table.worst_check) : 0))
            table.worst_check = check;
        acceptance->outcome_counts[check->outcome]++;
    }
    table.metric_mask = table.metric_mask ? table.metric_mask : checks->metric;
    if (table.verdict > acceptance->verdict)
        acceptance->verdict = table.verdict;
    check_monotonicity(&table);
    APPEND(acceptance->tables, table);
}

static void add_warning_once(struct acceptance *acceptance, bool applies, const char *text)
{
    if (applies && !string_list_contains(&acceptance->warnings, text))
        string_list_add(&acceptance->warnings, "%s", text);
}

/* Warns of what a pass does not establish. */
static void add_check_warnings(struct acceptance *acceptance, const struct check *check)
{
    const struct timing *row = get_key_row(check);
    add_warning_once(acceptance, !*row->workload && skip_prefix(row->benchmark, "neighbor"),
                     "A log does not name its graph; to compare it with a CSV, use --workload.");
    if (!check->candidate)
        return;
    const struct timing *candidate = &check->candidate->merged;
    bool is_real = strcmp(get_clock(candidate), "real") == 0;
    bool has_few_launches = is_real && (size_t)candidate->launch_count < MIN_SPREAD_SAMPLE_COUNT;
    add_warning_once(acceptance, check->baseline && (!row->rank_count || !candidate->rank_count),
                     "A file does not give its rank count, so rank counts were not compared.");
    add_warning_once(acceptance, candidate->validation == VALIDATION_NOT_RUN,
                     "The new run does not record a validation result.");
    add_warning_once(acceptance, check->outcome == OUTCOME_SLOWER && has_few_launches,
                     "A slower size has fewer than three launches; more launches distinguish a "
                     "regression from noise better.");
    add_warning_once(acceptance, acceptance->criteria.checks_noise && has_few_launches,
                     "The noise cannot be estimated from fewer than three launches.");
    add_warning_once(acceptance,
                     *row->workload && row->seed != candidate->seed &&
                         MIN(row->seed, candidate->seed) != UNKNOWN_SEED,
                     "The runs have different seeds, so their random workloads differ.");
    add_warning_once(acceptance,
                     *row->platform && *candidate->platform &&
                         strcasecmp(row->platform, candidate->platform) != 0,
                     "The runs were simulated on different platforms.");
    add_warning_once(acceptance, !is_real,
                     "Times that are not on the real clock do not represent a real machine.");
}

/* Titles name the library and seed only if the baseline, or a run without one, has several. */
static struct source_differences find_title_differences(const struct acceptance *acceptance)
{
    const struct measurement_list *list =
        acceptance->baseline.count > 0 ? &acceptance->baseline : &acceptance->candidate;
    struct source_differences differences = {};
    for (size_t i = 0; i < list->count; i++)
        add_source(&differences, &list->items[i].merged);
    differences.in_file = differences.in_platform = differences.in_start = false;
    return differences;
}

bool compare_with_baseline(struct timings *baseline, struct timings *candidate,
                           const struct acceptance_criteria *criteria,
                           struct acceptance *acceptance, struct error *error)
{
    *acceptance = (struct acceptance){.criteria = *criteria,
                                      .baseline = group_measurements(baseline),
                                      .candidate = group_measurements(candidate)};
    if (!match_measurements(&acceptance->baseline, &acceptance->candidate, &acceptance->checks,
                            error))
        return false;
    struct check *checks = acceptance->checks.items;
    size_t count = acceptance->checks.count;
    if (count > 1)
        qsort(checks, count, sizeof *checks, compare_checks);
    struct slowdown_test test = {.tolerance = criteria->tolerance};
    for (size_t i = 0; i < count; i++)
        test.test_count += baseline->count == 0 || checks[i].outcome == OUTCOME_WITHIN_TOLERANCE;
    test.test_count = MAX(test.test_count, 1);
    struct source_differences differences = find_title_differences(acceptance);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_tables(&checks[first], &checks[end]) == 0)
            end++;
        add_table(acceptance, &checks[first], end - first, &test, &differences);
    }
    for (size_t i = 0; i < count; i++)
        add_check_warnings(acceptance, &checks[i]);
    for (size_t i = 0; i < acceptance->tables.count; i++)
        check_noise(acceptance, &acceptance->tables.items[i], &test);
    int unread_row_count = baseline->unread_row_count + candidate->unread_row_count;
    if (unread_row_count > 0)
        string_list_add(&acceptance->warnings,
                        "Log lines that look like rows but could not be read: %d.",
                        unread_row_count);
    return true;
}

void acceptance_add_fault(struct acceptance *acceptance, const char *text)
{
    APPEND(acceptance->faults, sanitize_text(text));
    acceptance->verdict = VERDICT_FAIL;
}

void acceptance_free(struct acceptance *acceptance)
{
    for (size_t i = 0; i < acceptance->tables.count; i++) {
        free(acceptance->tables.items[i].title);
        string_list_free(&acceptance->tables.items[i].monotonicity_violations);
    }
    free(acceptance->tables.items);
    free(acceptance->checks.items);
    free(acceptance->baseline.items);
    free(acceptance->candidate.items);
    string_list_free(&acceptance->warnings);
    string_list_free(&acceptance->faults);
}
