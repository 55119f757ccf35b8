/* One rank's schedule: rounds of messages, each a peer and the blocks that it carries.
 *
 * Rounds have the same numbers on all ranks. A rank may send a block that it owns or that it
 * received in an earlier round. Blocks from a rank to itself need no message: the binder copies
 * them. */
#ifndef XCHG_SCHEDULE_SCHEDULE_H
#define XCHG_SCHEDULE_SCHEDULE_H

#include "common/base/memory.h"

#include <limits.h>

/* In an all-to-all, `part` is the destination. In a gather it is the segment: 0, unless the
 * schedule cuts blocks into segments. */
struct block {
    int origin, part;
};

struct message {
    int round, peer;
    size_t first, count; /* a range of the list's `blocks` */
};

struct message_list {
    ARRAY(struct message) messages; /* sorted by round after schedule_finish */
    ARRAY(struct block) blocks;
    int open_peer; /* the peer of the message that is being appended to, or -1 */
};

/* An unlimited window: a message is sent as soon as its blocks have been received. */
constexpr int PIPELINED = INT_MAX;

struct schedule {
    struct message_list sends, recvs;
    int round;       /* the round that is being written */
    int round_count; /* the highest round begun, plus 1 */
    int phase_count; /* the digit count of a mixed-radix exchange */

    int window;        /* rounds in flight: round r starts when round r - window has ended */
    bool lockstep;     /* no rank starts a round until all have ended the one before */
    int segment_count; /* above 1, each message carries one segment of one block; allgather only */
    int self_copy_round; /* the local copy follows the sends of this round or the next */
    bool counts_only;    /* set by a caller that needs message sizes but not `blocks` */

    bool separate_header; /* variable counts: send lengths in a separate message before the data */
};

static inline struct block make_block(int origin, int destination)
{
    return (struct block){.origin = origin, .part = destination};
}

/* The one block that `origin` contributes to a gather. */
static inline struct block make_gather_block(int origin)
{
    return (struct block){.origin = origin, .part = 0};
}

/* Clears a zero-initialized or used schedule, and keeps its memory and `counts_only`. */
void schedule_reset(struct schedule *schedule);

/* Orders the messages by round; the sort is stable. */
void schedule_finish(struct schedule *schedule);
void schedule_free(struct schedule *schedule);

/* Consecutive blocks for the same peer form one message, until one of these three is called. */
void end_messages(struct schedule *schedule);
void begin_round(struct schedule *schedule);
void set_round(struct schedule *schedule, int round); /* may be an earlier round */

void open_message(struct message_list *list, int round, int peer);

static inline void add_block(const struct schedule *schedule, struct message_list *list, int peer,
                             struct block block)
{
    if (list->open_peer != peer)
        open_message(list, schedule->round, peer);
    list->messages.items[list->messages.count - 1].count++;
    if (!schedule->counts_only)
        APPEND(list->blocks, block);
}

static inline void send_block(struct schedule *schedule, int peer, struct block block)
{
    add_block(schedule, &schedule->sends, peer, block);
}

static inline void recv_block(struct schedule *schedule, int peer, struct block block)
{
    add_block(schedule, &schedule->recvs, peer, block);
}

static inline const struct block *get_message_blocks(const struct message_list *list,
                                                     const struct message *message)
{
    return list->blocks.items + message->first;
}

/* The messages of one round. Start from a zeroed struct; advance_round skips empty rounds. */
struct round {
    int number;
    size_t first_send, end_send;
    size_t first_recv, end_recv;
};
bool advance_round(const struct schedule *schedule, struct round *round);

#endif
