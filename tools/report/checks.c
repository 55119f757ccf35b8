#include "tools/report/checks.h"

#include "tools/report/labels.h"

#include <string.h>
#include <strings.h>

/* Per algorithm and size, because matching is quadratic in their number. */
constexpr size_t MAX_CONFIGURATIONS = 1000;

struct measurement_span {
    const struct measurement *items;
    size_t count;
};

static int compare_keys(const struct timing *a, const struct timing *b)
{
    int order = compare_operations(a, b);
    order = order ? order : strcasecmp(a->algorithm, b->algorithm);
    return order ? order : COMPARE_VALUES(a->bytes, b->bytes);
}

static int compare_measurements(const void *left, const void *right)
{
    const struct timing *a = &((const struct measurement *)left)->merged;
    const struct timing *b = &((const struct measurement *)right)->merged;
    int order = compare_keys(a, b);
    return order ? order : compare_pools(a, b);
}

struct measurement_list group_measurements(struct timings *set)
{
    struct measurement_list list = {};
    timings_sort(set);
    for (size_t first = 0, end; first < set->count; first = end) {
        end = find_repetitions_end(set, first, MERGE_ACROSS_FILES);
        const struct timing *launches = &set->items[first];
        APPEND(list, (struct measurement){.merged = merge_repetitions(set, launches, end - first),
                                          .launches = launches});
    }
    if (list.count > 1)
        qsort(list.items, list.count, sizeof *list.items, compare_measurements);
    return list;
}

/* Returns OUTCOME_WITHIN_TOLERANCE if the times are comparable. An unknown count matches any. */
static enum outcome find_mismatch(const struct timing *a, const struct timing *b)
{
    if (a->rank_count && b->rank_count && a->rank_count != b->rank_count)
        return OUTCOME_RANK_MISMATCH;
    if (a->node_count && b->node_count && a->node_count != b->node_count)
        return OUTCOME_NODE_MISMATCH;
    if (strcmp(get_clock(a), get_clock(b)) != 0)
        return OUTCOME_CLOCK_MISMATCH;
    return strcmp(a->start, b->start) != 0 ? OUTCOME_START_MISMATCH : OUTCOME_WITHIN_TOLERANCE;
}

static bool is_comparable(const struct timing *a, const struct timing *b)
{
    return find_mismatch(a, b) == OUTCOME_WITHIN_TOLERANCE;
}

static enum outcome check_comparability(const struct check *check)
{
    if (!check->candidate)
        return OUTCOME_MISSING;
    const struct timing *candidate = &check->candidate->merged;
    if (candidate->validation == VALIDATION_FAILED)
        return OUTCOME_VALIDATION_FAILED;
    if (!timing_is_usable(candidate) || check->candidate_time.value == 0)
        return OUTCOME_ZERO_TIME;
    if (!check->baseline)
        return OUTCOME_NO_BASELINE;
    const struct timing *baseline = &check->baseline->merged;
    if (!is_comparable(baseline, candidate))
        return find_mismatch(baseline, candidate);
    if (!timing_is_usable(baseline) || check->baseline_time.value == 0)
        return OUTCOME_INVALID_BASELINE;
    return check->metric == METRIC_NONE ? OUTCOME_METRIC_MISMATCH : OUTCOME_WITHIN_TOLERANCE;
}

static void add_check(struct check_list *checks, const struct measurement *baseline,
                      const struct measurement *candidate)
{
    enum metric metric =
        select_metric((baseline ? get_metric_mask(&baseline->merged) : ALL_METRICS) &
                      (candidate ? get_metric_mask(&candidate->merged) : ALL_METRICS));
    struct estimate unknown = make_point_estimate(NAN);
    struct check check = {
        .baseline = baseline,
        .candidate = candidate,
        .metric = metric,
        .baseline_time = baseline ? get_time_estimate(&baseline->merged, metric) : unknown,
        .candidate_time = candidate ? get_time_estimate(&candidate->merged, metric) : unknown};
    check.outcome = check_comparability(&check);
    APPEND(*checks, check);
}

static bool has_same_origin(const struct timing *a, const struct timing *b)
{
    return strcasecmp(a->mpi, b->mpi) == 0 && strcasecmp(a->platform, b->platform) == 0 &&
           a->seed == b->seed;
}

/* Returns a row of `span` that is comparable to `row`, and has the same or another origin (MPI
 * library, platform and seed); or null. */
static const struct timing *find_comparable(struct measurement_span span, const struct timing *row,
                                            bool is_same_origin)
{
    for (size_t i = 0; i < span.count; i++) {
        const struct timing *other = &span.items[i].merged;
        if (is_comparable(row, other) && has_same_origin(row, other) == is_same_origin)
            return other;
    }
    return nullptr;
}

