/* A flow-level network simulation: messages share link bandwidth by max-min fairness. */
#ifndef XCHG_TOOLS_MODEL_COST_FLOWS_H
#define XCHG_TOOLS_MODEL_COST_FLOWS_H

#include "tools/model/cost/routes.h"

struct flow {
    int message, route;
    double transfer_us;  /* without contention */
    double multiplicity; /* identical concurrent messages that it represents */
};

NAMED_ARRAY(message_index_list, int);

struct flow_network;

/* With `weights_by_length`, a flow's share is inversely proportional to its route's length, as in
 * SimGrid. */
struct flow_network *flow_network_create(const struct routing_table *table, bool weights_by_length);
void flow_network_free(struct flow_network *network);

/* `time` must not decrease between calls. */
void flow_network_add_flow(struct flow_network *network, struct flow flow, double time);

/* Infinity while there are no flows. */
double flow_network_get_next_step_time(const struct flow_network *network);

/* Advances to the next step time, and lists the messages that complete then. */
void flow_network_run_step(struct flow_network *network, struct message_index_list *completed);

#endif
