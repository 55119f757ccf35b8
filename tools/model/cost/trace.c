#include "tools/model/cost/trace.h"

#include <math.h>

void trace_add_rank(struct trace *trace, const struct problem *problem, int weight)
{
    APPEND(trace->ranks, (struct trace_rank){.rank = problem->rank,
                                             .node = problem->node_map->node_by_rank[problem->rank],
                                             .weight = (float)weight,
                                             .first_op = (int)trace->ops.count,
                                             .end_op = (int)trace->ops.count,
                                             .forwarded_volume = NAN,
                                             .staging_volume = NAN});
}

void trace_add_op(struct trace *trace, struct trace_op op)
{
    APPEND(trace->ops, op);
    trace_get_last_rank(trace)->end_op++;
}

void trace_add_copy(struct trace *trace, double volume)
{
    if (volume > 0)
        trace_add_op(trace, (struct trace_op){.kind = TRACE_COPY, .amount = (float)volume});
}

void trace_add_message(struct trace *trace, const struct trace_input *input,
                       struct trace_message message)
{
    if (input->problem->node_map->node_by_rank[message.peer] != trace_get_last_rank(trace)->node)
        message.path = PATH_INTER_NODE;
    else
        message.path = input->uses_shared_memory ? PATH_SHARED_MEMORY : PATH_INTRA_NODE;
    message.rank_index = (int)trace->ranks.count - 1;
    message.next_recv = NO_MESSAGE;
    if (message.is_send && message.multiplicity > 0)
        trace_add_op(trace, (struct trace_op){.kind = TRACE_SEND,
                                              .first_message = (int)trace->messages.count,
                                              .message_count = 1});
    APPEND(trace->messages, message);
}

void trace_free(struct trace *trace)
{
    free(trace->ranks.items);
    free(trace->ops.items);
    free(trace->messages.items);
    routing_table_free(&trace->routing_table);
    *trace = (struct trace){};
}
