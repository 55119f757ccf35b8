/* Bine all-to-all (De Sensi et al., 2025): in each step, send the peer those blocks whose
 * destinations it reaches in the later steps. log2 P rounds of P / 2 blocks. */
#include "algorithms/patterns/bine.h"
#include "algorithms/patterns/mixed_radix.h"
#include "algorithms/patterns/parameters.h"

static void append_message(int rank_count, int step, int sender, int receiver,
                           struct message_writer writer)
{
    int *origins = bine_list_predecessors(rank_count, sender, step);
    int *destinations = bine_list_successors(rank_count, receiver, step + 1);
    for (int i = 0; i < 1 << step; i++)
        for (int k = 0; k < rank_count >> (step + 1); k++)
            writer_add_block(&writer, make_block(origins[i], destinations[k]));
    free(origins);
    free(destinations);
}

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    int rank = problem->rank;
    int rank_count = problem->rank_count;
    schedule->phase_count = bine_count_steps(rank_count);
    for (int step = 0; step < schedule->phase_count; step++) {
        int peer = bine_get_peer(rank_count, rank, step);
        begin_round(schedule);
        append_message(rank_count, step, rank, peer, make_send_writer(schedule, peer));
        append_message(rank_count, step, peer, rank, make_recv_writer(schedule, peer));
    }
}

const struct algorithm alltoall_bine = {
    .name = "bine",
    .summary = "butterfly exchange with closer peers than XOR gives",
    .limits = "a power of two ranks",
    .check_supported = check_power_of_two,
    .build_schedule = build_schedule,
};
