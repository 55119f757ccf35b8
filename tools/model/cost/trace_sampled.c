/* The trace of a schedule that is too large to bind. A run of similar rounds, or of similar
 * messages in a round, is represented by a few weighted samples. Copies are estimated: an
 * all-to-all packs each message of several blocks, and then copies every block once more into the
 * receive buffer. Variable-size blocks have the mean size, and need a header in every round but the
 * last. */
#include "tools/model/cost/trace.h"

#include "common/base/random.h"

constexpr int MAX_SAMPLES_PER_RUN = 32;

/* Above this many rounds, or messages in a round, short runs are merged even if their block counts
 * differ, by a factor of up to MAX_MERGE_RATIO. */
constexpr int MAX_RUN_COUNT = 256;
constexpr int MAX_MERGE_RATIO = 8;

struct trace_sampler {
    struct trace *trace;
    const struct trace_input *input;
    bool has_packed_messages;
    ARRAY(int) round_starts; /* the first message of each sampled round */
    size_t completed_round_count;
    int barrier_count;
};

/* The middle index of stratum `sample` when `count` items are split into `sample_count` strata. */
static size_t get_sample_index(size_t sample, size_t sample_count, size_t count)
{
    return (2 * sample + 1) * count / (2 * sample_count);
}

static bool is_intra_node(const struct trace_sampler *sampler, const struct message *message)
{
    const struct problem *problem = sampler->input->problem;
    const int *node_by_rank = problem->node_map->node_by_rank;
    return node_by_rank[message->peer] == node_by_rank[problem->rank];
}

static bool are_messages_equivalent(const struct trace_sampler *sampler, const struct message *a,
                                    const struct message *b)
{
    return a->count == b->count && is_intra_node(sampler, a) == is_intra_node(sampler, b);
}

static bool can_merge_counts(size_t a, size_t b)
{
    return MAX(a, b) <= MAX_MERGE_RATIO * MAX(MIN(a, b), 1);
}

/* `sample` has its direction and weights set. */
static void add_sampled_message(struct trace_sampler *sampler, const struct message *message,
                                struct trace_message sample)
{
    const struct trace_input *input = sampler->input;
    const struct block_size_stats *stats = &input->size_stats;
    sample.peer = message->peer;
    sample.round = message->round;
    sample.volume =
        (float)((double)message->count * stats->mean_volume / input->schedule->segment_count);
    if (message->count == 1 && stats->nonempty_fraction > 0) {
        sample.volume /= (float)stats->nonempty_fraction;
        sample.multiplicity *= (float)stats->nonempty_fraction;
    }
    if (message->count > 1 && !is_gather(input->problem->collective)) {
        if (input->sizes && message->round < input->schedule->round_count - 1)
            sample.header_length_count = (float)message->count;
        if (sample.is_send) {
            trace_add_copy(sampler->trace,
                           sample.volume * sample.multiplicity * sample.round_count);
            sampler->has_packed_messages = true;
        }
    }
    trace_add_message(sampler->trace, input, sample);
}

/* A run with a single sample draws it at random, since the peers may repeat periodically. */
static void sample_messages(struct trace_sampler *sampler, const struct message *messages,
                            size_t first, size_t end, struct trace_message sample)
{
    size_t min_length = end - first > MAX_RUN_COUNT ? (end - first) / MAX_SAMPLES_PER_RUN : 1;
    for (size_t length = 0; first < end; first += length) {
        const struct message *run = &messages[first];
        for (length = 1; first + length < end; length++)
            if (length < min_length ? !can_merge_counts(run->count, run[length].count)
                                    : !are_messages_equivalent(sampler, run, &run[length]))
                break;
        size_t sample_count = MIN((length - 1) / min_length + 1, MAX_SAMPLES_PER_RUN);
        sample.multiplicity = (float)length / (float)sample_count;
        for (size_t i = 0; i < sample_count; i++) {
            size_t index = sample_count == 1 ? hash_u64(first) % length
                                             : get_sample_index(i, sample_count, length);
            add_sampled_message(sampler, &run[index], sample);
        }
    }
}

