#include "tools/report/slowdown.h"

/* The probability of a false failure over all sizes, and the level of a test of a single size. */
constexpr double FAMILY_WISE_ALPHA = 0.05;
constexpr double SINGLE_TEST_ALPHA = 0.025;

constexpr size_t MAX_EXACT_PAIR_COUNT = 400;
constexpr size_t DEFAULT_LAUNCH_COUNT = 5;

static double compute_normal_tail(double z)
{
    return erfc(z / M_SQRT2) / 2;
}

/* Interpolates linearly between the logarithms of adjacent times. */
static double compute_log_quantile(const struct sample *sample, double fraction)
{
    double position = fraction * (double)(sample->count - 1);
    size_t index = (size_t)position;
    double lower = log(sample->times_us[index]);
    return lower + (position - (double)index) * (log(sample->times_us[index + 1]) - lower);
}

double estimate_spread(const struct sample *baseline, const struct sample *candidate)
{
    const struct sample *samples[] = {baseline, candidate};
    double weighted_variance = 0;
    double weight = 0;
    for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
        if (samples[i]->count < MIN_SPREAD_SAMPLE_COUNT)
            continue;
        /* The expected interquartile range of `count` standard normal values, within 10%. */
        double count = (double)samples[i]->count;
        double normal_range = 1.349 * (1 - 1.3 / count);
        double sigma =
            (compute_log_quantile(samples[i], 0.75) - compute_log_quantile(samples[i], 0.25)) /
            normal_range;
        weighted_variance += (count - 1) * sigma * sigma;
        weight += count - 1;
    }
    return weight > 0 ? sqrt(weighted_variance / weight) : NAN;
}

/* The U statistic: the pairs in which the candidate is faster, with ties counting half. */
static double count_faster_pairs(const struct sample *baseline, const struct sample *candidate)
{
    double pair_count = 0;
    size_t below_count = 0;
    size_t not_above_count = 0;
    for (size_t i = 0; i < baseline->count; i++) {
        double time_us = baseline->times_us[i];
        while (below_count < candidate->count && candidate->times_us[below_count] < time_us)
            below_count++;
        while (not_above_count < candidate->count &&
               candidate->times_us[not_above_count] <= time_us)
            not_above_count++;
        pair_count += (double)(below_count + not_above_count) / 2;
    }
    return pair_count;
}

/* P(U <= u) for samples of n and m values from one continuous distribution. */
static double compute_u_distribution(size_t n, size_t m, double u)
{
    if (n * m > MAX_EXACT_PAIR_COUNT) {
        double pair_count = (double)(n * m);
        double sigma = sqrt(pair_count * (double)(n + m + 1) / 12);
        return compute_normal_tail((pair_count / 2 - u - 0.5) / sigma);
    }
    /* The probabilities are the coefficients of the product over i of
     * (1 - q^(n+i)) / (1 - q^i), divided by the binomial coefficient (n + m choose m). */
    size_t limit = (size_t)ceil(u);
    double coefficients[MAX_EXACT_PAIR_COUNT + 1] = {1};
    double ordering_count = 1;
    for (size_t i = 1; i <= m; i++) {
        for (size_t k = limit; k >= n + i; k--)
            coefficients[k] -= coefficients[k - n - i];
        for (size_t k = i; k <= limit; k++)
            coefficients[k] += coefficients[k - i];
        ordering_count = ordering_count * (double)(n + i) / (double)i;
    }
    double sum = 0;
    for (size_t k = 0; k <= limit; k++)
        sum += coefficients[k];
    return sum / ordering_count;
}

double compute_rank_test_p_value(const struct sample *baseline, const struct sample *candidate)
{
    return compute_u_distribution(baseline->count, candidate->count,
                                  count_faster_pairs(baseline, candidate));
}

