/* The allowed slowdown: the larger of a percentage of the baseline and an absolute time. */
#ifndef XCHG_TOOLS_REPORT_TOLERANCE_H
#define XCHG_TOOLS_REPORT_TOLERANCE_H

#include "common/base/options.h"

struct tolerance {
    bool is_given;
    double percent, us;
};

/* Parses "10%", "5us" or "20%,10us". Repeated options combine. */
option_setter set_tolerance;

struct tolerance resolve_default_tolerance(struct tolerance tolerance);
double compute_time_limit_us(const struct tolerance *tolerance, double baseline_us);
struct short_string format_tolerance(const struct tolerance *tolerance);

#endif
