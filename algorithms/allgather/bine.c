/* Bine allgather (De Sensi et al., 2025): swap all held blocks with the peer of each step, from the
 * farthest peer to the nearest. log2 P rounds, and P - 1 blocks in total. */
#include "algorithms/patterns/bine.h"
#include "algorithms/patterns/parameters.h"

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    int rank_count = problem->rank_count;
    for (int step = bine_count_steps(rank_count) - 1; step >= 0; step--) {
        int peer = bine_get_peer(rank_count, problem->rank, step);
        int *own_origins = bine_list_successors(rank_count, problem->rank, step + 1);
        int *peer_origins = bine_list_successors(rank_count, peer, step + 1);
        begin_round(schedule);
        for (int i = 0; i < rank_count >> (step + 1); i++) {
            send_block(schedule, peer, make_gather_block(own_origins[i]));
            recv_block(schedule, peer, make_gather_block(peer_origins[i]));
        }
        free(own_origins);
        free(peer_origins);
    }
}

const struct algorithm allgather_bine = {
    .name = "bine",
    .summary = "butterfly allgather with closer peers than XOR gives",
    .limits = "a power of two ranks",
    .check_supported = check_power_of_two,
    .build_schedule = build_schedule,
};
