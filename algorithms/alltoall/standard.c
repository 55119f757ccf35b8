/* Standard exchange: in round i, swap half of all blocks across dimension i of the hypercube.
 * log2 P rounds of P / 2 blocks. */
#include "algorithms/patterns/mixed_radix.h"
#include "algorithms/patterns/parameters.h"

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    struct alltoall_group group = make_world_group(problem);
    struct shape radices = {};
    for (int size = problem->rank_count; size > 1; size /= 2)
        radices.extents[radices.count++] = 2;
    build_multiphase_exchange(schedule, &group, &radices);
}

const struct algorithm alltoall_standard = {
    .name = "standard",
    .summary = "hypercube exchange, one dimension per round",
    .limits = "a power of two ranks",
    .check_supported = check_power_of_two,
    .get_network_name = get_hypercube_name,
    .build_schedule = build_schedule,
};
