/* The acceptance verdict of a new run against a baseline, size by size. */
#ifndef XCHG_TOOLS_REPORT_ACCEPTANCE_H
#define XCHG_TOOLS_REPORT_ACCEPTANCE_H

#include "tools/report/checks.h"
#include "tools/report/tolerance.h"

enum verdict { VERDICT_PASS, VERDICT_INCONCLUSIVE, VERDICT_FAIL };

/* The checks of one algorithm in one pool, in ascending size. */
struct check_table {
    char *title;
    struct check *checks;
    size_t check_count;
    size_t verdict_counts[VERDICT_FAIL + 1];
    enum verdict verdict;
    unsigned metric_mask;            /* the metrics that its checks use */
    const struct check *worst_check; /* the largest time ratio, or null if none was compared */
    struct string_list monotonicity_violations;
};

struct acceptance_criteria {
    struct tolerance tolerance;
    int allowed_slow_count; /* per table */
    bool checks_noise;      /* test whether the new run is fit to be a baseline */
};

struct acceptance {
    struct acceptance_criteria criteria;
    struct measurement_list baseline, candidate;
    struct check_list checks;
    ARRAY(struct check_table) tables;
    size_t outcome_counts[OUTCOME_COUNT];
    enum verdict verdict;
    size_t noisy_table_count; /* of the new run, with checks_noise */
    struct string_list warnings;
    struct string_list faults; /* failures found elsewhere, such as a crash */
};

/* Sorts both sets, which the result then points into. `baseline` may be empty. Free the result
 * even on failure. */
[[nodiscard]] bool compare_with_baseline(struct timings *baseline, struct timings *candidate,
                                         const struct acceptance_criteria *criteria,
                                         struct acceptance *acceptance, struct error *error);

/* Makes the verdict VERDICT_FAIL. */
void acceptance_add_fault(struct acceptance *acceptance, const char *text);
void acceptance_free(struct acceptance *acceptance);

static inline enum verdict get_verdict(enum outcome outcome)
{
    return outcome >= OUTCOME_SLOWER      ? VERDICT_FAIL
           : outcome >= OUTCOME_UNCERTAIN ? VERDICT_INCONCLUSIVE
                                          : VERDICT_PASS;
}

/* The candidate's median over the baseline's, or NaN if they were not compared. */
static inline double get_time_ratio(const struct check *check)
{
    bool is_compared = check->outcome <= OUTCOME_SLOWER && check->outcome != OUTCOME_NO_BASELINE;
    return is_compared ? check->candidate_time.value / check->baseline_time.value : NAN;
}

#endif
