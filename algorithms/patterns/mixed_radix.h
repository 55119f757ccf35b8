/* Mixed-radix all-to-all exchanges. A block is routed by the digits of a number, with one phase per
 * digit and one message per non-zero digit value. */
#ifndef XCHG_ALGORITHMS_PATTERNS_MIXED_RADIX_H
#define XCHG_ALGORITHMS_PATTERNS_MIXED_RADIX_H

#include "algorithms/algorithm.h"

/* Appends blocks to the send or the receive for one peer. */
struct message_writer {
    struct schedule *schedule;
    struct message_list *list;
    int peer;
};

static inline struct message_writer make_send_writer(struct schedule *schedule, int peer)
{
    return (struct message_writer){.schedule = schedule, .list = &schedule->sends, .peer = peer};
}

static inline struct message_writer make_recv_writer(struct schedule *schedule, int peer)
{
    return (struct message_writer){.schedule = schedule, .list = &schedule->recvs, .peer = peer};
}

static inline void writer_add_block(const struct message_writer *writer, struct block block)
{
    add_block(writer->schedule, writer->list, writer->peer, block);
}

static inline void writer_end_message(const struct message_writer *writer)
{
    writer->list->open_peer = -1;
}

/* Members 0..size-1, each with blocks for every other member. If the callbacks are null, members
 * are ranks and each pair has one block. */
struct alltoall_group {
    int size, member; /* `member` is this rank's index */
    int (*get_member_rank)(const void *context, int member);
    void (*append_blocks)(const void *context, int from, int to,
                          const struct message_writer *writer);
    const void *context;
};

static inline struct alltoall_group make_world_group(const struct problem *problem)
{
    return (struct alltoall_group){.size = problem->rank_count, .member = problem->rank};
}

/* Routes by the digits of the distance from origin to destination, with `batch` messages per round.
 * Radix `size` gives the linear exchange. */
void build_bruck_exchange(struct schedule *schedule, const struct alltoall_group *group, int radix,
                          int batch);

/* The number of rounds that build_bruck_exchange begins. */
int count_bruck_rounds(int size, int radix, int batch);

/* Routes by the digits of the destination, with one peer per round. The product of `radices` must
 * be the size of the group. */
void build_multiphase_exchange(struct schedule *schedule, const struct alltoall_group *group,
                               const struct shape *radices);

#endif
