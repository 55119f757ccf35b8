/* The cost of a message without contention. */
#ifndef XCHG_TOOLS_MODEL_COST_MESSAGE_COST_H
#define XCHG_TOOLS_MODEL_COST_MESSAGE_COST_H

#include "tools/model/cost/trace.h"

/* One stage of a message: its duration, and the bytes that it copies in the node's memory. */
struct stage_cost {
    double us, copied_bytes;
};

struct message_cost {
    struct stage_cost send, transfer, recv; /* `send` and `recv` occupy a core */
    double latency_us;
};

/* The total over all messages that `message` represents. */
struct message_cost compute_message_cost(const struct trace *trace,
                                         const struct trace_message *message,
                                         const struct machine *machine, double block_bytes);

/* The end-to-end time of one empty message. */
double compute_empty_message_us(const struct machine *machine, enum message_path path);

#endif
