/* Exchange over k channels: at most k disjoint pairs swap their blocks at a time. The pairs of the
 * round-robin order are taken k per step, and a barrier separates the steps, so the limit
 * holds while it runs. Exactly ceil(P (P - 1) / 2k) steps, which is the lower bound. */
#include "algorithms/patterns/parameters.h"
#include "algorithms/patterns/round_robin.h"

/* Each step ends in a barrier, so a call with this many steps takes seconds. */
constexpr int MAX_STEPS = 1000000;
constexpr int MAX_EXHAUSTIVE_CHANNEL_COUNT = 32;

static int get_max_channel_count(const struct problem *problem)
{
    return MAX(problem->rank_count / 2, 1);
}

static void get_default_channel_count(const struct problem *problem, struct string_list *values)
{
    string_list_add(values, "%d", get_max_channel_count(problem));
}

static void sweep_channels(const struct problem *problem, struct string_list *values)
{
    int max_count = get_max_channel_count(problem);
    for (int channel_count = 1; channel_count < MIN(max_count, MAX_EXHAUSTIVE_CHANNEL_COUNT);
         channel_count++)
        string_list_add(values, "%d", channel_count);
    append_powers_of_two(MIN(max_count, MAX_EXHAUSTIVE_CHANNEL_COUNT), max_count, values);
}

static bool check_supported(const struct problem *problem, struct error *error)
{
    int channel_count = get_int_parameter(problem, "channels");
    if (channel_count > get_max_channel_count(problem))
        return FAIL(error, "%d ranks can use at most %d channels, not %d", problem->rank_count,
                    get_max_channel_count(problem), channel_count);
    long long step_count = round_robin_count_steps(problem->rank_count, channel_count);
    return step_count <= MAX_STEPS ||
           FAIL(error, "%lld steps are above the limit of %d; use more channels", step_count,
                MAX_STEPS);
}

static struct short_string get_network_name(const struct problem *problem)
{
    return format_network_name("channels", get_text_parameter(problem, "channels"));
}

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    int rank = problem->rank;
    int channel_count = get_int_parameter(problem, "channels");
    schedule->lockstep = true;
    for (int round = 0; round < round_robin_count_rounds(problem->rank_count); round++) {
        struct pairing pairing = round_robin_get_pairing(problem->rank_count, rank, round);
        if (pairing.peer < 0)
            continue;
        set_round(schedule, (int)(pairing.index / channel_count));
        send_block(schedule, pairing.peer, make_block(rank, pairing.peer));
        recv_block(schedule, pairing.peer, make_block(pairing.peer, rank));
    }
    set_round(schedule, (int)round_robin_count_steps(problem->rank_count, channel_count) - 1);
}

const struct algorithm alltoall_kchannel = {
    .name = "kchannel",
    .summary = "at most k pairs exchange at a time, in the fewest steps",
    .limits = "at most one channel per two ranks, and at most 1000000 steps",
    .parameters = {{.name = "channels",
                    .help = "pairs at a time (default half the ranks)",
                    .min = 1,
                    .get_default = get_default_channel_count,
                    .get_sweep_values = sweep_channels}},
    .check_supported = check_supported,
    .get_network_name = get_network_name,
    .build_schedule = build_schedule,
};
