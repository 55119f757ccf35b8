/* Pairwise exchange: in round i, send to rank + i and receive from rank - i.
 * P - 1 rounds of one block; with variable counts, empty blocks are not sent. */
#include "algorithms/patterns/mixed_radix.h"

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    struct alltoall_group group = make_world_group(problem);
    build_bruck_exchange(schedule, &group, problem->rank_count, 1);
}

const struct algorithm any_alltoall_pairwise = {
    .name = "pairwise",
    .summary = "one send and one receive per round",
    .build_schedule = build_schedule,
};
