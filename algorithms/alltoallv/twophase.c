/* Fan's two-phase Bruck: each of the log2 P rounds exchanges the lengths of its P / 2 blocks, and
 * then their data with no padding. An allreduce first sizes the slots of the blocks in transit. */
#include "algorithms/patterns/mixed_radix.h"

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    struct alltoall_group group = make_world_group(problem);
    schedule->separate_header = true;
    build_bruck_exchange(schedule, &group, 2, INT_MAX);
}

const struct algorithm alltoallv_twophase = {
    .name = "twophase",
    .summary = "Bruck's exchange with radix 2: lengths, then data, in each round",
    .build_schedule = build_schedule,
};
