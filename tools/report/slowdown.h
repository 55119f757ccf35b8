/* The statistical test of whether a size is slower than its baseline; see docs/acceptance.md. */
#ifndef XCHG_TOOLS_REPORT_SLOWDOWN_H
#define XCHG_TOOLS_REPORT_SLOWDOWN_H

#include "tools/report/estimate.h"
#include "tools/report/tolerance.h"

/* A median this many times the baseline's, and beyond the tolerance, never passes. */
constexpr double MAX_PASSING_RATIO = 1.5;

/* Fewer launches give no estimate of the spread. */
constexpr size_t MIN_SPREAD_SAMPLE_COUNT = 3;

/* One size's times, one per launch. */
struct sample {
    double *times_us; /* positive, ascending */
    size_t count;
    struct estimate median;
};

struct slowdown_test {
    struct tolerance tolerance;
    size_t test_count;     /* the sizes tested in the run, for the Bonferroni correction */
    double typical_spread; /* a lower bound on each size's spread, or NaN */
};

enum slowdown {
    SLOWDOWN_WITHIN_TOLERANCE,
    SLOWDOWN_WITHIN_NOISE,
    SLOWDOWN_UNCERTAIN,
    SLOWDOWN_INTERMITTENT, /* the median passes, but many launches are far slower */
    SLOWDOWN_SIGNIFICANT,
};

/* The standard deviation of log time, estimated from the samples' interquartile ranges. NaN if both
 * samples are too small. */
double estimate_spread(const struct sample *baseline, const struct sample *candidate);

/* The one-sided p-value of the Mann-Whitney U test that `candidate` is slower. */
double compute_rank_test_p_value(const struct sample *baseline, const struct sample *candidate);

enum slowdown classify_slowdown(const struct slowdown_test *test, const struct sample *baseline,
                                const struct sample *candidate);

/* Whether the spread could hide a slowdown of MAX_PASSING_RATIO in a run of five launches. */
bool is_baseline_noisy(const struct slowdown_test *test, const struct sample *baseline);

#endif
