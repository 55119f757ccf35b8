/* Direct exchange: in round i, swap one block with rank ^ i.
 * P - 1 rounds of one block; contention-free under e-cube routing. */
#include "algorithms/patterns/mixed_radix.h"
#include "algorithms/patterns/parameters.h"

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    struct alltoall_group group = make_world_group(problem);
    build_multiphase_exchange(schedule, &group,
                              &(struct shape){.count = 1, .extents = {problem->rank_count}});
}

const struct algorithm alltoall_direct = {
    .name = "direct",
    .summary = "hypercube exchange, one peer per round",
    .limits = "a power of two ranks",
    .check_supported = check_power_of_two,
    .get_network_name = get_hypercube_name,
    .build_schedule = build_schedule,
};
