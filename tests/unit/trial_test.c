/* The decisions of `auto`, on synthetic times. */
#include "tests/support/unit.h"

#include "common/runtime/trial.h"

/* Returns the total time of the calls. */
static uint64_t run_calls(struct trial *trial, const uint64_t *times, int call_count)
{
    uint64_t total = 0;
    for (int call = 0; call < call_count; call++) {
        bool is_timed = trial_begin_call(trial);
        uint64_t time = times[trial->current];
        total += time;
        if (is_timed && trial_record_time(trial, time))
            trial_finish_round(trial);
    }
    return total;
}

static void test_fastest_of_eight_wins_within_200_calls(void **)
{
    for (int fastest = 0; fastest < MAX_CANDIDATES; fastest++) {
        uint64_t times[MAX_CANDIDATES] = {1100, 1200, 1300, 1100, 1200, 1300, 1400, 1500};
        struct trial trial = trial_create(MAX_CANDIDATES, -1, false);
        times[fastest] = 1000;
        run_calls(&trial, times, 200);
        assert_int_equal(trial.round, ROUND_NONE);
        assert_int_equal(trial.winner, fastest);
    }
}

static void test_first_candidate_wins_a_near_tie(void **)
{
    struct trial trial = trial_create(2, -1, false);
    run_calls(&trial, (uint64_t[]){1000, 990}, 100);
    assert_int_equal(trial.winner, 0);
}

static void test_preferred_candidate_wins_only_a_near_tie(void **)
{
    struct trial trial = trial_create(2, 1, false);
    run_calls(&trial, (uint64_t[]){1000, 1020}, 100);
    assert_int_equal(trial.winner, 1);
    run_calls(&trial, (uint64_t[]){1000, 1100}, 1000);
    assert_int_equal(trial.winner, 0);
}

static void test_later_trial_follows_a_change(void **)
{
    struct trial trial = trial_create(2, -1, false);
    run_calls(&trial, (uint64_t[]){1000, 3000}, 100);
    assert_int_equal(trial.winner, 0);
    run_calls(&trial, (uint64_t[]){4000, 3000}, 1000);
    assert_int_equal(trial.winner, 1);
}

static void test_trials_of_slow_candidates_cost_little(void **)
{
    struct trial trial = trial_create(3, -1, false);
    const uint64_t times[] = {20000, 1000, 50000};
    run_calls(&trial, times, 100);
    assert_in_range(run_calls(&trial, times, 200000), 200000 * 1000, 200000 * 1010);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_fastest_of_eight_wins_within_200_calls),
        cmocka_unit_test(test_first_candidate_wins_a_near_tie),
        cmocka_unit_test(test_preferred_candidate_wins_only_a_near_tie),
        cmocka_unit_test(test_later_trial_follows_a_change),
        cmocka_unit_test(test_trials_of_slow_candidates_cost_little),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
