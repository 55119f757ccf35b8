#include "tests/support/unit.h"

#include "common/base/random.h"
#include "tools/report/acceptance.h"
#include "tools/report/slowdown.h"

#include <stdio.h>

constexpr int SIZES_PER_BENCHMARK = 21;
constexpr int SIZE_COUNT = 4 * SIZES_PER_BENCHMARK;
constexpr int BASELINE_LAUNCH_COUNT = 8;

struct scenario {
    double sigma; /* of the log-normal noise */
    int launch_count;
    int slow_size_count, slow_launch_count;
    double slowdown;
    int slow_baseline_launch_count; /* these are 20 times slower at every size */
};

static double draw_normal(uint64_t *state)
{
    double radius = sqrt(-2 * log(1 - random_unit(state)));
    return radius * cos(2 * M_PI * random_unit(state));
}

static struct timings simulate_run(const struct scenario *scenario, uint64_t *state)
{
    static const char *const benchmarks[] = {"a", "b", "c", "d"};
    struct timings set = {};
    int first_slow_size = (int)(random_next(state) % SIZE_COUNT);
    for (int size = 0; size < SIZE_COUNT; size++) {
        for (int launch = 0; launch < scenario->launch_count; launch++) {
            bool is_slow = (size + first_slow_size) % SIZE_COUNT < scenario->slow_size_count &&
                           launch < scenario->slow_launch_count;
            struct timing row = make_default_timing();
            row.benchmark = benchmarks[size / SIZES_PER_BENCHMARK];
            row.algorithm = "vendor";
            row.bytes = (size_t)1 << size % SIZES_PER_BENCHMARK;
            row.time_us = (is_slow ? scenario->slowdown : 1) * (10 + size) *
                          exp(scenario->sigma * draw_normal(state));
            APPEND(set, row);
        }
    }
    return set;
}

struct verdict_rates {
    double pass, inconclusive, fail;
};

static struct verdict_rates simulate_verdicts(const char *name, struct scenario scenario,
                                              int trial_count)
{
    struct scenario baseline_scenario = {.sigma = scenario.sigma,
                                         .launch_count = BASELINE_LAUNCH_COUNT,
                                         .slow_size_count = SIZE_COUNT,
                                         .slow_launch_count = scenario.slow_baseline_launch_count,
                                         .slowdown = 20};
    struct acceptance_criteria criteria = {.tolerance = {.percent = 10}};
    double rates[VERDICT_FAIL + 1] = {};
    uint64_t state = hash_string(name);
    for (int trial = 0; trial < trial_count; trial++) {
        struct timings baseline = simulate_run(&baseline_scenario, &state);
        struct timings candidate = simulate_run(&scenario, &state);
        struct acceptance acceptance;
        struct error error;
        assert_ok(compare_with_baseline(&baseline, &candidate, &criteria, &acceptance, &error),
                  error);
        rates[acceptance.verdict] += 100.0 / trial_count;
        acceptance_free(&acceptance);
        timings_free(&baseline);
        timings_free(&candidate);
    }
    printf("%-52s pass %5.1f%%, inconclusive %5.1f%%, fail %5.1f%% of %d\n", name,
           rates[VERDICT_PASS], rates[VERDICT_INCONCLUSIVE], rates[VERDICT_FAIL], trial_count);
    return (struct verdict_rates){.pass = rates[VERDICT_PASS],
                                  .inconclusive = rates[VERDICT_INCONCLUSIVE],
                                  .fail = rates[VERDICT_FAIL]};
}

static void test_healthy_machines_pass(void **)
{
    struct verdict_rates rates =
        simulate_verdicts("healthy", (struct scenario){.sigma = 0.05, .launch_count = 5}, 400);
    assert_true(rates.pass >= 90 && rates.fail < 5);
    rates = simulate_verdicts("healthy, 8 launches",
                              (struct scenario){.sigma = 0.05, .launch_count = 8}, 100);
    assert_true(rates.pass >= 90 && rates.fail < 5);
    rates = simulate_verdicts("healthy, 15% noise",
                              (struct scenario){.sigma = 0.15, .launch_count = 5}, 100);
    assert_true(rates.fail < 10);
}

