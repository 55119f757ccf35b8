/* Fan's padded Bruck: an allreduce finds the largest block M, every block is padded to it, and the
 * uniform exchange runs. One message per round and no length headers, but M bytes for every block.
 */
#include "algorithms/patterns/mixed_radix.h"
#include "algorithms/patterns/parameters.h"

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    struct alltoall_group group = make_world_group(problem);
    build_bruck_exchange(schedule, &group, get_int_parameter(problem, "radix"), INT_MAX);
}

const struct algorithm alltoallv_padded = {
    .name = "padded",
    .summary = "Bruck's exchange on blocks padded to the largest",
    .parameters = {{RADIX_PARAMETER}},
    .engine = ENGINE_PADDED,
    .build_schedule = build_schedule,
};
