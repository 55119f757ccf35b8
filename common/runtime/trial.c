#include "common/runtime/trial.h"

#include <string.h>

constexpr int SCREENING_ROUND_CALLS = 3;
constexpr uint64_t ELIMINATION_PERCENT = 160;

/* A later candidate must be faster by this much, since the list starts with the best guess, and so
 * must any candidate than the preferred one. */
constexpr uint64_t MIN_GAIN_PERCENT = 104;

/* In calls. The interval is also long enough for trials to take about 1% of the time. */
constexpr uint64_t MIN_INTERVAL = 512;
constexpr uint64_t MAX_INTERVAL = 1 << 16;
constexpr uint64_t INTERVAL_PER_TRIAL_COST = 100;

struct trial trial_create(int candidate_count, int preferred, bool has_exact_clock)
{
    return (struct trial){.candidate_count = candidate_count,
                          .preferred = preferred,
                          .has_exact_clock = has_exact_clock,
                          .round = candidate_count > 1 ? ROUND_SCREENING : ROUND_NONE,
                          .calls_until_trial = UINT64_MAX};
}

bool trial_begin_call(struct trial *trial)
{
    if (trial->round == ROUND_NONE && trial->calls_until_trial-- == 0) {
        memset(trial->is_eliminated, 0, sizeof trial->is_eliminated);
        trial->round = ROUND_SCREENING;
        trial->current = 0;
    }
    return trial->round != ROUND_NONE;
}

static int find_remaining_candidate(const struct trial *trial, int first)
{
    while (first < trial->candidate_count && trial->is_eliminated[first])
        first++;
    return first;
}

bool trial_record_time(struct trial *trial, uint64_t nanoseconds)
{
    int index = trial->sample_count++;
    for (; index > 0 && trial->samples[index - 1] > nanoseconds; index--)
        trial->samples[index] = trial->samples[index - 1];
    trial->samples[index] = nanoseconds;

    bool is_final = trial->round == ROUND_FINAL;
    int call_count = is_final ? FINAL_ROUND_CALLS : SCREENING_ROUND_CALLS;
    if (trial->sample_count < call_count && !trial->has_exact_clock)
        return false;
    /* The first calls are cold, so screening takes the minimum. The final round takes the lower
     * quartile, because the shared-memory transport may be trying its slower methods. */
    trial->times[trial->current] = MAX(trial->samples[is_final ? FINAL_ROUND_CALLS / 4 - 1 : 0], 1);
    trial->sample_count = 0;
    trial->current = find_remaining_candidate(trial, trial->current + 1);
    return trial->current == trial->candidate_count;
}

static int find_winner(const struct trial *trial)
{
    int winner = find_remaining_candidate(trial, 0);
    uint64_t margin_percent = trial->has_exact_clock ? 100 : MIN_GAIN_PERCENT;
    for (int i = winner + 1; i < trial->candidate_count; i++)
        if (!trial->is_eliminated[i] &&
            trial->times[i] * margin_percent < trial->times[winner] * 100)
            winner = i;
    int preferred = trial->preferred;
    bool is_near_tie = preferred >= 0 && !trial->is_eliminated[preferred] &&
                       trial->times[preferred] * 100 <= trial->times[winner] * margin_percent;
    return is_near_tie ? preferred : winner;
}

static void end_trial(struct trial *trial, int winner)
{
    uint64_t excess = 0;
    for (int i = 0; i < trial->candidate_count; i++)
        excess += trial->times[i] - MIN(trial->times[i], trial->times[winner]);
    uint64_t cost_in_calls = SCREENING_ROUND_CALLS * excess / trial->times[winner];
    trial->interval = MAX(MIN(4 * trial->interval, MAX_INTERVAL),
                          MAX(MIN_INTERVAL, INTERVAL_PER_TRIAL_COST * cost_in_calls));
    trial->calls_until_trial = trial->interval;
    trial->round = ROUND_NONE;
    trial->current = trial->winner = winner;
}

void trial_finish_round(struct trial *trial)
{
    int winner = find_winner(trial);
    int remaining_count = 0;
    for (int i = 0; i < trial->candidate_count; i++) {
        trial->is_eliminated[i] |=
            trial->times[i] * 100 > trial->times[winner] * ELIMINATION_PERCENT;
        remaining_count += !trial->is_eliminated[i];
    }
    if (trial->round == ROUND_FINAL || remaining_count == 1 || trial->has_exact_clock) {
        end_trial(trial, winner);
        return;
    }
    trial->round = ROUND_FINAL;
    trial->current = find_remaining_candidate(trial, 0);
}
