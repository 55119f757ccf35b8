#include "algorithms/patterns/neighbors.h"

#include "common/schedule/buffer_blocks.h"

/* Self edges, and the repeated edges of a gather, are local copies that the binder adds. */
static void add_edge_messages(const struct problem *problem, struct schedule *schedule,
                              bool is_send)
{
    const struct neighborhood *neighborhood = &problem->neighborhood;
    const struct neighbors *peers = is_send ? &neighborhood->destinations : &neighborhood->sources;
    bool gathers = is_gather(problem->collective);
    struct block *blocks = is_send ? list_send_blocks(problem) : list_recv_blocks(problem);
    bool *is_skipped = allocate_array((size_t)problem->rank_count, sizeof *is_skipped);
    is_skipped[problem->rank] = true;
    /* Receives are posted in the order of the matching sends. */
    int index_mask = !is_send && neighborhood->is_cartesian;
    for (int i = 0; i < peers->count; i++) {
        int index = i ^ index_mask;
        int peer = peers->ranks[index];
        if (peer < 0 || is_skipped[peer])
            continue;
        is_skipped[peer] = gathers;
        end_messages(schedule);
        (is_send ? send_block : recv_block)(schedule, peer, blocks[is_send && gathers ? 0 : index]);
    }
    free(is_skipped);
    free(blocks);
}

void build_neighbor_exchange(const struct problem *problem, struct schedule *schedule)
{
    begin_round(schedule);
    add_edge_messages(problem, schedule, false);
    add_edge_messages(problem, schedule, true);
}
