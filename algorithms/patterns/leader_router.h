/* Node-aware aggregation for personalized blocks, as in MPI Advance. The blocks from one node to
 * another are gathered at a leader, cross the network in one message, and are scattered by a leader
 * there. Each node assigns its remote nodes to its ranks round-robin, by descending edge count. */
#ifndef XCHG_ALGORITHMS_PATTERNS_LEADER_ROUTER_H
#define XCHG_ALGORITHMS_PATTERNS_LEADER_ROUTER_H

#include "algorithms/patterns/routing.h"

/* Reads the parameters `inner` and `relays`. */
struct router leader_router_create(const struct problem *problem);

#endif
