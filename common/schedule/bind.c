/* Binds a schedule for blocks of one length.
 *
 * A message that is contiguous in the user's buffer is sent from it or received into it. Any other
 * is received into a staging buffer, where its blocks stay until they are packed for their next
 * hop: one copy per hop. Copies into the receive buffer overlap the next round's messages. */
#include "common/schedule/bind.h"

#include "common/schedule/staging_allocator.h"

#include <string.h>

struct binder {
    const struct problem *problem;
    const struct schedule *schedule;
    struct block_table *table;
    struct program *program;
    bool uses_shared_memory;

    int *ordinals;          /* two per peer: receives, then sends */
    size_t completed_count; /* transfers before this index have been awaited */
    int completed_round;    /* all rounds up to this one have been awaited */
    int delivered_round;    /* and their blocks copied to the receive buffer */
    size_t send_staging_top;
    struct staging_allocator recv_staging;
    int barrier_count;
    bool has_copied_self;
    ARRAY(struct block) undelivered; /* arrived, and not yet copied to the receive buffer */
    struct copy_list moves;
};

static struct block_state *get_state(const struct binder *binder, struct block block)
{
    return get_block_state(binder->table, block);
}

static bool is_shared_peer(const struct binder *binder, int peer)
{
    const struct node_map *nodes = binder->problem->node_map;
    return binder->uses_shared_memory &&
           nodes->node_by_rank[peer] == nodes->node_by_rank[binder->problem->rank];
}

static void emit_op(const struct binder *binder, struct op op)
{
    if (op.count > 0)
        APPEND(binder->program->ops, op);
}

static void add_move(struct binder *binder, struct buffer_offset from, struct buffer_offset to)
{
    APPEND(binder->moves,
           (struct copy){.from = from, .to = to, .block_count = 1, .repeat_count = 1});
}

static void emit_moves(struct binder *binder)
{
    struct copy_list *copies = &binder->program->copies;
    size_t first = copies->count;
    fold_copies(&binder->moves, copies);
    emit_op(binder, (struct op){.kind = OP_COPY, .first = first, .count = copies->count - first});
}

static struct buffer_offset make_recv_offset(int index)
{
    return (struct buffer_offset){.buffer = BUFFER_RECV, .index = (size_t)index};
}

static void emit_deliveries(struct binder *binder)
{
    for (size_t i = 0; i < binder->undelivered.count; i++) {
        struct block_state *state = get_state(binder, binder->undelivered.items[i]);
        add_move(binder, state->location, make_recv_offset(state->recv_index));
        state->location = make_recv_offset(state->recv_index);
    }
    binder->undelivered.count = 0;
    binder->delivered_round = binder->completed_round;
    emit_moves(binder);
}

static void mark_arrived(struct binder *binder, size_t transfer_index)
{
    const struct transfer *transfer = &binder->program->transfers.items[transfer_index];
    for (size_t i = 0; !transfer->is_send && i < transfer->block_count; i++) {
        struct block block = binder->schedule->recvs.blocks.items[transfer->first_block + i];
        struct block_state *state = get_state(binder, block);
        if (state->pending_recv != transfer_index)
            return;
        state->pending_recv = NO_INDEX;
        if (state->location.buffer != BUFFER_RECV && state->recv_index >= 0)
            APPEND(binder->undelivered, block);
    }
}

static void emit_wait(struct binder *binder, size_t first, size_t end, bool is_shared)
{
    const struct transfer *transfers = binder->program->transfers.items;
    while (first < end && transfers[first].is_shared != is_shared)
        first++;
    while (first < end && transfers[end - 1].is_shared != is_shared)
        end--;
    emit_op(
        binder,
        (struct op){.kind = OP_WAIT, .is_shared = is_shared, .first = first, .count = end - first});
    for (size_t index = first; index < end; index++)
        mark_arrived(binder, index);
}

static void emit_waits_through_round(struct binder *binder, int round)
{
    const struct transfer *transfers = binder->program->transfers.items;
    size_t count = binder->program->transfers.count;
    size_t first = binder->completed_count;
    while (binder->completed_count < count && transfers[binder->completed_count].round <= round)
        binder->completed_count++;
    emit_wait(binder, first, binder->completed_count, false);
    binder->completed_round = round;
    if (binder->completed_count == count)
        binder->send_staging_top = 0;
    if (binder->completed_count > first)
        staging_release(&binder->recv_staging,
                        binder->undelivered.count > 0 ? binder->delivered_round : round, round);
}

