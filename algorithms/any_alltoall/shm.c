/* All-to-all through shared memory: one round of P - 1 messages. With groups of G ranks, it takes
 * G - 1 messages inside each group and then P / G - 1 between groups, and moves blocks twice. */
#include "algorithms/patterns/mixed_radix.h"
#include "algorithms/patterns/two_level_alltoall.h"

static void build_two_phases(struct problem problem, int group_size, struct schedule *schedule)
{
    struct node_map groups = node_map_from_blocks(problem.rank_count, group_size);
    struct two_level_config config = {.inner_radix = INT_MAX,
                                      .outer_radix = INT_MAX,
                                      .outer_batch = INT_MAX,
                                      .leader_count = group_size,
                                      .stage_count = 1,
                                      .first = INNER_FIRST};
    problem.node_map = &groups;
    build_two_level_alltoall(&problem, schedule, &config);
    node_map_free(&groups);
}

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    struct alltoall_group world = make_world_group(problem);
    int group_size = get_int_parameter(problem, "group");
    if (group_size)
        build_two_phases(*problem, group_size, schedule);
    else
        build_bruck_exchange(schedule, &world, problem->rank_count, INT_MAX);
}

const struct algorithm any_alltoall_shm = {
    .name = "shm",
    .summary = "direct copies through shared memory",
    .limits = SINGLE_NODE_LIMIT,
    .parameters = {{GROUP_PARAMETER}},
    .shared_memory = true,
    .check_supported = check_single_node,
    .build_schedule = build_schedule,
};
