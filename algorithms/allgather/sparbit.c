/* Sparbit (Loch and Koslovski, 2021): for d = ..., 4, 2, 1, send to rank + d the blocks of the
 * ranks 0, 2d, 4d, ... below this one. ceil(log2 P) rounds for any P; the largest message has the
 * shortest distance. Each round is one packed message here, where Open MPI sends one per block. */
#include "algorithms/algorithm.h"

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    int rank = problem->rank;
    int rank_count = problem->rank_count;
    int distance = 1;
    while (distance < rank_count - distance)
        distance *= 2;
    for (; distance > 0 && rank_count > 1; distance /= 2) {
        int destination = wrap_index(rank + distance, rank_count);
        int source = wrap_index(rank - distance, rank_count);
        int last_offset = (rank_count - 1 - distance) / distance / 2 * 2 * distance;
        begin_round(schedule);
        /* Descending offsets give ascending origins, which pack as one strided copy. */
        for (int offset = last_offset; offset >= 0; offset -= 2 * distance) {
            send_block(schedule, destination,
                       make_gather_block(wrap_index(rank - offset, rank_count)));
            recv_block(schedule, source,
                       make_gather_block(wrap_index(source - offset, rank_count)));
        }
    }
}

const struct algorithm allgather_sparbit = {
    .name = "sparbit",
    .summary = "the distance halves and the data doubles in each round",
    .build_schedule = build_schedule,
};
