/* Yang and Wang's exchange for multistage networks: the rounds are the rows of a Latin square,
 * each a permutation that passes with every stage wholly straight or wholly crossed. In round j,
 * rank s sends to straight(s) ^ j, where `straight` is the permutation with no switch
 * crossed. P - 1 rounds of one block; P in a baseline network, whose rounds each leave some ranks
 * idle. */
#include "algorithms/patterns/parameters.h"

/* The identity, or bit reversal in a baseline network. Both are their own inverse. */
static int apply_straight_permutation(const struct problem *problem, int port)
{
    if (!is_parameter_equal(problem, "network", "baseline"))
        return port;
    int reversed = 0;
    for (int bit = 1; bit < problem->rank_count; bit *= 2)
        reversed = 2 * reversed + ((port & bit) != 0);
    return reversed;
}

static struct short_string get_network_name(const struct problem *problem)
{
    return format_network_name(get_text_parameter(problem, "network"), nullptr);
}

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    int rank = problem->rank;
    int first = is_parameter_equal(problem, "network", "baseline") ? 0 : 1;
    for (int j = first; j < problem->rank_count; j++) {
        int to = apply_straight_permutation(problem, rank) ^ j;
        int from = apply_straight_permutation(problem, rank ^ j);
        begin_round(schedule);
        if (to != rank) {
            send_block(schedule, to, make_block(rank, to));
            recv_block(schedule, from, make_block(from, rank));
        }
    }
}

const struct algorithm alltoall_butterfly = {
    .name = "butterfly",
    .summary = "Latin-square rounds that pass a multistage network without conflict",
    .limits = "a power of two ranks",
    .parameters = {{.name = "network",
                    .help = "the interconnection pattern of the stages",
                    .kind = PARAMETER_CHOICE,
                    .choices = "butterfly|omega|baseline",
                    .default_value = "butterfly"}},
    .check_supported = check_power_of_two,
    .get_network_name = get_network_name,
    .build_schedule = build_schedule,
};
