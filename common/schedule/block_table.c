#include "common/schedule/block_table.h"

#include "common/schedule/buffer_blocks.h"

static struct block_state *add_block_state(struct block_table *table, struct block block)
{
    size_t known_count = table->index.count;
    struct block_state *state = get_block_state(table, block);
    if (table->index.count > known_count)
        *state = (struct block_state){
            .send_index = -1, .recv_index = -1, .last_send_round = -1, .pending_recv = NO_INDEX};
    return state;
}

/* Each segment of a block has a state of its own. */
static void add_buffer_blocks(struct block_table *table, const struct block *blocks, int count,
                              enum buffer_id buffer)
{
    for (int index = count - 1; index >= 0; index--) {
        struct block block = blocks[index];
        for (int i = 0; block.origin >= 0 && i < table->schedule->segment_count;
             i++, block.part++) {
            struct block_state *state = add_block_state(table, block);
            if (buffer == BUFFER_RECV) {
                state->recv_index = index;
                continue;
            }
            state->send_index = index;
            state->is_held = true;
            state->location = (struct buffer_offset){.buffer = buffer, .index = (size_t)index};
        }
    }
}

static bool add_messages(struct block_table *table, bool is_send, struct error *error)
{
    const struct problem *problem = table->problem;
    const struct message_list *list = is_send ? &table->schedule->sends : &table->schedule->recvs;
    for (size_t m = 0; m < list->messages.count; m++) {
        const struct message *message = &list->messages.items[m];
        const struct block *blocks = get_message_blocks(list, message);
        if (message->peer < 0 || message->peer >= problem->rank_count)
            return FAIL(error, "the schedule of rank %d names peer %d in round %d, outside 0..%d",
                        problem->rank, message->peer, message->round, problem->rank_count - 1);
        for (size_t i = 0; i < message->count; i++) {
            struct block_state *state = add_block_state(table, blocks[i]);
            if (is_send && !state->is_held)
                return FAIL(error,
                            "the schedule of rank %d sends block (%d, %d) in round %d, but neither "
                            "owns nor receives it",
                            problem->rank, blocks[i].origin, blocks[i].part, message->round);
            state->is_held = true;
            if (is_send)
                state->last_send_round = message->round;
        }
    }
    return true;
}

bool block_table_create(struct block_table *table, const struct problem *problem,
                        const struct schedule *schedule, struct error *error)
{
    int send_count = get_send_block_count(problem);
    int recv_count = get_recv_block_count(problem);
    /* One more for the block that add_messages rejects. */
    size_t capacity = ((size_t)send_count + (size_t)recv_count) * (size_t)schedule->segment_count +
                      schedule->recvs.blocks.count + 1;
    *table = (struct block_table){.problem = problem,
                                  .schedule = schedule,
                                  .recv_blocks = list_recv_blocks(problem),
                                  .index = block_index_create(capacity),
                                  .states = allocate_array(capacity, sizeof *table->states)};
    struct block *send_blocks = list_send_blocks(problem);
    add_buffer_blocks(table, send_blocks, send_count, BUFFER_SEND);
    add_buffer_blocks(table, table->recv_blocks, recv_count, BUFFER_RECV);
    free(send_blocks);
    return add_messages(table, false, error) && add_messages(table, true, error);
}

void block_table_free(struct block_table *table)
{
    block_index_free(&table->index);
    free(table->states);
    free(table->recv_blocks);
}