static bool report_mixed_origins(const char *side, const struct timing *a, const struct timing *b,
                                 struct error *error)
{
    struct source_differences differences = {};
    add_source(&differences, a);
    add_source(&differences, b);
    differences.in_file = false;
    char *names[] = {format_source(&differences, a), format_source(&differences, b)};
    error_set(error,
              "the %s mixes results that cannot be pooled: '%s' (%s:%ld) and '%s' (%s:%ld); keep "
              "one MPI library, platform and seed in it",
              side, *names[0] ? names[0] : "unknown", a->path, a->line_number,
              *names[1] ? names[1] : "unknown", b->path, b->line_number);
    free(names[0]);
    free(names[1]);
    return false;
}

/* Where one side has several origins, each must have its own counterpart, or the choice among
 * them would be arbitrary. */
static bool check_origins(const char *side, struct measurement_span span,
                          struct measurement_span other_span, struct error *error)
{
    for (size_t i = 0; i < span.count; i++) {
        const struct timing *row = &span.items[i].merged;
        const struct timing *sibling = find_comparable(span, row, false);
        if (sibling && find_comparable(other_span, row, false) &&
            !find_comparable(other_span, row, true))
            return report_mixed_origins(side, row, sibling, error);
    }
    return true;
}

/* Pairs the measurements of one key. An unmatched baseline row is paired with an unmatched
 * candidate row, if there is one, so that the report can name their difference. */
static void match_spans(struct measurement_span baseline, struct measurement_span candidate,
                        struct check_list *checks)
{
    bool is_baseline_matched[MAX_CONFIGURATIONS];
    bool is_candidate_matched[MAX_CONFIGURATIONS];
    memset(is_baseline_matched, 0, baseline.count);
    memset(is_candidate_matched, 0, candidate.count);
    for (size_t b = 0; b < baseline.count; b++) {
        const struct timing *row = &baseline.items[b].merged;
        bool has_counterpart = find_comparable(candidate, row, true) != nullptr;
        for (size_t c = 0; c < candidate.count; c++) {
            const struct timing *other = &candidate.items[c].merged;
            if (is_comparable(row, other) && (!has_counterpart || has_same_origin(row, other))) {
                is_baseline_matched[b] = is_candidate_matched[c] = true;
                add_check(checks, &baseline.items[b], &candidate.items[c]);
            }
        }
    }
    size_t c = 0;
    for (size_t b = 0; b < baseline.count; b++) {
        while (c < candidate.count && is_candidate_matched[c])
            c++;
        if (!is_baseline_matched[b])
            add_check(checks, &baseline.items[b],
                      c < candidate.count ? &candidate.items[c++] : nullptr);
    }
    for (; c < candidate.count; c++)
        if (!is_candidate_matched[c])
            add_check(checks, nullptr, &candidate.items[c]);
}

/* Removes the measurements with the key of `row` from the front of `rest`, and returns them. */
static struct measurement_span take_span(struct measurement_span *rest, const struct timing *row)
{
    struct measurement_span span = {.items = rest->items};
    for (; rest->count > 0 && compare_keys(&rest->items->merged, row) == 0; rest->count--) {
        rest->items++;
        span.count++;
    }
    return span;
}

bool match_measurements(const struct measurement_list *baseline,
                        const struct measurement_list *candidate, struct check_list *checks,
                        struct error *error)
{
    struct measurement_span baseline_rest = {.items = baseline->items, .count = baseline->count};
    struct measurement_span candidate_rest = {.items = candidate->items, .count = candidate->count};
    while (baseline_rest.count > 0 || candidate_rest.count > 0) {
        bool is_baseline_first =
            candidate_rest.count == 0 ||
            (baseline_rest.count > 0 &&
             compare_keys(&baseline_rest.items->merged, &candidate_rest.items->merged) < 0);
        const struct timing *row =
            is_baseline_first ? &baseline_rest.items->merged : &candidate_rest.items->merged;
        struct measurement_span baseline_span = take_span(&baseline_rest, row);
        struct measurement_span candidate_span = take_span(&candidate_rest, row);
        if (MAX(baseline_span.count, candidate_span.count) > MAX_CONFIGURATIONS)
            return FAIL(error, "%s:%ld: one size has more than the limit of %zu configurations",
                        row->path, row->line_number, MAX_CONFIGURATIONS);
        if (!check_origins("baseline", baseline_span, candidate_span, error) ||
            !check_origins("new run", candidate_span, baseline_span, error))
            return false;
        match_spans(baseline_span, candidate_span, checks);
    }
    return true;
}
