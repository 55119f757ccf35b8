/* The ranks with the same local rank form a lane across the nodes. On a node with fewer ranks than
 * there are lanes, a rank serves several lanes. */
#include "algorithms/patterns/two_level_allgather.h"

#include "algorithms/patterns/bruck_allgather.h"

struct lane_context {
    const struct node_map *node_map;
    int node, lane;
};

static int find_lane_origin(const struct node_map *node_map, int node, int lane)
{
    return lane < get_node_size(node_map, node) ? get_node_member(node_map, node, lane) : -1;
}

static int get_outer_rank(const void *data, int node)
{
    const struct lane_context *context = data;
    const struct node_map *node_map = context->node_map;
    return get_node_member(node_map, node, context->lane % get_node_size(node_map, node));
}

static int get_outer_origin(const void *data, int node, int)
{
    const struct lane_context *context = data;
    return find_lane_origin(context->node_map, node, context->lane);
}

static int get_inner_rank(const void *data, int local_rank)
{
    const struct lane_context *context = data;
    return get_node_member(context->node_map, context->node, local_rank);
}

static int get_inner_origin(const void *data, int local_rank, int index)
{
    const struct lane_context *context = data;
    const struct node_map *node_map = context->node_map;
    int lane = local_rank + index / node_map->node_count * get_node_size(node_map, context->node);
    return find_lane_origin(node_map, index % node_map->node_count, lane);
}

void build_two_level_allgather(const struct node_map *node_map, int rank, struct schedule *schedule,
                               const struct two_level_allgather_config *config)
{
    struct lane_context context = {.node_map = node_map, .node = node_map->node_by_rank[rank]};
    int local_rank = node_map->local_rank_by_rank[rank];
    int node_size = get_node_size(node_map, context.node);
    int lane_count = node_map->max_ranks_per_node;

    struct allgather_group lane = {.size = node_map->node_count,
                                   .member = context.node,
                                   .blocks_per_member = 1,
                                   .split_at_gaps = config->split_at_gaps,
                                   .get_member_rank = get_outer_rank,
                                   .get_block_origin = get_outer_origin,
                                   .context = &context};
    for (context.lane = local_rank; context.lane < lane_count; context.lane += node_size) {
        set_round(schedule, -1);
        build_bruck_allgather(schedule, &lane, config->outer_radix);
    }
    int lanes_per_rank = (lane_count - 1) / node_size + 1;
    struct allgather_group node = {.size = node_size,
                                   .member = local_rank,
                                   .blocks_per_member = node_map->node_count * lanes_per_rank,
                                   .split_at_gaps = config->split_at_gaps,
                                   .get_member_rank = get_inner_rank,
                                   .get_block_origin = get_inner_origin,
                                   .context = &context};
    build_bruck_allgather(schedule, &node, config->inner_radix);
}
