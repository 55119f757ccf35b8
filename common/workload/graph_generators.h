/* Generated topology graphs. `argument` is the text after the first colon of -N. */
#ifndef XCHG_WORKLOAD_GRAPH_GENERATORS_H
#define XCHG_WORKLOAD_GRAPH_GENERATORS_H

#include "common/workload/graphs.h"

typedef bool graph_factory_fn(const char *argument, const struct graph_request *request,
                              struct named_graph *result, struct error *error);

graph_factory_fn make_random_graph, make_cart_graph, make_moore_graph;

#endif
