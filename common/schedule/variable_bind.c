/* Converts a fixed program to blocks whose lengths are known only in the call. Each forwarded block
 * gets a slot from its arrival until it is packed for its next hop. */
#include "common/schedule/bind.h"
#include "common/schedule/buffer_blocks.h"

struct transfer_state {
    bool is_header_pending, is_complete;
    size_t previous_header; /* from the same peer, or NO_INDEX */
};

struct converter {
    const struct problem *problem;
    struct block_table *table;
    struct program *program;

    ARRAY(int) free_slots;
    struct transfer_state *states; /* by transfer */
    size_t *last_headers;          /* by peer, or NO_INDEX */
    bool *is_destination;          /* by rank, in a neighborhood */
    size_t in_flight_count;
    size_t in_flight_blocks, retained_blocks; /* in scratch memory */
};

static void emit_op(const struct converter *converter, struct op op)
{
    APPEND(converter->program->ops, op);
}

static const struct block *get_blocks(const struct converter *converter,
                                      const struct transfer *transfer)
{
    const struct schedule *schedule = converter->table->schedule;
    return (transfer->is_send ? &schedule->sends : &schedule->recvs)->blocks.items +
           transfer->first_block;
}

/* Both ends of a transfer must reach the same answer from their own neighbors alone. */
static bool needs_header_entry(const struct converter *converter, const struct transfer *transfer,
                               struct block block)
{
    const struct problem *problem = converter->problem;
    int sender = transfer->is_send ? problem->rank : transfer->peer;
    int receiver = transfer->is_send ? transfer->peer : problem->rank;
    if (!is_gather(problem->collective))
        return get_block_destination(block, problem->rank_count) != receiver;
    if (!is_neighborhood(problem->collective))
        return false;
    bool is_edge = transfer->is_send ? converter->is_destination[receiver]
                                     : get_block_state(converter->table, block)->recv_index >= 0;
    return block.origin != sender || !is_edge;
}

static struct block_ref make_block_ref(const struct block_state *state)
{
    if (state->send_index >= 0)
        return (struct block_ref){.buffer = BUFFER_SEND, .index = state->send_index};
    if (state->recv_index >= 0)
        return (struct block_ref){.buffer = BUFFER_RECV, .index = state->recv_index};
    return (struct block_ref){.buffer = BUFFER_RECV_STAGING, .index = (int)state->location.index};
}

static void count_scratch_blocks(struct converter *converter, const struct transfer *transfer)
{
    struct program *program = converter->program;
    if (!transfer->is_send && transfer->header_entry_count > 0 && !program->separate_header)
        converter->retained_blocks += transfer->block_count;
    else if (transfer->block_count > 1 || transfer->header_entry_count > 0)
        converter->in_flight_blocks += transfer->block_count;
    program->peak_scratch_blocks =
        MAX(program->peak_scratch_blocks, converter->retained_blocks + converter->in_flight_blocks);
}

static void convert_transfer(struct converter *converter, size_t index)
{
    struct program *program = converter->program;
    struct transfer *transfer = &program->transfers.items[index];
    const struct block *blocks = get_blocks(converter, transfer);
    /* A single block is sent from its slot, and a gather may send a block again. */
    bool frees_slots = transfer->is_send && transfer->block_count > 1 &&
                       !is_gather(converter->problem->collective);
    transfer->first_ref = program->refs.count;
    for (size_t i = 0; i < transfer->block_count; i++) {
        struct block_ref ref = make_block_ref(get_block_state(converter->table, blocks[i]));
        ref.has_header_entry = needs_header_entry(converter, transfer, blocks[i]);
        transfer->header_entry_count += ref.has_header_entry;
        if (frees_slots && ref.buffer == BUFFER_RECV_STAGING)
            APPEND(converter->free_slots, ref.index);
        APPEND(program->refs, ref);
    }
    converter->in_flight_count++;
    count_scratch_blocks(converter, transfer);
    if (!transfer->is_send && !transfer->is_shared && transfer->header_entry_count > 0) {
        converter->states[index] = (struct transfer_state){
            .is_header_pending = true, .previous_header = converter->last_headers[transfer->peer]};
        converter->last_headers[transfer->peer] = index;
    }
}

