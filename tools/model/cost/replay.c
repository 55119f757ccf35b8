/* Each rank has a clock, which its sends, receives and copies advance. After its latency, a message
 * shares the links of its route with the other flows. A send never waits for its receiver. */
#include "tools/model/cost/replay.h"

#include "tools/model/cost/event_queue.h"
#include "tools/model/cost/flows.h"
#include "tools/model/cost/message_cost.h"

#include <math.h>

/* An event's index is a send, or a traced rank for EVENT_RESUME_RANK. */
enum event_kind { EVENT_START_FLOW, EVENT_DELIVER_MESSAGE, EVENT_RESUME_RANK };

enum recv_state : unsigned char { RECV_PENDING, RECV_AWAITED, RECV_ARRIVED, RECV_COMPLETE };

struct rank_state {
    double clock;
    int next_op;
    int awaited_recv_count;
    double barrier_count; /* entered so far */
    bool is_in_barrier;
};

struct replay {
    const struct trace *trace;
    const struct machine *machine;
    double block_bytes;
    double time; /* of the event being processed */
    struct rank_state *ranks;
    enum recv_state *recv_states; /* by message */
    double *memory_idle_times;    /* by node; null without a memory bandwidth bound */
    struct flow_network *network;
    struct event_queue events;
};

static struct message_cost get_message_cost(const struct replay *replay, int index)
{
    return compute_message_cost(replay->trace, &replay->trace->messages.items[index],
                                replay->machine, replay->block_bytes);
}

/* Returns when a stage of rank `rank_index` ends. A node's memory is a FIFO server, so the stage
 * cannot end before the server has processed its copy and all earlier ones. */
static double run_stage(struct replay *replay, int rank_index, double start_time,
                        struct stage_cost stage)
{
    if (!replay->memory_idle_times || stage.copied_bytes == 0)
        return start_time + stage.us;
    const struct trace_rank *rank = &replay->trace->ranks.items[rank_index];
    double *idle_time = &replay->memory_idle_times[rank->node];
    *idle_time =
        MAX(*idle_time, replay->time) +
        rank->weight * stage.copied_bytes * get_us_per_byte(replay->machine, MEMORY_BANDWIDTH);
    return MAX(start_time + stage.us, *idle_time);
}

static void run_stage_on_core(struct replay *replay, int rank_index, struct stage_cost stage)
{
    struct rank_state *rank = &replay->ranks[rank_index];
    rank->clock = run_stage(replay, rank_index, rank->clock, stage);
}

static void post_send(struct replay *replay, int rank_index, int send)
{
    struct message_cost cost = get_message_cost(replay, send);
    run_stage_on_core(replay, rank_index, cost.send);
    struct event event = {.time = replay->ranks[rank_index].clock + cost.latency_us,
                          .kind = EVENT_START_FLOW,
                          .index = send};
    if (replay->trace->messages.items[send].path != PATH_INTER_NODE) {
        event.time = run_stage(replay, rank_index, event.time, cost.transfer);
        event.kind = EVENT_DELIVER_MESSAGE;
    }
    event_queue_push(&replay->events, event);
}

static void wait_for_recvs(struct replay *replay, int rank_index, const struct trace_op *op)
{
    struct stage_cost total = {};
    for (int i = op->first_message; i < op->first_message + op->message_count; i++) {
        const struct trace_message *message = &replay->trace->messages.items[i];
        if (message->is_send || replay->recv_states[i] == RECV_COMPLETE)
            continue;
        if (replay->recv_states[i] == RECV_ARRIVED || !message->is_matched) {
            struct stage_cost stage = get_message_cost(replay, i).recv;
            total.us += stage.us;
            total.copied_bytes += stage.copied_bytes;
            replay->recv_states[i] = RECV_COMPLETE;
        } else {
            replay->recv_states[i] = RECV_AWAITED;
            replay->ranks[rank_index].awaited_recv_count++;
        }
    }
    run_stage_on_core(replay, rank_index, total);
}

static void run_op(struct replay *replay, int rank_index, const struct trace_op *op)
{
    switch (op->kind) {
    case TRACE_SEND:
        post_send(replay, rank_index, op->first_message);
        break;
    case TRACE_WAIT:
        wait_for_recvs(replay, rank_index, op);
        break;
    case TRACE_COPY: {
        double bytes = op->amount * replay->block_bytes;
        double us = bytes * get_us_per_byte(replay->machine, COPY_BANDWIDTH);
        run_stage_on_core(replay, rank_index, (struct stage_cost){.us = us, .copied_bytes = bytes});
        break;
    }
    case TRACE_BARRIER:
        replay->ranks[rank_index].barrier_count += op->amount;
        replay->ranks[rank_index].is_in_barrier = true;
        break;
    }
}

/* Runs a rank until it blocks. With a memory bandwidth bound it also yields whenever its clock is
 * ahead of the simulation time, so that the copies of a node queue in time order. */
static void advance_rank(struct replay *replay, int rank_index)
{
    struct rank_state *rank = &replay->ranks[rank_index];
    int end_op = replay->trace->ranks.items[rank_index].end_op;
    while (rank->next_op < end_op && rank->awaited_recv_count == 0 && !rank->is_in_barrier) {
        if (replay->memory_idle_times && rank->clock > replay->time) {
            event_queue_push(&replay->events, (struct event){.time = rank->clock,
                                                             .kind = EVENT_RESUME_RANK,
                                                             .index = rank_index});
            return;
        }
        run_op(replay, rank_index, &replay->trace->ops.items[rank->next_op++]);
    }
}

