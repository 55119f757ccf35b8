/* Allgather through shared memory: one round of P - 1 messages. With groups of G ranks, it takes
 * P / G - 1 messages between groups and then G - 1 inside each, and a block enters a group once. */
#include "algorithms/patterns/parameters.h"
#include "algorithms/patterns/two_level_allgather.h"

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    int group_size = get_int_parameter(problem, "group");
    struct node_map groups =
        node_map_from_blocks(problem->rank_count, group_size ? group_size : problem->rank_count);
    struct two_level_allgather_config config = {.inner_radix = INT_MAX, .outer_radix = INT_MAX};
    build_two_level_allgather(&groups, problem->rank, schedule, &config);
    node_map_free(&groups);
}

const struct algorithm allgather_shm = {
    .name = "shm",
    .summary = "direct copies through shared memory",
    .limits = SINGLE_NODE_LIMIT,
    .parameters = {{GROUP_PARAMETER}},
    .shared_memory = true,
    .check_supported = check_single_node,
    .build_schedule = build_schedule,
};