static struct scenario make_slow_scenario(int size_count, double slowdown)
{
    return (struct scenario){.sigma = 0.05,
                             .launch_count = 5,
                             .slow_size_count = size_count,
                             .slow_launch_count = 5,
                             .slowdown = slowdown};
}

static void test_slow_machines_fail(void **)
{
    assert_true(simulate_verdicts("one size 40% slower", make_slow_scenario(1, 1.4), 400).fail >=
                95);
    assert_true(simulate_verdicts("one size 20% slower", make_slow_scenario(1, 1.2), 100).pass <
                25);
    assert_true(
        simulate_verdicts("all sizes 20% slower", make_slow_scenario(SIZE_COUNT, 1.2), 50).fail >=
        95);
}

static void test_outlier_launches_hide_no_slowdown(void **)
{
    struct scenario scenario = make_slow_scenario(1, 10);
    scenario.slow_baseline_launch_count = 1;
    assert_true(
        simulate_verdicts("one size 10x slower, one slow baseline launch", scenario, 50).fail >
        99.9);
    scenario = make_slow_scenario(1, 10);
    scenario.launch_count = 8;
    scenario.slow_launch_count = 7;
    assert_true(simulate_verdicts("one size 10x slower in 7 of 8 launches", scenario, 50).fail >
                99.9);
    scenario.slow_launch_count = 3;
    assert_true(simulate_verdicts("one size 10x slower in 3 of 8 launches", scenario, 50).pass ==
                0);
}

static struct sample make_sample(double *sorted, size_t count)
{
    double median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    return (struct sample){
        .times_us = sorted,
        .count = count,
        .median = {.value = median, .low = sorted[0], .high = sorted[count - 1]}};
}

/* The expected values count the orderings with at most U inversions: 1, 1 + 1 + 2, and so on. */
static void test_rank_test_is_exact(void **)
{
    struct sample baseline = make_sample((double[]){1, 2, 3, 4, 5, 6, 7, 8}, 8);
    struct sample disjoint = make_sample((double[]){9, 10, 11, 12, 13}, 5);
    struct sample overlapping = make_sample((double[]){6.5, 10, 11, 12, 13}, 5);
    struct sample faster = make_sample((double[]){0.1, 0.2, 0.3, 0.4, 0.5}, 5);
    assert_true(fabs(compute_rank_test_p_value(&baseline, &disjoint) - 1.0 / 1287) < 1e-12);
    assert_true(fabs(compute_rank_test_p_value(&baseline, &overlapping) - 4.0 / 1287) < 1e-12);
    assert_true(fabs(compute_rank_test_p_value(&baseline, &faster) - 1) < 1e-12);
}

static void test_no_noise_excuses_a_large_ratio(void **)
{
    struct slowdown_test test = {
        .tolerance = {.percent = 10}, .test_count = SIZE_COUNT, .typical_spread = NAN};
    uint64_t state = 1;
    for (int trial = 0; trial < 5000; trial++) {
        double times_us[2][30];
        struct sample samples[2];
        for (int side = 0; side < 2; side++) {
            size_t count = 1 + random_next(&state) % ARRAY_SIZE(times_us[side]);
            for (size_t i = 0; i < count; i++)
                times_us[side][i] = (i ? times_us[side][i - 1] : 1) * exp(random_unit(&state) / 4);
            samples[side] = make_sample(times_us[side], count);
        }
        double ratio = samples[1].median.value / samples[0].median.value;
        enum slowdown slowdown = classify_slowdown(&test, &samples[0], &samples[1]);
        assert_true(ratio < MAX_PASSING_RATIO || slowdown > SLOWDOWN_WITHIN_NOISE);
        assert_true(ratio > 1.1 || slowdown != SLOWDOWN_SIGNIFICANT);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_healthy_machines_pass),
        cmocka_unit_test(test_slow_machines_fail),
        cmocka_unit_test(test_outlier_launches_hide_no_slowdown),
        cmocka_unit_test(test_rank_test_is_exact),
        cmocka_unit_test(test_no_noise_excuses_a_large_ratio),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
