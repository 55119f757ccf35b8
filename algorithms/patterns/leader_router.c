#include "algorithms/patterns/leader_router.h"

#include "algorithms/patterns/lane_router.h"
#include "algorithms/patterns/stride_tree.h"

enum pair_end { SOURCE, DESTINATION };

/* An ordered pair of different nodes with edges between them. Arrays are indexed by pair_end. */
struct node_pair {
    int nodes[2], leaders[2];
    int edge_count;
};

struct leader_router {
    const struct node_map *node_map;
    ARRAY(struct node_pair) pairs; /* sorted by compare_pair_nodes */
    struct intra_node_trees trees;
    bool uses_relays;
};

static int compare_pair_nodes(const void *left, const void *right)
{
    const int *a = ((const struct node_pair *)left)->nodes;
    const int *b = ((const struct node_pair *)right)->nodes;
    return a[SOURCE] != b[SOURCE] ? a[SOURCE] - b[SOURCE] : a[DESTINATION] - b[DESTINATION];
}

static int compare_pair_edge_counts(const void *left, const void *right)
{
    int difference = ((const struct node_pair *)right)->edge_count -
                     ((const struct node_pair *)left)->edge_count;
    return difference ? difference : compare_pair_nodes(left, right);
}

static void list_node_pairs(struct leader_router *router, const struct graph *graph)
{
    const struct node_map *node_map = router->node_map;
    size_t *end_by_node = allocate_array((size_t)node_map->node_count, sizeof *end_by_node);
    for (int source = 0; source < node_map->node_count; source++) {
        size_t first_pair = router->pairs.count;
        for (int local_rank = 0; local_rank < get_node_size(node_map, source); local_rank++) {
            struct neighbors out =
                get_adjacent_ranks(&graph->out, get_node_member(node_map, source, local_rank));
            for (int i = 0; i < out.count; i++) {
                int node = node_map->node_by_rank[out.ranks[i]];
                if (node == source)
                    continue;
                if (end_by_node[node] <= first_pair) {
                    APPEND(router->pairs, (struct node_pair){.nodes = {source, node}});
                    end_by_node[node] = router->pairs.count;
                }
                router->pairs.items[end_by_node[node] - 1].edge_count++;
            }
        }
    }
    free(end_by_node);
}

/* Returns the largest number of pairs that one rank leads at `end`. */
static int assign_leaders(struct leader_router *router, enum pair_end end)
{
    const struct node_map *node_map = router->node_map;
    int *pair_counts = allocate_array((size_t)node_map->node_count, sizeof *pair_counts);
    int max_pair_count = 0;
    for (size_t i = 0; i < router->pairs.count; i++) {
        struct node_pair *pair = &router->pairs.items[i];
        int node = pair->nodes[end];
        int node_size = get_node_size(node_map, node);
        int index = pair_counts[node]++;
        /* Receivers are assigned from the last rank down, so that few ranks lead at both ends. */
        pair->leaders[end] = get_node_member(
            node_map, node, end == SOURCE ? index % node_size : node_size - 1 - index % node_size);
        max_pair_count = MAX(max_pair_count, index / node_size + 1);
    }
    free(pair_counts);
    return max_pair_count;
}

/* Returns null for an edge inside a node. */
static const struct node_pair *find_node_pair(const struct leader_router *router, int origin,
                                              int destination)
{
    const int *node_by_rank = router->node_map->node_by_rank;
    struct node_pair key = {.nodes = {node_by_rank[origin], node_by_rank[destination]}};
    if (key.nodes[SOURCE] == key.nodes[DESTINATION])
        return nullptr;
    return bsearch(&key, router->pairs.items, router->pairs.count, sizeof key, compare_pair_nodes);
}

static void mark_tree_targets(struct leader_router *router, const struct graph *graph)
{
    for (int origin = 0; origin < graph->rank_count; origin++) {
        struct neighbors out = get_adjacent_ranks(&graph->out, origin);
        for (int i = 0; i < out.count; i++) {
            const struct node_pair *pair = find_node_pair(router, origin, out.ranks[i]);
            mark_intra_node_target(&router->trees, origin,
                                   pair ? pair->leaders[SOURCE] : out.ranks[i]);
            if (pair)
                mark_intra_node_target(&router->trees, pair->leaders[DESTINATION], out.ranks[i]);
        }
    }
}

static void route_block(const void *context, struct route *route)
{
    const struct leader_router *router = context;
    if (!router->uses_relays) {
        add_direct_hops(route);
        return;
    }
    int origin = route->block.origin;
    int destination = route->destinations.ranks[0];
    const struct node_pair *pair = find_node_pair(router, origin, destination);
    add_intra_node_hops(&router->trees, route, origin, pair ? pair->leaders[SOURCE] : destination,
                        0);
    if (!pair)
        return;
    int network_round = router->trees.round_count;
    add_hop(route, network_round, pair->leaders[SOURCE], pair->leaders[DESTINATION]);
    add_intra_node_hops(&router->trees, route, pair->leaders[DESTINATION], destination,
                        network_round + 1);
}

static void free_router(void *context)
{
    struct leader_router *router = context;
    free(router->pairs.items);
    intra_node_trees_free(&router->trees);
    free(router);
}

static void sort_node_pairs(struct leader_router *router,
                            int (*compare)(const void *, const void *))
{
    if (router->pairs.count > 0)
        qsort(router->pairs.items, router->pairs.count, sizeof *router->pairs.items, compare);
}

struct router leader_router_create(const struct problem *problem)
{
    struct leader_router *router = allocate_array(1, sizeof *router);
    router->node_map = problem->node_map;
    router->trees = intra_node_trees_create(problem->node_map);
    list_node_pairs(router, problem->graph);
    sort_node_pairs(router, compare_pair_edge_counts);
    int network_send_count = assign_leaders(router, SOURCE);
    assign_leaders(router, DESTINATION);
    sort_node_pairs(router, compare_pair_nodes);
    mark_tree_targets(router, problem->graph);
    intra_node_trees_build(&router->trees, get_int_parameter(problem, "inner"));
    router->uses_relays =
        should_use_relays(problem, 2 * router->trees.stride_count + network_send_count,
                          2 * router->trees.round_count + 1);
    return (struct router){.route_block = route_block,
                           .free_context = free_router,
                           .context = router,
                           .window = PIPELINED};
}