static struct transfer make_transfer(struct binder *binder, const struct message *message,
                                     bool is_send, struct buffer_offset offset)
{
    const struct schedule *schedule = binder->schedule;
    const struct block *blocks =
        get_message_blocks(is_send ? &schedule->sends : &schedule->recvs, message);
    return (struct transfer){.peer = message->peer,
                             .round = message->round,
                             .segment = schedule->segment_count > 1 ? blocks[0].part : 0,
                             .ordinal = binder->ordinals[2 * (size_t)message->peer + is_send]++,
                             .is_send = is_send,
                             .is_shared = is_shared_peer(binder, message->peer),
                             .block_count = message->count,
                             .first_block = message->first,
                             .offset = offset};
}

static struct buffer_offset allocate_recv_offset(struct binder *binder,
                                                 const struct message *message)
{
    const struct block *blocks = get_message_blocks(&binder->schedule->recvs, message);
    struct staging_extent extent = {
        .block_count = message->count, .round = message->round, .last_use_round = message->round};
    int first_index = get_state(binder, blocks[0])->recv_index;
    bool is_contiguous = first_index >= 0;
    for (size_t i = 0; i < message->count; i++) {
        const struct block_state *state = get_state(binder, blocks[i]);
        is_contiguous &= state->recv_index == first_index + (int)i;
        extent.last_use_round = MAX(extent.last_use_round, state->last_send_round);
    }
    if (is_contiguous)
        return make_recv_offset(first_index);
    return (struct buffer_offset){.buffer = BUFFER_RECV_STAGING,
                                  .index = staging_allocate(&binder->recv_staging, extent)};
}

static void add_recv(struct binder *binder, const struct message *message)
{
    const struct block *blocks = get_message_blocks(&binder->schedule->recvs, message);
    struct buffer_offset start = allocate_recv_offset(binder, message);
    for (size_t i = 0; i < message->count; i++) {
        struct block_state *state = get_state(binder, blocks[i]);
        state->location = (struct buffer_offset){.buffer = start.buffer, .index = start.index + i};
        state->pending_recv = binder->program->transfers.count;
    }
    APPEND(binder->program->transfers, make_transfer(binder, message, false, start));
}

static bool are_contiguous(const struct binder *binder, const struct block *blocks, size_t count)
{
    struct buffer_offset start = get_state(binder, blocks[0])->location;
    for (size_t i = 1; i < count; i++) {
        struct buffer_offset location = get_state(binder, blocks[i])->location;
        if (location.buffer != start.buffer || location.index != start.index + i)
            return false;
    }
    return true;
}

/* Emits the waits and copies that make a message contiguous, and returns its offset. */
static struct buffer_offset prepare_send(struct binder *binder, const struct message *message)
{
    const struct block *blocks = get_message_blocks(&binder->schedule->sends, message);
    for (size_t i = 0; i < message->count; i++) {
        size_t pending_recv = get_state(binder, blocks[i])->pending_recv;
        if (pending_recv != NO_INDEX)
            emit_wait(binder, pending_recv, pending_recv + 1, false);
    }
    /* A gather keeps what it forwards, so the blocks may be contiguous once they are delivered. */
    if (is_gather(binder->problem->collective) && !are_contiguous(binder, blocks, message->count))
        emit_deliveries(binder);
    if (are_contiguous(binder, blocks, message->count))
        return get_state(binder, blocks[0])->location;

    struct buffer_offset start = {.buffer = BUFFER_SEND_STAGING, .index = binder->send_staging_top};
    for (size_t i = 0; i < message->count; i++)
        add_move(binder, get_state(binder, blocks[i])->location,
                 (struct buffer_offset){.buffer = start.buffer, .index = start.index + i});
    emit_moves(binder);
    binder->send_staging_top += message->count;
    binder->program->send_staging_blocks =
        MAX(binder->program->send_staging_blocks, binder->send_staging_top);
    return start;
}

static bool have_same_blocks(const struct message_list *list, const struct message *a,
                             const struct message *b)
{
    return a->count == b->count && memcmp(get_message_blocks(list, a), get_message_blocks(list, b),
                                          a->count * sizeof(struct block)) == 0;
}

