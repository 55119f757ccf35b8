/* Two-level allgather: first among the ranks with the same local rank, then inside each node. A
 * block enters a node once, which is the minimum. With N nodes of Q ranks and the largest radices:
 * N - 1 messages of one block, and Q - 1 messages of N blocks. */
#include "algorithms/patterns/parameters.h"
#include "algorithms/patterns/two_level_allgather.h"

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    struct two_level_allgather_config config = {
        .inner_radix = get_int_parameter(problem, "inner"),
        .outer_radix = get_int_parameter(problem, "outer"),
        .split_at_gaps = is_parameter_equal(problem, "gaps", "cut"),
    };
    build_two_level_allgather(problem->node_map, problem->rank, schedule, &config);
}

const struct algorithm allgather_hierarchical = {
    .name = "hierarchical",
    .summary = "one allgather between nodes, then one inside each, through shared memory",
    .parameters = {{INNER_PARAMETER("inner")}, {OUTER_PARAMETER}, {GAPS_PARAMETER}},
    .shared_memory = true,
    .build_schedule = build_schedule,
};
