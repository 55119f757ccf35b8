#include "tools/model/cost/sample.h"

/* The work to build one message, in units of one block. */
constexpr int MESSAGE_BUILD_WORK = 8;

/* Two possible leaders, and one rank for the rest. */
constexpr int MIN_SAMPLE_SIZE = 3;

static int find_largest_node(const struct node_map *node_map)
{
    int node = 0;
    while (get_node_size(node_map, node) < node_map->max_ranks_per_node)
        node++;
    return node;
}

struct schedule_size estimate_schedule_size(struct planner *planner, struct schedule *schedule)
{
    const struct problem *problem = &planner->problem;
    const struct node_map *node_map = problem->node_map;
    schedule->counts_only = true;
    planner_build(planner, get_node_member(node_map, find_largest_node(node_map), 0), schedule);

    struct schedule_size size = {.message_count = (double)MAX(schedule->sends.messages.count, 1)};
    bool *is_destination = allocate_array((size_t)node_map->node_count, sizeof *is_destination);
    for (size_t i = 0; i < schedule->sends.messages.count; i++) {
        const struct message *message = &schedule->sends.messages.items[i];
        int node = node_map->node_by_rank[message->peer];
        size.block_count += (double)message->count;
        size.destination_node_count += !is_destination[node];
        is_destination[node] = true;
    }
    free(is_destination);
    double edge_count =
        problem->graph ? (double)problem->graph->out.offsets[problem->rank_count] : 0;
    size.block_count = MAX(size.block_count, edge_count / problem->rank_count);
    /* A corner of a mesh sends few messages, but receives as many as any rank. */
    double max_message_count = MAX(size.message_count, (double)schedule->recvs.messages.count);
    size.build_work = size.block_count + MESSAGE_BUILD_WORK * max_message_count;
    return size;
}

/* Splits the node into groups of 1, 1, 2, 4, ... up to `max_weight` ranks, and samples the first
 * rank of each. Once `max_count` groups are reached, the last takes the remaining ranks. */
static struct rank_sample sample_largest_node(const struct node_map *node_map, int max_weight,
                                              double max_count)
{
    struct rank_sample sample = {};
    int node = find_largest_node(node_map);
    int node_size = node_map->max_ranks_per_node;
    for (int local_rank = 0, weight = 1; local_rank < node_size; local_rank += weight) {
        weight = MIN(MIN(MAX(local_rank, 1), max_weight), node_size - local_rank);
        if (max_weight >= node_size / 2 &&
            (double)sample.count + 1 >= MAX(max_count, MIN_SAMPLE_SIZE))
            weight = node_size - local_rank;
        APPEND(sample, (struct sampled_rank){.rank = get_node_member(node_map, node, local_rank),
                                             .weight = weight});
    }
    return sample;
}

struct rank_sample sample_ranks(const struct node_map *node_map, double max_count)
{
    if (node_map->rank_count <= max_count) {
        struct rank_sample sample = {};
        for (int rank = 0; rank < node_map->rank_count; rank++)
            APPEND(sample, (struct sampled_rank){.rank = rank, .weight = 1});
        return sample;
    }
    int node_size = node_map->max_ranks_per_node;
    int max_weight = 1;
    while (max_weight < node_size && node_size > max_count * max_weight)
        max_weight *= 2;
    return sample_largest_node(node_map, max_weight, max_count);
}
