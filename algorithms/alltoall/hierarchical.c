/* Fan's two-level exchange: an intra-node Bruck exchange groups the blocks by the local rank of
 * their destination, then an inter-node Bruck exchange delivers them. `first=outer` is the
 * node-aware order, and fewer `leaders` than ranks give the multi-leader form. With N nodes of Q
 * ranks and the largest radices: Q - 1 messages of N blocks, and N - 1 messages of Q blocks. */
#include "algorithms/patterns/parameters.h"
#include "algorithms/patterns/two_level_alltoall.h"

static void get_default_leader_count(const struct problem *problem, struct string_list *values)
{
    string_list_add(values, "%d", problem->node_map->max_ranks_per_node);
}

static void sweep_leaders(const struct problem *problem, struct string_list *values)
{
    append_powers_of_two(1, problem->node_map->max_ranks_per_node, values);
}

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    struct two_level_config config = {
        .inner_radix = get_int_parameter(problem, "inner"),
        .outer_radix = get_int_parameter(problem, "outer"),
        .outer_batch = INT_MAX,
        .first = (enum first_level)get_int_parameter(problem, "first"),
        .leader_count = get_int_parameter(problem, "leaders"),
        .stage_count = get_int_parameter(problem, "stages"),
    };
    build_two_level_alltoall(problem, schedule, &config);
}

const struct algorithm alltoall_hierarchical = {
    .name = "hierarchical",
    .summary = "one exchange inside each node, through shared memory, and one between nodes",
    .parameters = {{INNER_PARAMETER("inner")},
                   {OUTER_PARAMETER},
                   {FIRST_PARAMETER},
                   {.name = "leaders",
                    .help = "ranks of a node that use the network (default all)",
                    .min = 1,
                    .get_default = get_default_leader_count,
                    .get_sweep_values = sweep_leaders},
                   {STAGES_PARAMETER}},
    .shared_memory = true,
    .build_schedule = build_schedule,
};