static void deliver_message(struct replay *replay, int send)
{
    const struct trace_message *messages = replay->trace->messages.items;
    for (int recv = messages[send].next_recv; recv != NO_MESSAGE; recv = messages[recv].next_recv) {
        int rank_index = messages[recv].rank_index;
        struct rank_state *rank = &replay->ranks[rank_index];
        rank->clock = MAX(rank->clock, replay->time);
        if (replay->recv_states[recv] != RECV_AWAITED) {
            replay->recv_states[recv] = RECV_ARRIVED;
            continue;
        }
        run_stage_on_core(replay, rank_index, get_message_cost(replay, recv).recv);
        replay->recv_states[recv] = RECV_COMPLETE;
        if (--rank->awaited_recv_count == 0)
            advance_rank(replay, rank_index);
    }
}

static void start_flow(struct replay *replay, int send)
{
    const struct trace_message *message = &replay->trace->messages.items[send];
    struct flow flow = {.message = send,
                        .route = message->route,
                        .transfer_us = get_message_cost(replay, send).transfer.us,
                        .multiplicity = replay->trace->ranks.items[message->rank_index].weight};
    flow_network_add_flow(replay->network, flow, replay->time);
}

static void process_event(struct replay *replay, struct event event)
{
    replay->time = event.time;
    if (event.kind == EVENT_START_FLOW)
        start_flow(replay, event.index);
    else if (event.kind == EVENT_DELIVER_MESSAGE)
        deliver_message(replay, event.index);
    else
        advance_rank(replay, event.index);
}

/* At equal times, events precede the network step, so that simultaneous flows start together. */
static void run_until_idle(struct replay *replay)
{
    struct message_index_list completed = {};
    for (;;) {
        double step_time = flow_network_get_next_step_time(replay->network);
        if (replay->events.count > 0 && replay->events.items[0].time <= step_time) {
            process_event(replay, event_queue_pop(&replay->events));
            continue;
        }
        if (step_time == INFINITY)
            break;
        replay->time = step_time;
        flow_network_run_step(replay->network, &completed);
        for (size_t i = 0; i < completed.count; i++)
            deliver_message(replay, completed.items[i]);
    }
    free(completed.items);
}

static double get_max_clock(const struct replay *replay)
{
    double max_clock = 0;
    for (size_t i = 0; i < replay->trace->ranks.count; i++)
        max_clock = MAX(max_clock, replay->ranks[i].clock);
    return max_clock;
}

/* The dissemination algorithm, which the runtime uses for barriers and for its size allreduce. */
static double compute_barrier_us(const struct replay *replay)
{
    double us = 0;
    for (int64_t distance = 1; distance < replay->trace->rank_count; distance *= 2)
        us += compute_empty_message_us(replay->machine, distance < replay->trace->max_ranks_per_node
                                                            ? PATH_INTRA_NODE
                                                            : PATH_INTER_NODE);
    return us;
}

/* Releases the ranks that wait in the earliest barrier. Returns false if no rank waits in one. */
static bool release_barrier(struct replay *replay, double *completed_barrier_count)
{
    int rank_count = (int)replay->trace->ranks.count;
    double min_count = INFINITY;
    for (int i = 0; i < rank_count; i++)
        if (replay->ranks[i].is_in_barrier)
            min_count = MIN(min_count, replay->ranks[i].barrier_count);
    if (min_count == INFINITY)
        return false;
    replay->time =
        get_max_clock(replay) + (min_count - *completed_barrier_count) * compute_barrier_us(replay);
    *completed_barrier_count = min_count;
    for (int i = 0; i < rank_count; i++) {
        struct rank_state *rank = &replay->ranks[i];
        if (rank->is_in_barrier && rank->barrier_count == min_count) {
            rank->is_in_barrier = false;
            rank->clock = replay->time;
            advance_rank(replay, i);
        }
    }
    return true;
}

double replay_trace(const struct trace *trace, const struct machine *machine, double block_bytes)
{
    struct replay replay = {
        .trace = trace,
        .machine = machine,
        .block_bytes = block_bytes,
        .ranks = allocate_array(trace->ranks.count, sizeof *replay.ranks),
        .recv_states = allocate_array(trace->messages.count, sizeof *replay.recv_states),
        .network = flow_network_create(&trace->routing_table, machine->is_simulated)};
    if (isfinite(machine->constants[MEMORY_BANDWIDTH]))
        replay.memory_idle_times = allocate_array((size_t)trace->node_count, sizeof(double));
    for (int i = 0; i < (int)trace->ranks.count; i++) {
        replay.ranks[i].next_op = trace->ranks.items[i].first_op;
        advance_rank(&replay, i);
    }
    double completed_barrier_count = 0;
    do
        run_until_idle(&replay);
    while (release_barrier(&replay, &completed_barrier_count));

    double us =
        get_max_clock(&replay) + (trace->has_size_allreduce ? compute_barrier_us(&replay) : 0);
    free(replay.ranks);
    free(replay.recv_states);
    free(replay.memory_idle_times);
    flow_network_free(replay.network);
    free(replay.events.items);
    return us;
}
