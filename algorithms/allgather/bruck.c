/* Bruck's allgather with any radix r: a rank that holds h consecutive blocks receives those
 * of the ranks h, 2h, ... further on, and then holds r times as many. About (r - 1) log_r P
 * messages, and P - 1 blocks in all. Only a message that wraps past the last rank has a gap. */
#include "algorithms/patterns/bruck_allgather.h"
#include "algorithms/patterns/parameters.h"

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    struct allgather_group group = {.size = problem->rank_count,
                                    .member = problem->rank,
                                    .blocks_per_member = 1,
                                    .split_at_gaps = is_parameter_equal(problem, "gaps", "cut")};
    build_bruck_allgather(schedule, &group, get_int_parameter(problem, "radix"));
}

const struct algorithm allgather_bruck = {
    .name = "bruck",
    .summary = "each round multiplies the blocks held by the radix",
    .parameters = {{RADIX_PARAMETER}, {GAPS_PARAMETER}},
    .build_schedule = build_schedule,
};
