/* Pairs each measurement of a new run with its counterpart in the baseline. */
#ifndef XCHG_TOOLS_REPORT_CHECKS_H
#define XCHG_TOOLS_REPORT_CHECKS_H

#include "tools/report/estimate.h"

/* The launches of one algorithm at one size in one pool. */
struct measurement {
    struct timing merged;
    const struct timing *launches; /* merged.launch_count rows */
};
NAMED_ARRAY(measurement_list, struct measurement);

/* In order of verdict: pass, inconclusive from OUTCOME_UNCERTAIN, fail from OUTCOME_SLOWER. */
enum outcome {
    OUTCOME_WITHIN_TOLERANCE,
    OUTCOME_WITHIN_NOISE,
    OUTCOME_ALLOWED,
    OUTCOME_NO_BASELINE,
    OUTCOME_UNCERTAIN,
    OUTCOME_INTERMITTENT,
    OUTCOME_SLOWER,
    OUTCOME_MISSING,
    OUTCOME_VALIDATION_FAILED,
    OUTCOME_ZERO_TIME,
    OUTCOME_INVALID_BASELINE,
    OUTCOME_RANK_MISMATCH,
    OUTCOME_NODE_MISMATCH,
    OUTCOME_CLOCK_MISMATCH,
    OUTCOME_START_MISMATCH,
    OUTCOME_METRIC_MISMATCH,
    OUTCOME_COUNT
};

struct check {
    const struct measurement *baseline, *candidate; /* one may be null */
    enum metric metric;
    struct estimate baseline_time, candidate_time; /* NaN for a null measurement */
    enum outcome outcome; /* match_measurements sets OUTCOME_WITHIN_TOLERANCE if comparable */
};
NAMED_ARRAY(check_list, struct check);

/* Sorts the set. The measurements point into it; free their `items`. */
struct measurement_list group_measurements(struct timings *set);

/* Fails if either side mixes MPI libraries, platforms or seeds that the other side does not. */
[[nodiscard]] bool match_measurements(const struct measurement_list *baseline,
                                      const struct measurement_list *candidate,
                                      struct check_list *checks, struct error *error);

/* Third-party tables name no clock, and hold real measurements. */
static inline const char *get_clock(const struct timing *row)
{
    return *row->clock ? row->clock : "real";
}

/* The row that identifies the check: the baseline's, if it has one. */
static inline const struct timing *get_key_row(const struct check *check)
{
    return check->baseline ? &check->baseline->merged : &check->candidate->merged;
}

#endif
