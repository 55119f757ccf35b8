#include "tools/report/estimate.h"

unsigned get_metric_mask(const struct timing *row)
{
    /* A row without a time failed validation, and does not restrict the other rows' metric. */
    if (isnan(timing_get_time_us(row)))
        return ALL_METRICS;
    return (isnan(row->time_us) ? 0U : METRIC_SLOWEST_RANK) |
           (isnan(row->avg_us) ? 0U : METRIC_MEAN_OVER_RANKS);
}

enum metric select_metric(unsigned metric_mask)
{
    return metric_mask & METRIC_SLOWEST_RANK ? METRIC_SLOWEST_RANK : (enum metric)metric_mask;
}

const char *get_metric_name(enum metric metric)
{
    static const char *const names[] = {[METRIC_NONE] =
                                            "time_us or avg_us, which are not comparable",
                                        [METRIC_MEAN_OVER_RANKS] = "avg_us, the mean over ranks",
                                        [METRIC_SLOWEST_RANK] = "time_us, the slowest rank"};
    return names[metric];
}

struct estimate get_time_estimate(const struct timing *row, enum metric metric)
{
    bool uses_mean = metric == METRIC_MEAN_OVER_RANKS || isnan(row->time_us);
    double time_us = uses_mean ? row->avg_us : row->time_us;
    return (struct estimate){.value = time_us,
                             .low = fmin(time_us, uses_mean ? row->avg_low_us : row->low_us),
                             .high = fmax(time_us, uses_mean ? row->avg_high_us : row->high_us)};
}