/* The one-sided p-value that the ratio of two medians exceeds its limit by `excess_ratio`. */
static double compute_excess_p_value(double excess_ratio, double spread, size_t n, size_t m)
{
    double standard_error = spread * sqrt(M_PI / 2 * (1 / (double)n + 1 / (double)m));
    return standard_error > 0 ? compute_normal_tail(log(excess_ratio) / standard_error) : 0;
}

/* True if two or more launches, and at least a third, are far above the baseline's upper quartile.
 */
static bool is_intermittently_slow(const struct sample *baseline, const struct sample *candidate,
                                   double limit_us)
{
    double threshold_us =
        fmax(limit_us, MAX_PASSING_RATIO * baseline->times_us[3 * baseline->count / 4]);
    size_t slow_count = MAX(2, (candidate->count + 2) / 3);
    return candidate->count >= slow_count &&
           candidate->times_us[candidate->count - slow_count] > threshold_us;
}

/* Classifies a median beyond the tolerance. */
static enum slowdown test_significance(const struct slowdown_test *test,
                                       const struct sample *baseline,
                                       const struct sample *candidate, double limit_us)
{
    double corrected_alpha = FAMILY_WISE_ALPHA / (double)test->test_count;
    double rank_p = compute_rank_test_p_value(baseline, candidate);
    bool is_large = candidate->median.value >= MAX_PASSING_RATIO * baseline->median.value;

    /* With too few launches for the rank test, the medians' confidence intervals replace it. */
    bool has_rank_test =
        compute_u_distribution(baseline->count, candidate->count, 0) <= SINGLE_TEST_ALPHA;
    bool is_disjoint = has_rank_test
                           ? candidate->times_us[0] > baseline->times_us[baseline->count - 1]
                           : is_interval_above(candidate->median, baseline->median);
    bool is_shifted = has_rank_test ? rank_p <= SINGLE_TEST_ALPHA : is_disjoint;

    double spread = estimate_spread(baseline, candidate);
    if (isnan(spread))
        return is_disjoint ? SLOWDOWN_SIGNIFICANT
               : is_large  ? SLOWDOWN_UNCERTAIN
                           : SLOWDOWN_WITHIN_NOISE;
    double excess_p = compute_excess_p_value(candidate->median.value / limit_us,
                                             fmax(spread, test->typical_spread), baseline->count,
                                             candidate->count);
    if ((is_shifted && fmin(rank_p, excess_p) <= corrected_alpha) ||
        (is_disjoint && (is_large || excess_p <= SINGLE_TEST_ALPHA)))
        return SLOWDOWN_SIGNIFICANT;
    if (is_large || is_disjoint || excess_p <= (is_shifted ? SINGLE_TEST_ALPHA : corrected_alpha))
        return SLOWDOWN_UNCERTAIN;
    return SLOWDOWN_WITHIN_NOISE;
}

enum slowdown classify_slowdown(const struct slowdown_test *test, const struct sample *baseline,
                                const struct sample *candidate)
{
    double limit_us = compute_time_limit_us(&test->tolerance, baseline->median.value);
    enum slowdown slowdown = candidate->median.value <= limit_us
                                 ? SLOWDOWN_WITHIN_TOLERANCE
                                 : test_significance(test, baseline, candidate, limit_us);
    if (slowdown <= SLOWDOWN_WITHIN_NOISE && is_intermittently_slow(baseline, candidate, limit_us))
        return SLOWDOWN_INTERMITTENT;
    return slowdown;
}

bool is_baseline_noisy(const struct slowdown_test *test, const struct sample *baseline)
{
    /* The margin is that of MAX_PASSING_RATIO over the default tolerance. A user who sets a wider
     * tolerance accepts proportionally more noise. */
    double limit_ratio =
        compute_time_limit_us(&test->tolerance, baseline->median.value) / baseline->median.value;
    double margin = fmax(MAX_PASSING_RATIO / 1.1, limit_ratio);
    return compute_excess_p_value(margin, estimate_spread(baseline, &(struct sample){}),
                                  baseline->count, DEFAULT_LAUNCH_COUNT) >
           FAMILY_WISE_ALPHA / (double)test->test_count;
}
