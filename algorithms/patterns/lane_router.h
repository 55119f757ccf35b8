/* Two-level routing. A block crosses the network in its lane, the ranks with its origin's local
 * rank, and enters each node at most once; it is then forwarded inside the node. Both levels follow
 * a stride tree built for the offsets that the graph uses. At radix r, a rank sends about
 * (r - 1) log_r P messages at most, whatever its degree. */
#ifndef XCHG_ALGORITHMS_PATTERNS_LANE_ROUTER_H
#define XCHG_ALGORITHMS_PATTERNS_LANE_ROUTER_H

#include "algorithms/patterns/parameters.h"
#include "algorithms/patterns/routing.h"

/* Reads the parameters `inner`, `outer` and `relays`. */
struct router lane_router_create(const struct problem *problem, bool message_per_block);

/* Whether to forward blocks: with `relays=always`, or if some rank would otherwise post more sends
 * and receives than the given counts imply. */
bool should_use_relays(const struct problem *problem, int relayed_send_count,
                       int relayed_round_count);

/* Initializer of struct parameter. */
#define RELAYS_PARAMETER                                                                           \
    .name = "relays", .help = "forward blocks only if that gives fewer messages, or always",       \
    .kind = PARAMETER_CHOICE, .choices = "fewer|always", .default_value = "fewer"

#endif
