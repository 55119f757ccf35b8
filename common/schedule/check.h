/* Verifies an algorithm without running it: every block arrives exactly once, and every receive has
 * a matching send. The checker reads one rank's schedule at a time, and stores none. */
#ifndef XCHG_SCHEDULE_CHECK_H
#define XCHG_SCHEDULE_CHECK_H

#include "common/schedule/problem.h"
#include "common/schedule/schedule.h"

/* An all-to-all check takes rank_count^2 bits, and time proportional to the blocks sent. */
constexpr int MAX_CHECKED_RANKS = 16384;

struct checker;

struct checker *checker_create(int rank_count);

/* Call checker_add once for each rank, then checker_verify_messages. */
[[nodiscard]] bool checker_add(struct checker *checker, const struct problem *problem,
                               const struct schedule *schedule, struct error *error);
[[nodiscard]] bool checker_verify_messages(const struct checker *checker, struct error *error);

void checker_free(struct checker *checker);

#endif
