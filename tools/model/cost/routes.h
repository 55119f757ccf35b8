/* The links that inter-node messages cross. */
#ifndef XCHG_TOOLS_MODEL_COST_ROUTES_H
#define XCHG_TOOLS_MODEL_COST_ROUTES_H

#include "tools/model/cost/machine.h"
#include "tools/model/cost/network.h"

/* One directed link of a route. The link's load is `load_factor` times the route's traffic. */
struct hop {
    int link;
    float load_factor;
};

struct route {
    int first_hop, hop_count;
    int length; /* in physical links; with symmetry, one hop may represent several */
};

struct routing_table {
    ARRAY(struct route) routes;
    ARRAY(struct hop) hops;
    int link_count;
};

struct route_builder;

/* With `uses_symmetry`, all routes start at one node, whose links represent the corresponding links
 * of all nodes. */
struct route_builder *route_builder_create(const struct machine *machine, int node_count,
                                           bool uses_symmetry, size_t max_route_count);

/* Returns the index of the route between two nodes, and adds the route if it is new. */
int find_or_add_route(struct route_builder *builder, int source, int destination);

/* Frees `builder`. The caller frees the table. */
struct routing_table route_builder_finish(struct route_builder *builder);
void routing_table_free(struct routing_table *table);

/* The machine's explicit topology, or its torus or hypercube of at least `node_count` nodes;
 * NETWORK_NONE for a fat tree or a dragonfly. */
struct network get_machine_network(const struct machine *machine, int node_count);

#endif
