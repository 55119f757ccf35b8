/* Recursive multiplying: in round i, swap all held blocks with the ranks that differ only in base-r
 * digit i. Radix 2 is recursive doubling. About (r - 1) log_r P contiguous messages.
 *
 * The exchange runs among c r^k members, the largest such count up to P with c < r. Each of the
 * first P - c r^k members also represents the next rank, which costs a round before and after. */
#include "algorithms/patterns/mixed_radix.h"
#include "algorithms/patterns/parameters.h"

/* Also the first of the ranks that `member` represents. */
static int get_member_rank(int member, int extra_count)
{
    return member + MIN(member, extra_count);
}

static void append_blocks(struct message_writer writer, int first_origin, int end_origin)
{
    for (int origin = first_origin; origin < end_origin; origin++)
        writer_add_block(&writer, make_gather_block(origin));
}

static void build_digit_round(struct schedule *schedule, int member, int extra_count, int weight,
                              int radix)
{
    int digit = member / weight % radix;
    int first_member = member - member % weight;
    for (int i = 1; i < radix; i++) {
        int send_offset = (wrap_index(digit + i, radix) - digit) * weight;
        int recv_offset = (wrap_index(digit - i, radix) - digit) * weight;
        append_blocks(
            make_send_writer(schedule, get_member_rank(member + send_offset, extra_count)),
            get_member_rank(first_member, extra_count),
            get_member_rank(first_member + weight, extra_count));
        append_blocks(
            make_recv_writer(schedule, get_member_rank(member + recv_offset, extra_count)),
            get_member_rank(first_member + recv_offset, extra_count),
            get_member_rank(first_member + recv_offset + weight, extra_count));
    }
}

/* The extra rank sends its block to the preceding rank first, and receives all others last. */
static void build_extra_rounds(const struct problem *problem, struct schedule *schedule)
{
    int extra_rank = problem->rank | 1;
    int peer = problem->rank ^ 1;
    bool is_extra = problem->rank == extra_rank;
    struct message_writer send_writer = make_send_writer(schedule, peer);
    struct message_writer recv_writer = make_recv_writer(schedule, peer);
    append_blocks(is_extra ? recv_writer : send_writer, 0, extra_rank);
    append_blocks(is_extra ? recv_writer : send_writer, extra_rank + 1, problem->rank_count);
    set_round(schedule, 0);
    append_blocks(is_extra ? send_writer : recv_writer, extra_rank, extra_rank + 1);
}

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    int rank = problem->rank;
    int radix = get_int_parameter(problem, "radix");
    int top_weight = 1;
    while (top_weight <= problem->rank_count / radix)
        top_weight *= radix;
    int extra_count = problem->rank_count % top_weight;
    int member_count = problem->rank_count - extra_count;
    bool is_paired = rank < 2 * extra_count;

    if (extra_count > 0)
        begin_round(schedule);
    for (int64_t weight = 1; weight < member_count; weight *= radix) {
        begin_round(schedule);
        if (!is_paired || rank % 2 == 0)
            build_digit_round(schedule, is_paired ? rank / 2 : rank - extra_count, extra_count,
                              (int)weight, MIN(radix, member_count / (int)weight));
    }
    if (extra_count > 0)
        begin_round(schedule);
    if (is_paired)
        build_extra_rounds(problem, schedule);
}

const struct algorithm allgather_recursive = {
    .name = "recursive",
    .summary = "recursive multiplying; radix 2 is recursive doubling",
    .parameters = {{RADIX_PARAMETER}},
    .build_schedule = build_schedule,
};
