/* Linear (scattered) exchange: send to rank + i and receive from rank - i, `batch` values of i at
 * a time. P - 1 messages of one block. A window above 1 starts a batch before the previous one has
 * ended, so that the link never idles. */
#include "algorithms/patterns/mixed_radix.h"
#include "algorithms/patterns/parameters.h"

static void sweep_windows(const struct problem *, struct string_list *values)
{
    append_powers_of_two(1, 4, values);
}

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    struct alltoall_group group = make_world_group(problem);
    schedule->window = get_int_parameter(problem, "window");
    build_bruck_exchange(schedule, &group, problem->rank_count,
                         get_int_parameter(problem, "batch"));
}

const struct algorithm alltoall_linear = {
    .name = "linear",
    .summary = "one message per peer, in batches",
    .parameters = {{PEER_BATCH_PARAMETER},
                   {.name = "window",
                    .help = "batches in flight",
                    .min = 1,
                    .default_value = "1",
                    .get_sweep_values = sweep_windows}},
    .build_schedule = build_schedule,
};
