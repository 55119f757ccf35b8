/* Node-aware neighborhood all-to-all: blocks that take the same hop share a message. A schedule is
 * built before the counts are known, so load is balanced by edge counts. */
#include "algorithms/patterns/lane_router.h"
#include "algorithms/patterns/leader_router.h"

static void *prepare_routes(const struct problem *problem)
{
    return route_table_create(is_parameter_equal(problem, "via", "leaders")
                                  ? leader_router_create(problem)
                                  : lane_router_create(problem, false));
}

const struct algorithm neighbor_alltoall_hierarchical = {
    .name = "hierarchical",
    .summary = "aggregates blocks between nodes and inside each, on trees built for the graph",
    .parameters = {{.name = "inner",
                    .help = "intra-node radix",
                    .min = 2,
                    .default_value = "3",
                    .get_sweep_values = sweep_inner_radices},
                   {.name = "outer",
                    .help = "inter-node radix, for via=lanes",
                    .min = 2,
                    .default_value = "8",
                    .get_sweep_values = sweep_outer_radices},
                   {.name = "via",
                    .help = "all ranks use the network, or one leader per pair of nodes",
                    .kind = PARAMETER_CHOICE,
                    .choices = "lanes|leaders",
                    .default_value = "lanes"},
                   {RELAYS_PARAMETER}},
    .shared_memory = true,
    .needs_graph = true,
    .prepare = prepare_routes,
    .release = route_table_free,
    .build_schedule = route_table_build_schedule,
};
