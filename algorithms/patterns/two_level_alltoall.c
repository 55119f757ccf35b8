/* The first `leader_count` ranks of each node are leaders; the group of leader l is the local ranks
 * l, l + leader_count, ... Leaders with the same index form a lane across the nodes. A block
 * crosses the network in the lane of its destination (of its origin with OUTER_FIRST), and the
 * intra-node exchange moves it into (out of) that lane. On a node with fewer leaders than lanes, a
 * leader serves several lanes. */
#include "algorithms/patterns/two_level_alltoall.h"

#include "algorithms/patterns/mixed_radix.h"

struct context {
    const struct node_map *node_map;
    const struct two_level_config *config;
    int node, lane;
    bool outer_first;
    int min_distance, max_distance; /* node distances of the stage; the own node has node_count */
};

static int count_leaders(const struct context *context, int node)
{
    return MIN(context->config->leader_count, get_node_size(context->node_map, node));
}

/* Appends the blocks from the group of leader `from` to the group of leader `to`. */
static void append_leader_group_blocks(const struct context *context, int from_node, int from,
                                       int to_node, int to, const struct message_writer *writer)
{
    const struct node_map *node_map = context->node_map;
    int from_step = count_leaders(context, from_node);
    int to_step = count_leaders(context, to_node);
    for (int origin = from; origin < get_node_size(node_map, from_node); origin += from_step) {
        for (int target = to; target < get_node_size(node_map, to_node); target += to_step) {
            if (context->config->staggered && from_node != to_node && context->lane >= 0)
                writer_end_message(writer);
            writer_add_block(writer, make_block(get_node_member(node_map, from_node, origin),
                                                get_node_member(node_map, to_node, target)));
        }
    }
}

static int get_leader_rank(const void *data, int leader)
{
    const struct context *context = data;
    return get_node_member(context->node_map, context->node, leader);
}

static void append_intra_node_blocks(const void *data, int from, int to,
                                     const struct message_writer *writer)
{
    const struct context *context = data;
    int node = context->node;
    int node_count = context->node_map->node_count;
    int step = count_leaders(context, node);
    for (int distance = context->min_distance; distance <= context->max_distance; distance++) {
        if (context->outer_first) {
            int remote_node = wrap_index(node - distance, node_count);
            for (int lane = from; lane < count_leaders(context, remote_node); lane += step)
                append_leader_group_blocks(context, remote_node, lane, node, to, writer);
        } else {
            int remote_node = wrap_index(node + distance, node_count);
            for (int lane = to; lane < count_leaders(context, remote_node); lane += step)
                append_leader_group_blocks(context, node, from, remote_node, lane, writer);
        }
    }
}

static int get_lane_rank(const void *data, int node)
{
    const struct context *context = data;
    return get_node_member(context->node_map, node, context->lane % count_leaders(context, node));
}

static void append_inter_node_blocks(const void *data, int from, int to,
                                     const struct message_writer *writer)
{
    const struct context *context = data;
    bool outer_first = context->outer_first;
    int distance = wrap_index(to - from, context->node_map->node_count);
    if (distance < context->min_distance || distance > context->max_distance ||
        context->lane >= count_leaders(context, outer_first ? from : to))
        return;
    for (int leader = 0; leader < count_leaders(context, outer_first ? to : from); leader++)
        append_leader_group_blocks(context, from, outer_first ? context->lane : leader, to,
                                   outer_first ? leader : context->lane, writer);
}

static void build_intra_node_exchange(struct schedule *schedule, struct context context, int leader)
{
    const struct two_level_config *config = context.config;
    /* Smaller nodes need fewer rounds, but later rounds must have the same numbers on all nodes. */
    int last = schedule->round +
               count_bruck_rounds(MIN(config->leader_count, context.node_map->max_ranks_per_node),
                                  config->inner_radix, INT_MAX);
    struct alltoall_group group = {.size = count_leaders(&context, context.node),
                                   .member = leader,
                                   .get_member_rank = get_leader_rank,
                                   .append_blocks = append_intra_node_blocks,
                                   .context = &context};
    context.lane = -1;
    if (leader < group.size)
        build_bruck_exchange(schedule, &group, config->inner_radix, INT_MAX);
    set_round(schedule, last);
}

