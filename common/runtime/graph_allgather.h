/* A rank passes only its own neighbors to MPI. Algorithms that forward blocks need all ranks'. */
#ifndef XCHG_RUNTIME_GRAPH_ALLGATHER_H
#define XCHG_RUNTIME_GRAPH_ALLGATHER_H

#include "common/runtime/team.h"

/* Collective; fails on all ranks or on none. Fills `graph->out` only, without MPI_PROC_NULL. Free
 * the graph also on failure. */
[[nodiscard]] bool allgather_graph(const struct team *team, const struct neighbors *destinations,
                                   struct graph *graph, struct error *error);

#endif
