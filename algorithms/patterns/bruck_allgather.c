#include "algorithms/patterns/bruck_allgather.h"

#include "algorithms/patterns/mixed_radix.h"

static int get_member_rank(const struct allgather_group *group, int member)
{
    return group->get_member_rank ? group->get_member_rank(group->context, member) : member;
}

/* Appends the blocks of `count` members from `first`, in rank order where possible. */
static void append_member_blocks(const struct allgather_group *group, int first, int count,
                                 struct message_writer writer)
{
    int expected = -1;
    for (int index = 0; index < group->blocks_per_member; index++) {
        for (int i = 0; i < count; i++) {
            int member = wrap_index(first + i, group->size);
            int origin = group->get_block_origin
                             ? group->get_block_origin(group->context, member, index)
                             : member;
            if (origin < 0)
                continue;
            if (group->split_at_gaps && origin != expected)
                writer_end_message(&writer);
            writer_add_block(&writer, make_gather_block(origin));
            expected = origin + 1;
        }
    }
}

void build_bruck_allgather(struct schedule *schedule, const struct allgather_group *group,
                           int radix)
{
    int size = group->size;
    for (int64_t held = 1; held < size; held *= radix) {
        begin_round(schedule);
        for (int64_t hop = held; hop < size && hop < held * radix; hop += held) {
            int to = wrap_index(group->member - (int)hop, size);
            int from = wrap_index(group->member + (int)hop, size);
            int count = (int)MIN(held, size - hop);
            append_member_blocks(group, group->member, count,
                                 make_send_writer(schedule, get_member_rank(group, to)));
            append_member_blocks(group, from, count,
                                 make_recv_writer(schedule, get_member_rank(group, from)));
        }
    }
}
