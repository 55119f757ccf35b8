#include "common/base/statistics.h"

#include <math.h>
#include <stdlib.h>

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_doubles(double *values, size_t count)
{
    if (count > 1)
        qsort(values, count, sizeof *values, compare_doubles);
}

double compute_median(const double *sorted, size_t count)
{
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

double compute_percentile(const double *sorted, size_t count, int percent)
{
    size_t number = count * (size_t)percent / 100;
    return sorted[number > 0 ? number - 1 : 0];
}

/* The binomial probability mass function for a success probability of 1/2. */
static double compute_binomial_pmf(size_t success_count, size_t trial_count)
{
    double n = (double)trial_count;
    double k = (double)success_count;
    return exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * log(2));
}

struct interval compute_median_interval(const double *sorted, size_t count)
{
    /* Each value is below the true median with probability 1/2, so drop values from both ends
     * while the probability that the median is outside one bound is at most 2.5%. */
    size_t dropped_count = 0;
    double tail_probability = compute_binomial_pmf(0, count) + compute_binomial_pmf(1, count);
    while (tail_probability <= 0.025) {
        dropped_count++;
        tail_probability += compute_binomial_pmf(dropped_count + 1, count);
    }
    return (struct interval){.low = sorted[dropped_count],
                             .high = sorted[count - 1 - dropped_count]};
}
