/* Neighborhood algorithms that forward blocks. Such an algorithm is a router, which gives the hops
 * of one block at a time; this module merges the hops of all blocks into messages. */
#ifndef XCHG_ALGORITHMS_PATTERNS_ROUTING_H
#define XCHG_ALGORITHMS_PATTERNS_ROUTING_H

#include "algorithms/algorithm.h"

/* The route of one block: a multicast tree in a gather, and otherwise the path of one edge. */
struct route {
    struct block block;
    struct neighbors destinations; /* none is negative; some may repeat, or be the origin */
    unsigned stamp;                /* unique to this route */
    unsigned *stamp_by_rank;       /* of the last route that reached each rank */
    struct route_table *table;
};

static inline bool has_block(const struct route *route, int rank)
{
    return route->stamp_by_rank[rank] == route->stamp;
}

/* Hops may be added in any order, but at most one may end at each rank. */
void add_hop(struct route *route, int round, int sender, int receiver);

/* Adds a hop from the origin in round 0 to each destination that the route has not reached. */
void add_direct_hops(struct route *route);

struct router {
    void (*route_block)(const void *context, struct route *route);
    void (*free_context)(void *context);
    void *context;
    int window;             /* of the schedule */
    bool message_per_block; /* more messages, but no packing */
};

/* For an algorithm's `prepare`, `build_schedule` and `release`. The table owns the context. */
void *route_table_create(struct router router);
void route_table_build_schedule(const struct problem *problem, struct schedule *schedule);
void route_table_free(void *prepared);

#endif
