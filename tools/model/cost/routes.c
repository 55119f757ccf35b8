#include "tools/model/cost/routes.h"

#include "common/schedule/block_index.h"
#include "common/topology/factorization.h"

/* A link is identified by the node, switch or group that owns it, and a port. Ports from
 * FIRST_SWITCH_PORT up belong to switches. */
enum { INJECTION_PORT, EJECTION_PORT, FIRST_SWITCH_PORT };

struct route_builder {
    struct fabric fabric;
    struct network network;
    int node_count;
    bool uses_symmetry;
    struct block_index route_index; /* keyed by (source, destination) */
    struct routing_table table;
    ARRAY(struct block) link_keys; /* by hop: (owner, port) */
    size_t *route_links;           /* scratch space for network_get_route */
};

/* The shape of the smallest 2-D torus with at least `node_count` nodes and an aspect ratio <= 2. */
static struct shape find_torus_shape(int node_count)
{
    for (;; node_count++) {
        struct shape shape = find_balanced_shape(node_count, 2);
        if (shape.extents[0] <= 2 * shape.extents[1])
            return shape;
    }
}

struct network get_machine_network(const struct machine *machine, int node_count)
{
    if (machine->topology)
        return *machine->topology;
    if (machine->fabric.kind == FABRIC_TORUS) {
        struct shape shape = find_torus_shape(MAX(node_count, machine->fabric.min_node_count));
        return make_grid_network(NETWORK_TORUS, &shape);
    }
    if (machine->fabric.kind == FABRIC_HYPERCUBE)
        return make_binary_network(NETWORK_HYPERCUBE, node_count);
    return (struct network){.rank_count = node_count};
}

struct route_builder *route_builder_create(const struct machine *machine, int node_count,
                                           bool uses_symmetry, size_t max_route_count)
{
    struct route_builder *builder = allocate_array(1, sizeof *builder);
    *builder = (struct route_builder){.fabric = machine->fabric,
                                      .network = get_machine_network(machine, node_count),
                                      .node_count = node_count,
                                      .uses_symmetry = uses_symmetry,
                                      .route_index = block_index_create(max_route_count)};
    builder->route_links =
        allocate_array((size_t)builder->network.rank_count, sizeof *builder->route_links);
    return builder;
}

/* The hop consists of `width` parallel links. With symmetry it carries the corresponding messages
 * of `sharing_node_count` nodes; 0 marks a link that is then never the bottleneck. */
static void append_hop(struct route_builder *builder, int owner, int port, int sharing_node_count,
                       int width)
{
    APPEND(builder->link_keys, make_block(builder->uses_symmetry ? 0 : owner, port));
    float load = builder->uses_symmetry ? (float)sharing_node_count : 1;
    APPEND(builder->table.hops, (struct hop){.load_factor = load / (float)width});
}

/* The destination selects the spine. */
static void append_fat_tree_hops(struct route_builder *builder, int source, int destination)
{
    const struct fabric *fabric = &builder->fabric;
    int source_leaf = source / fabric->nodes_per_switch;
    int destination_leaf = destination / fabric->nodes_per_switch;
    if (source_leaf == destination_leaf)
        return;
    int uplink_port = FIRST_SWITCH_PORT + destination % fabric->spine_count;
    append_hop(builder, source_leaf, uplink_port, 0, 1);
    append_hop(builder, destination_leaf, uplink_port + fabric->spine_count, 0, 1);
}

static void append_intra_group_hop(struct route_builder *builder, int router, int next_router)
{
    const struct fabric *fabric = &builder->fabric;
    if (router != next_router)
        append_hop(builder, router,
                   FIRST_SWITCH_PORT + wrap_index(next_router - router, fabric->routers_per_group),
                   fabric->nodes_per_switch, 1);
}

/* Router g of a group has the global link to group g. */
static void append_dragonfly_hops(struct route_builder *builder, int source, int destination)
{
    const struct fabric *fabric = &builder->fabric;
    int routers_per_group = fabric->routers_per_group;
    int nodes_per_group = fabric->nodes_per_switch * routers_per_group;
    int source_group = source / nodes_per_group;
    int destination_group = destination / nodes_per_group;
    int router = source / fabric->nodes_per_switch;
    if (source_group != destination_group) {
        int group_count = (builder->node_count - 1) / nodes_per_group + 1;
        int distance = wrap_index(destination_group - source_group, group_count);
        append_intra_group_hop(builder, router,
                               source_group * routers_per_group +
                                   destination_group % routers_per_group);
        append_hop(builder, source_group, FIRST_SWITCH_PORT + routers_per_group + distance,
                   nodes_per_group, fabric->global_link_count);
        router = destination_group * routers_per_group + source_group % routers_per_group;
    }
    append_intra_group_hop(builder, router, destination / fabric->nodes_per_switch);
}

/* Returns the route's length. With symmetry, consecutive links in one direction merge into one hop
 * with their total load, which bounds the hop count of long routes. */
static int append_network_hops(struct route_builder *builder, int source, int destination)
{
    size_t layer_size = (size_t)builder->network.rank_count;
    const size_t *links = builder->route_links;
    int length = network_get_route(&builder->network, source, destination, builder->route_links);
    for (int i = 0, run_length = 1; i < length; i += run_length) {
        size_t layer = links[i] / layer_size;
        for (run_length = 1; builder->uses_symmetry && i + run_length < length; run_length++)
            if (links[i + run_length] / layer_size != layer)
                break;
        append_hop(builder, (int)(links[i] % layer_size), (int)layer, run_length, 1);
    }
    return length;
}

/* Returns the route's length. */
static int append_fabric_hops(struct route_builder *builder, int source, int destination)
{
    size_t first_hop = builder->table.hops.count;
    append_hop(builder, source, INJECTION_PORT, 1, 1);
    if (builder->fabric.kind == FABRIC_DRAGONFLY)
        append_dragonfly_hops(builder, source, destination);
    else
        append_fat_tree_hops(builder, source, destination);
    append_hop(builder, destination, EJECTION_PORT, 1, 1);
    return (int)(builder->table.hops.count - first_hop);
}

int find_or_add_route(struct route_builder *builder, int source, int destination)
{
    struct routing_table *table = &builder->table;
    size_t index = block_index_lookup(&builder->route_index, make_block(source, destination));
    if (index == table->routes.count) {
        struct route route = {.first_hop = (int)table->hops.count};
        route.length = builder->network.layer_count > 0
                           ? append_network_hops(builder, source, destination)
                           : append_fabric_hops(builder, source, destination);
        route.hop_count = (int)table->hops.count - route.first_hop;
        APPEND(table->routes, route);
    }
    return (int)index;
}

struct routing_table route_builder_finish(struct route_builder *builder)
{
    struct routing_table table = builder->table;
    size_t max_link_count = table.hops.count;
    if (builder->network.layer_count > 0)
        max_link_count = MIN(max_link_count, network_count_links(&builder->network));
    struct block_index link_index = block_index_create(max_link_count);
    for (size_t i = 0; i < table.hops.count; i++)
        table.hops.items[i].link =
            (int)block_index_lookup(&link_index, builder->link_keys.items[i]);
    table.link_count = (int)link_index.count;
    block_index_free(&link_index);
    block_index_free(&builder->route_index);
    free(builder->link_keys.items);
    free(builder->route_links);
    free(builder);
    return table;
}

void routing_table_free(struct routing_table *table)
{
    free(table->routes.items);
    free(table->hops.items);
}
