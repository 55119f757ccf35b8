/* A row's time and confidence interval under one metric. */
#ifndef XCHG_TOOLS_REPORT_ESTIMATE_H
#define XCHG_TOOLS_REPORT_ESTIMATE_H

#include "common/results/timings.h"

/* The values are bits, so that the metrics common to several rows are the AND of their masks. */
enum metric { METRIC_NONE = 0, METRIC_MEAN_OVER_RANKS = 1, METRIC_SLOWEST_RANK = 2 };
constexpr unsigned ALL_METRICS = METRIC_MEAN_OVER_RANKS | METRIC_SLOWEST_RANK;

unsigned get_metric_mask(const struct timing *row);

/* Prefers the slowest rank's time. */
enum metric select_metric(unsigned metric_mask);
const char *get_metric_name(enum metric metric);

/* Without an interval, both bounds equal the value. */
struct estimate {
    double value, low, high;
};
struct estimate get_time_estimate(const struct timing *row, enum metric metric);

static inline struct estimate make_point_estimate(double value)
{
    return (struct estimate){.value = value, .low = value, .high = value};
}

static inline bool is_interval_above(struct estimate a, struct estimate b)
{
    return a.low > b.high;
}

#endif
