/* Bruck's exchange with any radix r: a block moves by the base-r digits of the distance to its
 * destination, lowest first. About (r - 1) log_r P messages of P / r blocks; those of one digit are
 * in flight together. Blocks are packed from their current location, so there is no rotation. */
#include "algorithms/patterns/mixed_radix.h"
#include "algorithms/patterns/parameters.h"

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    struct alltoall_group group = make_world_group(problem);
    build_bruck_exchange(schedule, &group, get_int_parameter(problem, "radix"), INT_MAX);
}

const struct algorithm alltoall_bruck = {
    .name = "bruck",
    .summary = "store and forward by the digits of the distance",
    .parameters = {{RADIX_PARAMETER}},
    .build_schedule = build_schedule,
};