static void emit_post(const struct binder *binder, size_t first, bool is_shared)
{
    emit_op(binder, (struct op){.kind = OP_POST,
                                .is_shared = is_shared,
                                .first = first,
                                .count = binder->program->transfers.count - first});
}

/* An MPI send is posted as soon as it is packed; shared-memory sends wait for their batch. */
static void bind_sends(struct binder *binder, const struct round *round, bool is_shared)
{
    const struct message_list *sends = &binder->schedule->sends;
    const struct message *previous = nullptr;
    struct buffer_offset offset = {};
    for (size_t m = round->first_send; m < round->end_send; m++) {
        const struct message *message = &sends->messages.items[m];
        if (is_shared_peer(binder, message->peer) != is_shared)
            continue;
        /* The same blocks for several peers are packed once. */
        if (!previous || !have_same_blocks(sends, message, previous))
            offset = prepare_send(binder, message);
        previous = message;
        APPEND(binder->program->transfers, make_transfer(binder, message, true, offset));
        if (!is_shared)
            emit_post(binder, binder->program->transfers.count - 1, false);
    }
}

static void bind_recvs(struct binder *binder, const struct round *round, bool is_shared)
{
    const struct message *messages = binder->schedule->recvs.messages.items;
    for (size_t m = round->first_recv; m < round->end_recv; m++)
        if (is_shared_peer(binder, messages[m].peer) == is_shared)
            add_recv(binder, &messages[m]);
}

/* In lockstep, a barrier precedes each round but the first, whether or not this rank is in it. */
static void emit_barriers(struct binder *binder, int round)
{
    for (; binder->schedule->lockstep && binder->barrier_count < round; binder->barrier_count++)
        emit_op(binder, (struct op){.kind = OP_BARRIER, .count = 1});
}

static void schedule_self_copies(struct binder *binder, int round)
{
    if (binder->has_copied_self || round < binder->schedule->self_copy_round)
        return;
    binder->has_copied_self = true;
    for (int index = 0; index < get_recv_block_count(binder->problem); index++) {
        struct block block = binder->table->recv_blocks[index];
        if (block.origin == binder->problem->rank && get_state(binder, block)->recv_index == index)
            APPEND(binder->undelivered, block);
    }
}

static void bind_round(struct binder *binder, const struct round *round)
{
    const struct program *program = binder->program;
    emit_waits_through_round(binder, round->number - binder->schedule->window);
    emit_barriers(binder, round->number);
    schedule_self_copies(binder, round->number);

    size_t first = program->transfers.count;
    bind_recvs(binder, round, false);
    emit_post(binder, first, false);
    bind_sends(binder, round, false);

    first = program->transfers.count;
    bind_sends(binder, round, true);
    bind_recvs(binder, round, true);
    emit_post(binder, first, true);
    emit_deliveries(binder);
    emit_wait(binder, first, program->transfers.count, true);
}

/* In a gather, a block is sent once however many edges carry it. */
static void emit_repeated_edge_copies(struct binder *binder)
{
    for (int index = 0; index < get_recv_block_count(binder->problem); index++) {
        struct block block = binder->table->recv_blocks[index];
        int first_index = block.origin < 0 ? index : get_state(binder, block)->recv_index;
        if (first_index != index)
            add_move(binder, make_recv_offset(first_index), make_recv_offset(index));
    }
    emit_moves(binder);
}

void bind_fixed_program(struct program *program, struct block_table *table, bool uses_shared_memory)
{
    struct binder binder = {
        .problem = table->problem,
        .schedule = table->schedule,
        .table = table,
        .program = program,
        .uses_shared_memory = uses_shared_memory,
        .ordinals = allocate_array(2 * (size_t)table->problem->rank_count, sizeof(int))};
    for (struct round round = {}; advance_round(binder.schedule, &round);)
        bind_round(&binder, &round);
    emit_waits_through_round(&binder, INT_MAX);
    emit_barriers(&binder, binder.schedule->round_count - 1);
    schedule_self_copies(&binder, INT_MAX);
    emit_deliveries(&binder);
    if (is_neighborhood(binder.problem->collective))
        emit_repeated_edge_copies(&binder);
    program->recv_staging_blocks = binder.recv_staging.peak_blocks;
    program->peak_scratch_blocks = program->send_staging_blocks + program->recv_staging_blocks;

    free(binder.ordinals);
    free(binder.recv_staging.extents.items);
    free(binder.undelivered.items);
    free(binder.moves.items);
}
