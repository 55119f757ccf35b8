/* Order statistics of timings. */
#ifndef XCHG_BASE_STATISTICS_H
#define XCHG_BASE_STATISTICS_H

#include <stddef.h>

void sort_doubles(double *values, size_t count);

/* These require at least one value, in ascending order. */
double compute_median(const double *sorted, size_t count);

/* OSU's rule: value number floor(count * percent / 100), counting from 1, or else the smallest. */
double compute_percentile(const double *sorted, size_t count, int percent);

/* The median's distribution-free 95% interval. Below six values it is their range, whose
 * coverage is below 95%. */
struct interval {
    double low, high;
};
struct interval compute_median_interval(const double *sorted, size_t count);

#endif