static void assign_slots(struct converter *converter, const struct transfer *transfer)
{
    const struct block *blocks = get_blocks(converter, transfer);
    for (size_t i = 0; i < transfer->block_count; i++) {
        struct block_ref *ref = &converter->program->refs.items[transfer->first_ref + i];
        if (ref->buffer != BUFFER_RECV_STAGING)
            continue;
        ref->index = converter->free_slots.count > 0
                         ? converter->free_slots.items[--converter->free_slots.count]
                         : (int)converter->program->recv_staging_blocks++;
        get_block_state(converter->table, blocks[i])->location.index = (size_t)ref->index;
    }
}

/* A peer's headers are awaited in the order posted, so that their data matches in order. */
static void emit_header_waits(struct converter *converter, size_t index)
{
    if (index == NO_INDEX || !converter->states[index].is_header_pending)
        return;
    emit_header_waits(converter, converter->states[index].previous_header);
    converter->states[index].is_header_pending = false;
    emit_op(converter, (struct op){.kind = OP_WAIT_HEADER, .first = index, .count = 1});
}

static void convert_wait(struct converter *converter, struct op op)
{
    for (size_t index = op.first; index < op.first + op.count; index++)
        emit_header_waits(converter, index);
    emit_op(converter, op);
    for (size_t index = op.first; index < op.first + op.count; index++) {
        const struct transfer *transfer = &converter->program->transfers.items[index];
        if (converter->states[index].is_complete)
            continue;
        converter->states[index].is_complete = true;
        converter->in_flight_count--;
        if (!transfer->is_send)
            assign_slots(converter, transfer);
    }
    if (converter->in_flight_count == 0)
        converter->in_flight_blocks = 0;
}

/* Packing and unpacking replace all copies but those between the user's buffers. */
static void convert_copies(const struct converter *converter, const struct copy *copies,
                           size_t count)
{
    struct copy_list *list = &converter->program->copies;
    size_t first = list->count;
    for (size_t i = 0; i < count; i++)
        if (copies[i].from.buffer <= BUFFER_RECV && copies[i].to.buffer == BUFFER_RECV)
            APPEND(*list, copies[i]);
    if (list->count > first)
        emit_op(converter,
                (struct op){.kind = OP_COPY, .first = first, .count = list->count - first});
}

static void convert_op(struct converter *converter, const struct program *fixed, struct op op)
{
    if (op.kind == OP_WAIT) {
        convert_wait(converter, op);
    } else if (op.kind == OP_COPY) {
        convert_copies(converter, fixed->copies.items + op.first, op.count);
    } else {
        for (size_t i = 0; op.kind == OP_POST && i < op.count; i++)
            convert_transfer(converter, op.first + i);
        emit_op(converter, op);
    }
}

void convert_to_variable_program(struct program *program, struct block_table *table)
{
    const struct neighbors *destinations = &table->problem->neighborhood.destinations;
    size_t rank_count = (size_t)table->problem->rank_count;
    struct program fixed = *program;
    *program = (struct program){.transfers = fixed.transfers,
                                .segment_count = 1,
                                .is_variable = true,
                                .separate_header = table->schedule->separate_header};
    struct converter converter = {
        .problem = table->problem,
        .table = table,
        .program = program,
        .states = allocate_array(program->transfers.count, sizeof *converter.states),
        .last_headers = allocate_array(rank_count, sizeof *converter.last_headers),
        .is_destination = allocate_array(rank_count, sizeof *converter.is_destination)};
    const struct schedule *schedule = table->schedule;
    program->refs.capacity = schedule->sends.blocks.count + schedule->recvs.blocks.count;
    program->refs.items = allocate_array(program->refs.capacity, sizeof *program->refs.items);
    for (size_t peer = 0; peer < rank_count; peer++)
        converter.last_headers[peer] = NO_INDEX;
    for (int i = 0; i < destinations->count; i++)
        if (destinations->ranks[i] >= 0)
            converter.is_destination[destinations->ranks[i]] = true;
    for (size_t i = 0; i < fixed.ops.count; i++)
        convert_op(&converter, &fixed, fixed.ops.items[i]);
    if (program->separate_header)
        program->peak_scratch_blocks += program->recv_staging_blocks;

    free(fixed.ops.items);
    free(fixed.copies.items);
    free(converter.free_slots.items);
    free(converter.states);
    free(converter.last_headers);
    free(converter.is_destination);
}