/* Adds a wait that leaves at most `max_in_flight` sampled rounds incomplete. */
static void wait_for_rounds(struct trace_sampler *sampler, size_t max_in_flight)
{
    if (sampler->round_starts.count - sampler->completed_round_count <= max_in_flight)
        return;
    int first = sampler->round_starts.items[sampler->completed_round_count];
    sampler->completed_round_count = sampler->round_starts.count - max_in_flight;
    int end = max_in_flight > 0 ? sampler->round_starts.items[sampler->completed_round_count]
                                : (int)sampler->trace->messages.count;
    trace_add_op(sampler->trace, (struct trace_op){.kind = TRACE_WAIT,
                                                   .first_message = first,
                                                   .message_count = end - first});
}

static void add_barriers_before(struct trace_sampler *sampler, int round)
{
    if (sampler->input->schedule->lockstep && round > sampler->barrier_count) {
        trace_add_op(sampler->trace,
                     (struct trace_op){.kind = TRACE_BARRIER,
                                       .amount = (float)(round - sampler->barrier_count)});
        sampler->barrier_count = round;
    }
}

/* Without block identities, a pipelined round is assumed to depend on the previous round. */
static void add_sampled_round(struct trace_sampler *sampler, const struct round *round,
                              float round_count)
{
    const struct schedule *schedule = sampler->input->schedule;
    wait_for_rounds(sampler, schedule->window == PIPELINED ? 0 : (size_t)schedule->window - 1);
    add_barriers_before(sampler, round->number);
    APPEND(sampler->round_starts, (int)sampler->trace->messages.count);
    sample_messages(sampler, schedule->recvs.messages.items, round->first_recv, round->end_recv,
                    (struct trace_message){.round_count = round_count});
    sample_messages(sampler, schedule->sends.messages.items, round->first_send, round->end_send,
                    (struct trace_message){.is_send = true, .round_count = round_count});
}

static bool are_rounds_equivalent(const struct trace_sampler *sampler, const struct round *a,
                                  const struct round *b)
{
    const struct message *sends = sampler->input->schedule->sends.messages.items;
    size_t send_count = a->end_send - a->first_send;
    if (send_count != b->end_send - b->first_send ||
        a->end_recv - a->first_recv != b->end_recv - b->first_recv)
        return false;
    for (size_t i = 0; i < send_count; i++)
        if (!are_messages_equivalent(sampler, &sends[a->first_send + i], &sends[b->first_send + i]))
            return false;
    return true;
}

static size_t count_sent_blocks(const struct schedule *schedule, const struct round *round)
{
    size_t block_count = 0;
    for (size_t i = round->first_send; i < round->end_send; i++)
        block_count += schedule->sends.messages.items[i].count;
    return block_count;
}

/* Samples the run of similar rounds that starts at `round`, and advances `round` to its last. */
static void sample_rounds(struct trace_sampler *sampler, struct round *round)
{
    const struct schedule *schedule = sampler->input->schedule;
    size_t min_length = (size_t)schedule->round_count / MAX_RUN_COUNT + 1;
    size_t block_count = count_sent_blocks(schedule, round);
    size_t length = 1;
    for (struct round next = *round; advance_round(schedule, &next); length++)
        if (length < min_length ? !can_merge_counts(block_count, count_sent_blocks(schedule, &next))
                                : !are_rounds_equivalent(sampler, round, &next))
            break;
    size_t sample_count = MIN((length - 1) / min_length + 1, MAX_SAMPLES_PER_RUN);
    size_t sample = 0;
    for (size_t i = 0, sample_index = get_sample_index(0, sample_count, length); i < length; i++) {
        if (i > 0)
            advance_round(schedule, round);
        if (i == sample_index) {
            add_sampled_round(sampler, round, (float)length / (float)sample_count);
            sample_index = get_sample_index(++sample, sample_count, length);
        }
    }
}

void build_sampled_trace(struct trace *trace, const struct trace_input *input)
{
    struct trace_sampler sampler = {.trace = trace, .input = input};
    for (struct round round = {}; advance_round(input->schedule, &round);)
        sample_rounds(&sampler, &round);
    wait_for_rounds(&sampler, 0);
    add_barriers_before(&sampler, input->schedule->round_count - 1);
    int copied_block_count = sampler.has_packed_messages ? get_recv_block_count(input->problem) : 1;
    trace_add_copy(trace, copied_block_count * input->size_stats.mean_volume);
    free(sampler.round_starts.items);
}
