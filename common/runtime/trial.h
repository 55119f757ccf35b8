/* Decides among candidates by timing calls. All ranks make the same decisions: the order of calls
 * is fixed, and they reduce `times` at the end of each round.
 *
 * A short first round eliminates the clearly slower candidates, and a longer second round ranks the
 * rest. Trials repeat at growing intervals. */
#ifndef XCHG_RUNTIME_TRIAL_H
#define XCHG_RUNTIME_TRIAL_H

#include "common/selection/candidates.h"

constexpr int FINAL_ROUND_CALLS = 12;

enum trial_round { ROUND_SCREENING, ROUND_FINAL, ROUND_NONE };

struct trial {
    int candidate_count;
    int preferred;        /* the candidate that wins near ties, or -1 */
    bool has_exact_clock; /* then one call per candidate is enough */
    enum trial_round round;
    int current; /* the candidate being timed; between trials, the winner */
    int winner;  /* of the last complete trial */
    int sample_count;
    uint64_t samples[FINAL_ROUND_CALLS];
    uint64_t times[MAX_CANDIDATES]; /* nanoseconds per call */
    bool is_eliminated[MAX_CANDIDATES];
    uint64_t interval, calls_until_trial;
};

struct trial trial_create(int candidate_count, int preferred, bool has_exact_clock);

/* Call it at the start of every call. Returns whether that call is to be timed. */
bool trial_begin_call(struct trial *trial);

/* Returns whether the round is over: then reduce `times` to their maxima over the ranks, and call
 * trial_finish_round. */
bool trial_record_time(struct trial *trial, uint64_t nanoseconds);
void trial_finish_round(struct trial *trial);

#endif
