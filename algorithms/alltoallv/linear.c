/* Linear (scattered) exchange: send to rank + i and receive from rank - i, `batch` values of i at
 * a time. At most P - 1 messages: both ends know each length, and an empty block is not sent. */
#include "algorithms/patterns/mixed_radix.h"
#include "algorithms/patterns/parameters.h"

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    struct alltoall_group group = make_world_group(problem);
    build_bruck_exchange(schedule, &group, problem->rank_count,
                         get_int_parameter(problem, "batch"));
}

const struct algorithm alltoallv_linear = {
    .name = "linear",
    .summary = "one message per non-empty block, in batches",
    .parameters = {{PEER_BATCH_PARAMETER}},
    .build_schedule = build_schedule,
};
