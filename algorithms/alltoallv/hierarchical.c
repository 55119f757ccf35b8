/* Fan's ParLinNa: TuNA inside each node groups the blocks by the local rank of their destination,
 * then a linear inter-node exchange, `batch` nodes at a time, delivers them without length headers.
 * With N nodes of Q ranks: N - 1 inter-node messages coalesced, or Q (N - 1) staggered. `outer`,
 * `first` and `stages` come from the uniform exchange, and are not in the paper. */
#include "algorithms/patterns/parameters.h"
#include "algorithms/patterns/two_level_alltoall.h"

static void get_default_batch(const struct problem *problem, struct string_list *values)
{
    string_list_add(values, "%d", MAX(problem->node_map->node_count - 1, 1));
}

static void sweep_batches(const struct problem *problem, struct string_list *values)
{
    append_powers_of_two(1, problem->node_map->node_count - 1, values);
}

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    struct two_level_config config = {
        .inner_radix = get_int_parameter(problem, "radix"),
        .outer_radix = get_int_parameter(problem, "outer"),
        .outer_batch = get_int_parameter(problem, "batch"),
        .leader_count = problem->node_map->max_ranks_per_node,
        .stage_count = get_int_parameter(problem, "stages"),
        .first = (enum first_level)get_int_parameter(problem, "first"),
        .staggered = is_parameter_equal(problem, "form", "staggered"),
    };
    schedule->separate_header = is_parameter_equal(problem, "lengths", "apart");
    build_two_level_alltoall(problem, schedule, &config);
}

const struct algorithm alltoallv_hierarchical = {
    .name = "hierarchical",
    .summary = "one exchange inside each node, through shared memory, and one between nodes",
    .parameters = {{INNER_PARAMETER("radix")},
                   {.name = "batch",
                    .help = "nodes per batch (default all)",
                    .min = 1,
                    .get_default = get_default_batch,
                    .get_sweep_values = sweep_batches},
                   {.name = "form",
                    .help = "one inter-node message per node, or per block",
                    .kind = PARAMETER_CHOICE,
                    .choices = "coalesced|staggered",
                    .default_value = "coalesced"},
                   {LENGTHS_PARAMETER("inline")},
                   {OUTER_PARAMETER},
                   {FIRST_PARAMETER},
                   {STAGES_PARAMETER}},
    .shared_memory = true,
    .build_schedule = build_schedule,
};
