#include "algorithms/patterns/lane_router.h"

#include "algorithms/patterns/stride_tree.h"

struct lane_router {
    const struct node_map *node_map;
    struct stride_tree inter_node;
    struct intra_node_trees intra_node;
    bool uses_relays;
};

/* The rank at which the block of `origin` enters `node`. */
static int get_ingress_rank(const struct node_map *node_map, int origin, int node)
{
    int local_rank = node_map->local_rank_by_rank[origin];
    int node_size = get_node_size(node_map, node);
    return get_node_member(node_map, node,
                           local_rank < node_size ? local_rank : local_rank % node_size);
}

static struct tree_edge *get_inter_node_edge(const struct lane_router *router, int origin, int node)
{
    const struct node_map *node_map = router->node_map;
    return &router->inter_node
                .edges[wrap_index(node - node_map->node_by_rank[origin], node_map->node_count)];
}

static void add_inter_node_hops(const struct lane_router *router, struct route *route, int node)
{
    int origin = route->block.origin;
    int receiver = get_ingress_rank(router->node_map, origin, node);
    while (!has_block(route, receiver)) {
        const struct tree_edge *edge = get_inter_node_edge(router, origin, node);
        node = wrap_index(node - edge->stride, router->node_map->node_count);
        int sender = get_ingress_rank(router->node_map, origin, node);
        add_hop(route, edge->round, sender, receiver);
        receiver = sender;
    }
}

static void route_block(const void *context, struct route *route)
{
    const struct lane_router *router = context;
    if (!router->uses_relays) {
        add_direct_hops(route);
        return;
    }
    for (int i = 0; i < route->destinations.count; i++) {
        int destination = route->destinations.ranks[i];
        int node = router->node_map->node_by_rank[destination];
        add_inter_node_hops(router, route, node);
        add_intra_node_hops(&router->intra_node, route,
                            get_ingress_rank(router->node_map, route->block.origin, node),
                            destination, router->inter_node.round_count);
    }
}

/* The largest sum of a rank's in-degree and out-degree, without self edges. */
static int find_max_degree(const struct graph *graph)
{
    int *degrees = allocate_array((size_t)graph->rank_count, sizeof *degrees);
    for (int source = 0; source < graph->rank_count; source++) {
        struct neighbors out = get_adjacent_ranks(&graph->out, source);
        for (int i = 0; i < out.count; i++) {
            degrees[source] += out.ranks[i] != source;
            degrees[out.ranks[i]] += out.ranks[i] != source;
        }
    }
    int max_degree = 0;
    for (int rank = 0; rank < graph->rank_count; rank++)
        max_degree = MAX(max_degree, degrees[rank]);
    free(degrees);
    return max_degree;
}

/* A send, a receive and the latency of a round each count as 1. */
bool should_use_relays(const struct problem *problem, int relayed_send_count,
                       int relayed_round_count)
{
    return is_parameter_equal(problem, "relays", "always") ||
           find_max_degree(problem->graph) + 1 > 2 * relayed_send_count + relayed_round_count;
}

/* Returns whether some rank has two destinations on one remote node. */
static bool mark_tree_targets(struct lane_router *router, const struct graph *graph)
{
    const struct node_map *node_map = router->node_map;
    int *stamp_by_node = allocate_array((size_t)node_map->node_count, sizeof(int));
    bool has_shared_node = false;
    for (int origin = 0; origin < graph->rank_count; origin++) {
        struct neighbors out = get_adjacent_ranks(&graph->out, origin);
        for (int i = 0; i < out.count; i++) {
            int node = node_map->node_by_rank[out.ranks[i]];
            get_inter_node_edge(router, origin, node)->is_target = true;
            mark_intra_node_target(&router->intra_node, get_ingress_rank(node_map, origin, node),
                                   out.ranks[i]);
            has_shared_node |=
                node != node_map->node_by_rank[origin] && stamp_by_node[node] == origin + 1;
            stamp_by_node[node] = origin + 1;
        }
    }
    free(stamp_by_node);
    return has_shared_node;
}

static void free_router(void *context)
{
    struct lane_router *router = context;
    free(router->inter_node.edges);
    intra_node_trees_free(&router->intra_node);
    free(router);
}

struct router lane_router_create(const struct problem *problem, bool message_per_block)
{
    const struct node_map *node_map = problem->node_map;
    struct lane_router *router = allocate_array(1, sizeof *router);
    *router = (struct lane_router){.node_map = node_map,
                                   .inter_node = stride_tree_create(node_map->node_count),
                                   .intra_node = intra_node_trees_create(node_map)};
    bool has_shared_node = mark_tree_targets(router, problem->graph);
    stride_tree_build(&router->inter_node, get_int_parameter(problem, "outer"));
    intra_node_trees_build(&router->intra_node, get_int_parameter(problem, "inner"));
    /* Without packing, relays help only if they send fewer blocks over the network. */
    router->uses_relays =
        message_per_block
            ? has_shared_node || is_parameter_equal(problem, "relays", "always")
            : should_use_relays(problem,
                                router->inter_node.stride_count + router->intra_node.stride_count,
                                router->inter_node.round_count + router->intra_node.round_count);
    return (struct router){.route_block = route_block,
                           .free_context = free_router,
                           .context = router,
                           .window = PIPELINED,
                           .message_per_block = message_per_block};
}
