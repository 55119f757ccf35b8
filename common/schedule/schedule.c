#include "common/schedule/schedule.h"

#include <string.h>

void schedule_reset(struct schedule *schedule)
{
    schedule->sends.messages.count = schedule->sends.blocks.count = 0;
    schedule->recvs.messages.count = schedule->recvs.blocks.count = 0;
    schedule->window = schedule->segment_count = 1;
    schedule->lockstep = schedule->separate_header = false;
    schedule->round_count = schedule->self_copy_round = schedule->phase_count = 0;
    set_round(schedule, -1);
}

void end_messages(struct schedule *schedule)
{
    schedule->sends.open_peer = schedule->recvs.open_peer = -1;
}

void set_round(struct schedule *schedule, int round)
{
    end_messages(schedule);
    schedule->round = round;
    schedule->round_count = MAX(schedule->round_count, round + 1);
}

void begin_round(struct schedule *schedule)
{
    set_round(schedule, schedule->round + 1);
}

void open_message(struct message_list *list, int round, int peer)
{
    APPEND(list->messages,
           (struct message){.round = round, .peer = peer, .first = list->blocks.count, .count = 0});
    list->open_peer = peer;
}

static bool is_sorted_by_round(const struct message_list *list)
{
    for (size_t i = 1; i < list->messages.count; i++)
        if (list->messages.items[i].round < list->messages.items[i - 1].round)
            return false;
    return true;
}

/* Counting sort, which preserves the order of the messages in a round. */
static void sort_by_round(struct message_list *list, int round_count)
{
    if (is_sorted_by_round(list))
        return;
    size_t count = list->messages.count;
    struct message *sorted = allocate_array(count, sizeof *sorted);
    size_t *offsets = allocate_array((size_t)round_count + 1, sizeof *offsets);
    for (size_t i = 0; i < count; i++)
        offsets[list->messages.items[i].round + 1]++;
    for (int round = 0; round < round_count; round++)
        offsets[round + 1] += offsets[round];
    for (size_t i = 0; i < count; i++)
        sorted[offsets[list->messages.items[i].round]++] = list->messages.items[i];
    memcpy(list->messages.items, sorted, count * sizeof *sorted);
    free(offsets);
    free(sorted);
}

void schedule_finish(struct schedule *schedule)
{
    sort_by_round(&schedule->sends, schedule->round_count);
    sort_by_round(&schedule->recvs, schedule->round_count);
}

void schedule_free(struct schedule *schedule)
{
    free(schedule->sends.messages.items);
    free(schedule->sends.blocks.items);
    free(schedule->recvs.messages.items);
    free(schedule->recvs.blocks.items);
    *schedule = (struct schedule){};
}

static int get_message_round(const struct message_list *list, size_t index)
{
    return index < list->messages.count ? list->messages.items[index].round : INT_MAX;
}

bool advance_round(const struct schedule *schedule, struct round *round)
{
    round->first_send = round->end_send;
    round->first_recv = round->end_recv;
    round->number = MIN(get_message_round(&schedule->sends, round->first_send),
                        get_message_round(&schedule->recvs, round->first_recv));
    if (round->number == INT_MAX)
        return false;
    while (get_message_round(&schedule->sends, round->end_send) == round->number)
        round->end_send++;
    while (get_message_round(&schedule->recvs, round->end_recv) == round->number)
        round->end_recv++;
    return true;
}
