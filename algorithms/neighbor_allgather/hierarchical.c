/* Node-aware neighborhood allgather: a block enters each node at most once, and is then forwarded
 * to its destinations there. See lane_router.h. */
#include "algorithms/patterns/lane_router.h"

static void *prepare_routes(const struct problem *problem)
{
    return route_table_create(
        lane_router_create(problem, is_parameter_equal(problem, "pack", "no")));
}

/* Packed small blocks cost per message, which radix 2 minimizes. Unpacked large blocks cost per
 * hop, so they take one hop per level. */
static void append_default_radix(const struct problem *problem, int level_size,
                                 struct string_list *values)
{
    string_list_add(values, "%d",
                    is_parameter_equal(problem, "pack", "no") ? MAX(level_size, 2) : 2);
}

static void get_default_inner(const struct problem *problem, struct string_list *values)
{
    append_default_radix(problem, problem->node_map->max_ranks_per_node, values);
}

static void get_default_outer(const struct problem *problem, struct string_list *values)
{
    append_default_radix(problem, problem->node_map->node_count, values);
}

const struct algorithm neighbor_allgather_hierarchical = {
    .name = "hierarchical",
    .summary = "a block enters each node once and is forwarded there, on trees built for the graph",
    .parameters = {{.name = "inner",
                    .help = "intra-node radix; with pack=no, the ranks per node",
                    .min = 2,
                    .default_value = "2",
                    .get_default = get_default_inner,
                    .get_sweep_values = sweep_inner_radices},
                   {.name = "outer",
                    .help = "inter-node radix; with pack=no, the node count",
                    .min = 2,
                    .default_value = "2",
                    .get_default = get_default_outer,
                    .get_sweep_values = sweep_outer_radices},
                   {PACK_PARAMETER},
                   {RELAYS_PARAMETER}},
    .shared_memory = true,
    .needs_graph = true,
    .prepare = prepare_routes,
    .release = route_table_free,
    .build_schedule = route_table_build_schedule,
};
