#include "common/schedule/buffer_blocks.h"

static struct block *list_personalized_blocks(const struct problem *problem, bool is_send)
{
    const struct neighborhood *neighborhood = &problem->neighborhood;
    const struct neighbors *peers = is_send ? &neighborhood->destinations : &neighborhood->sources;
    bool has_edges = is_neighborhood(problem->collective);
    int count = has_edges ? peers->count : problem->rank_count;
    int index_mask = has_edges && !is_send && neighborhood->is_cartesian;
    struct block *blocks = allocate_array((size_t)count, sizeof *blocks);
    int *edge_counts = allocate_array((size_t)problem->rank_count, sizeof *edge_counts);
    for (int i = 0; i < count; i++) {
        int index = i ^ index_mask;
        int peer = has_edges ? peers->ranks[index] : index;
        int origin = is_send ? problem->rank : peer;
        int destination = is_send ? peer : problem->rank;
        blocks[index] = peer < 0 ? (struct block){.origin = -1}
                                 : make_edge_block(origin, destination, edge_counts[peer]++,
                                                   problem->rank_count);
    }
    free(edge_counts);
    return blocks;
}

struct block *list_send_blocks(const struct problem *problem)
{
    if (!is_gather(problem->collective))
        return list_personalized_blocks(problem, true);
    struct block *blocks = allocate_array(1, sizeof *blocks);
    blocks[0] = make_gather_block(problem->rank);
    return blocks;
}

struct block *list_recv_blocks(const struct problem *problem)
{
    if (!is_gather(problem->collective))
        return list_personalized_blocks(problem, false);
    int count = get_recv_block_count(problem);
    struct block *blocks = allocate_array((size_t)count, sizeof *blocks);
    for (int index = 0; index < count; index++)
        blocks[index] = make_gather_block(get_recv_block_origin(problem, index));
    return blocks;
}
