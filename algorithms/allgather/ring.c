/* Ring: in each round, forward the last received block to rank + 1.
 * P - 1 rounds of one block, and nothing is packed. */
#include "algorithms/algorithm.h"

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    int rank = problem->rank;
    int rank_count = problem->rank_count;
    for (int i = 0; i < rank_count - 1; i++) {
        begin_round(schedule);
        send_block(schedule, wrap_index(rank + 1, rank_count),
                   make_gather_block(wrap_index(rank - i, rank_count)));
        recv_block(schedule, wrap_index(rank - 1, rank_count),
                   make_gather_block(wrap_index(rank - i - 1, rank_count)));
    }
}

const struct algorithm allgather_ring = {
    .name = "ring",
    .summary = "each block is forwarded once around a ring of the ranks",
    .build_schedule = build_schedule,
};