static void build_inter_node_exchange(struct schedule *schedule, struct context context, int leader)
{
    const struct two_level_config *config = context.config;
    struct alltoall_group group = {.size = context.node_map->node_count,
                                   .member = context.node,
                                   .get_member_rank = get_lane_rank,
                                   .append_blocks = append_inter_node_blocks,
                                   .context = &context};
    int start = schedule->round;
    int step = count_leaders(&context, context.node);
    int lane_count =
        leader < step ? MIN(config->leader_count, context.node_map->max_ranks_per_node) : 0;
    for (context.lane = leader; context.lane < lane_count; context.lane += step) {
        set_round(schedule, start);
        build_bruck_exchange(schedule, &group, config->outer_radix, config->outer_batch);
    }
    set_round(schedule,
              start + count_bruck_rounds(group.size, config->outer_radix, config->outer_batch));
}

/* Appends all blocks from `member` (`is_origin`) or to it, except its block for itself. */
static void append_member_blocks(const struct problem *problem, int member, bool is_origin,
                                 struct message_writer writer)
{
    for (int other = 0; other < problem->rank_count; other++)
        if (other != member)
            writer_add_block(&writer,
                             is_origin ? make_block(member, other) : make_block(other, member));
}

static void build_leader_gather_scatter(const struct problem *problem, struct schedule *schedule,
                                        const struct context *context, bool is_gathering)
{
    const struct node_map *node_map = problem->node_map;
    int local_rank = node_map->local_rank_by_rank[problem->rank];
    int step = count_leaders(context, context->node);
    begin_round(schedule);
    if (local_rank >= step) {
        int leader = get_node_member(node_map, context->node, local_rank % step);
        append_member_blocks(
            problem, problem->rank, is_gathering,
            (is_gathering ? make_send_writer : make_recv_writer)(schedule, leader));
        return;
    }
    for (local_rank += step; local_rank < get_node_size(node_map, context->node);
         local_rank += step) {
        int member = get_node_member(node_map, context->node, local_rank);
        append_member_blocks(
            problem, member, is_gathering,
            (is_gathering ? make_recv_writer : make_send_writer)(schedule, member));
    }
}

static struct context make_stage_context(struct context context, int stage, int stage_count)
{
    enum first_level first = context.config->first;
    context.min_distance = (int)((int64_t)stage * context.node_map->node_count / stage_count) + 1;
    context.max_distance = (int)((int64_t)(stage + 1) * context.node_map->node_count / stage_count);
    context.outer_first = first == OUTER_FIRST || (first == BOTH_FIRST && stage == 0);
    return context;
}

void build_two_level_alltoall(const struct problem *problem, struct schedule *schedule,
                              const struct two_level_config *config)
{
    const struct node_map *node_map = problem->node_map;
    struct context context = {
        .node_map = node_map, .config = config, .node = node_map->node_by_rank[problem->rank]};
    int local_rank = node_map->local_rank_by_rank[problem->rank];
    bool is_both_first = config->first == BOTH_FIRST;
    int stage_count =
        MIN(config->stage_count, node_map->node_count - is_both_first) + is_both_first;
    bool has_non_leaders = config->leader_count < node_map->max_ranks_per_node;
    if (stage_count > 1)
        schedule->window = PIPELINED;

    if (has_non_leaders)
        build_leader_gather_scatter(problem, schedule, &context, true);
    for (int stage = 0; stage < stage_count; stage++) {
        struct context stage_context = make_stage_context(context, stage, stage_count);
        if (!stage_context.outer_first)
            build_intra_node_exchange(schedule, stage_context, local_rank);
        build_inter_node_exchange(schedule, stage_context, local_rank);
        if (config->first == OUTER_FIRST)
            build_intra_node_exchange(schedule, stage_context, local_rank);
    }
    if (is_both_first)
        build_intra_node_exchange(schedule, make_stage_context(context, 0, stage_count),
                                  local_rank);
    if (has_non_leaders)
        build_leader_gather_scatter(problem, schedule, &context, false);
}
