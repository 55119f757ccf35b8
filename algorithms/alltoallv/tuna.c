/* Fan's TuNA: two-phase Bruck with any radix r. Its K exchanges, about (r - 1) log_r P, take at
 * most 2K messages, and a rank holds at most P - K - 1 blocks in transit. With `lengths=inline`
 * they take K messages and no allreduce, and blocks in transit stay in the received messages. */
#include "algorithms/patterns/mixed_radix.h"
#include "algorithms/patterns/parameters.h"

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    struct alltoall_group group = make_world_group(problem);
    schedule->separate_header = is_parameter_equal(problem, "lengths", "apart");
    build_bruck_exchange(schedule, &group, get_int_parameter(problem, "radix"), INT_MAX);
}

const struct algorithm alltoallv_tuna = {
    .name = "tuna",
    .summary = "two-phase Bruck with any radix",
    .parameters = {{.name = "radix",
                    .help = "base of the digits (default the square root of the rank count)",
                    .min = 2,
                    .get_default = get_default_two_digit_radix,
                    .get_sweep_values = sweep_rank_radices},
                   {LENGTHS_PARAMETER("apart")}},
    .build_schedule = build_schedule,
};
