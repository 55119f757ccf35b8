#include "algorithms/patterns/mixed_radix.h"

static int get_member_rank(const struct alltoall_group *group, int member)
{
    return group->get_member_rank ? group->get_member_rank(group->context, member) : member;
}

/* Writes to `*next` if reserve_blocks has reserved space, and otherwise calls the group's callback.
 */
static inline void append_pair_blocks(const struct alltoall_group *group, int from, int to,
                                      const struct message_writer *writer, struct block **next)
{
    if (*next)
        *(*next)++ = make_block(from, to);
    else
        group->append_blocks(group->context, from, to, writer);
}

/* Extends the open message by `count` uninitialized blocks. Returns null with `counts_only`. */
static inline struct block *reserve_blocks(const struct message_writer *writer, size_t count)
{
    struct message_list *list = writer->list;
    if (list->open_peer != writer->peer)
        open_message(list, writer->schedule->round, writer->peer);
    list->messages.items[list->messages.count - 1].count += count;
    if (writer->schedule->counts_only)
        return nullptr;
    list->blocks.count += count;
    if (list->blocks.count > list->blocks.capacity) {
        list->blocks.capacity = 2 * list->blocks.count;
        list->blocks.items =
            reallocate_array(list->blocks.items, list->blocks.capacity, sizeof *list->blocks.items);
    }
    return list->blocks.items + list->blocks.count - count;
}

/* Counts the values of 0..size-1 that lie in hop..hop+unit-1 modulo `span`. */
static size_t count_values_with_digit(int size, int unit, int64_t span, int hop)
{
    int period_count = span > size ? 0 : size / (int)span;
    int remainder = size - period_count * (int)MIN(span, size) - hop;
    return (size_t)period_count * (size_t)unit + (size_t)MIN(MAX(remainder, 0), unit);
}

/* Appends the blocks that `holder` forwards by `hop` in the phase of digit weight `unit`. A block
 * with distance high + low has moved by `low` so far. Origins ascend, so that the last phase needs
 * no unpacking. */
static void append_bruck_message(const struct alltoall_group *group, int holder, int unit,
                                 int radix, int hop, struct message_writer writer)
{
    int size = group->size;
    int64_t span = (int64_t)unit * radix;
    struct block *next = nullptr;
    if (!group->append_blocks &&
        !(next = reserve_blocks(&writer, count_values_with_digit(size, unit, span, hop))))
        return;
    for (int64_t high = hop; high < size; high += span) {
        int to = wrap_index(holder + (int)high, size);
        for (int low = MIN(unit, size - (int)high) - 1; low >= 0; low--)
            append_pair_blocks(group, wrap_index(holder - low, size), to, &writer, &next);
    }
}

void build_bruck_exchange(struct schedule *schedule, const struct alltoall_group *group, int radix,
                          int batch)
{
    int size = group->size;
    for (int64_t unit = 1; unit < size; unit *= radix) {
        schedule->phase_count++;
        for (int digit = 1; digit < radix && digit * unit < size; digit++) {
            int hop = digit * (int)unit;
            int to = wrap_index(group->member + hop, size);
            int from = wrap_index(group->member - hop, size);
            if ((digit - 1) % batch == 0)
                begin_round(schedule);
            append_bruck_message(group, group->member, (int)unit, radix, hop,
                                 make_send_writer(schedule, get_member_rank(group, to)));
            append_bruck_message(group, from, (int)unit, radix, hop,
                                 make_recv_writer(schedule, get_member_rank(group, from)));
        }
    }
}

int count_bruck_rounds(int size, int radix, int batch)
{
    int round_count = 0;
    for (int64_t unit = 1; unit < size; unit *= radix) {
        int message_count = (int)MIN(radix - 1, (size - 1) / unit);
        round_count += (message_count - 1) / batch + 1;
    }
    return round_count;
}

/* Appends the blocks that `holder` sends to `partner` in the phase of digit weight `unit`. Origins
 * share the holder's digits from that one up; destinations share the partner's digits up to it. */
static void append_multiphase_message(const struct alltoall_group *group, int holder, int partner,
                                      int unit, int radix, struct message_writer writer)
{
    int span = unit * radix;
    int first_origin = holder - holder % unit;
    struct block *next = nullptr;
    if (!group->append_blocks && !(next = reserve_blocks(&writer, (size_t)(group->size / radix))))
        return;
    for (int to = partner % span; to < group->size; to += span)
        for (int low = 0; low < unit; low++)
            append_pair_blocks(group, first_origin + low, to, &writer, &next);
}

void build_multiphase_exchange(struct schedule *schedule, const struct alltoall_group *group,
                               const struct shape *radices)
{
    int member = group->member;
    for (int phase = 0, unit = 1; phase < radices->count; unit *= radices->extents[phase++]) {
        int radix = radices->extents[phase];
        int digit = member / unit % radix;
        schedule->phase_count += radix > 1;
        for (int step = 1; step < radix; step++) {
            /* With XOR pairing, no two e-cube routes of a round share a link. */
            bool uses_xor = is_power_of_two(radix);
            int to = member +
                     ((uses_xor ? digit ^ step : wrap_index(digit + step, radix)) - digit) * unit;
            int from = uses_xor ? to : member + (wrap_index(digit - step, radix) - digit) * unit;
            begin_round(schedule);
            append_multiphase_message(group, member, to, unit, radix,
                                      make_send_writer(schedule, get_member_rank(group, to)));
            append_multiphase_message(group, from, member, unit, radix,
                                      make_recv_writer(schedule, get_member_rank(group, from)));
        }
    }
}
