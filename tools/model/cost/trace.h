/* The operations of a sample of ranks in one call: the input of a replay. Volumes are in blocks, so
 * one trace serves every block size. */
#ifndef XCHG_TOOLS_MODEL_COST_TRACE_H
#define XCHG_TOOLS_MODEL_COST_TRACE_H

#include "tools/model/cost/block_sizes.h"
#include "tools/model/cost/routes.h"

constexpr int NO_MESSAGE = -1;

enum message_path { PATH_SHARED_MEMORY, PATH_INTRA_NODE, PATH_INTER_NODE };

/* A send or a receive. In a sampled trace it represents `multiplicity` similar messages in each of
 * `round_count` rounds. */
struct trace_message {
    int rank_index, peer, round;
    enum message_path path;
    bool is_send;
    bool is_matched; /* of a receive: some send completes it */
    float volume;
    float header_length_count; /* block lengths in its header */
    float multiplicity;        /* 0 for an empty message, which is not sent */
    float round_count;
    int route;     /* of an inter-node send */
    int next_recv; /* links a send to the list of receives that it completes */
};

enum trace_op_kind { TRACE_SEND, TRACE_WAIT, TRACE_COPY, TRACE_BARRIER };

struct trace_op {
    enum trace_op_kind kind;
    int first_message, message_count; /* a wait skips the sends in this range */
    float amount;                     /* the volume copied, or the number of barriers */
};

struct trace_rank {
    int rank, node;
    float weight; /* ranks of its node that it represents */
    int first_op, end_op;
    double forwarded_volume; /* at its peak; NaN in a sampled trace */
    double staging_volume;   /* memory beyond the user's buffers; NaN in a sampled trace */
};

struct trace {
    int rank_count, node_count, max_ranks_per_node; /* of the whole problem */
    ARRAY(struct trace_rank) ranks;
    ARRAY(struct trace_op) ops;
    ARRAY(struct trace_message) messages;
    struct routing_table routing_table;
    bool has_separate_headers;
    bool has_size_allreduce; /* an allreduce of the largest block size precedes the exchange */
};

struct trace_input {
    const struct problem *problem;
    const struct schedule *schedule;
    bool uses_shared_memory;
    const struct block_sizes *sizes;    /* null unless the executor for variable counts runs it */
    struct block_size_stats size_stats; /* of `sizes` */
};

/* Each appends the operations of `input` to the trace's last rank. The first reads them from the
 * bound program, and fails if binding does. The second needs only a `counts_only` schedule, and
 * samples runs of similar messages. */
[[nodiscard]] bool build_exact_trace(struct trace *trace, const struct trace_input *input,
                                     struct error *error);
void build_sampled_trace(struct trace *trace, const struct trace_input *input);

/* Links each receive to its send. `is_complete`: the trace has every message of every rank. */
void trace_match_messages(struct trace *trace, const struct node_map *node_map, bool is_complete);

void trace_free(struct trace *trace);

void trace_add_rank(struct trace *trace, const struct problem *problem, int weight);
void trace_add_op(struct trace *trace, struct trace_op op);
void trace_add_copy(struct trace *trace, double volume);

/* Also adds the TRACE_SEND of a send that is not empty. */
void trace_add_message(struct trace *trace, const struct trace_input *input,
                       struct trace_message message);

static inline struct trace_rank *trace_get_last_rank(const struct trace *trace)
{
    return &trace->ranks.items[trace->ranks.count - 1];
}

#endif
