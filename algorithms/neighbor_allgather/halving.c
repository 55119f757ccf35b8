/* Distance halving (Sharifian, Sojoodi and Afsahi, 2024). The rank range is halved until it fits a
 * socket. At each level a rank sends all its blocks to its agent in the other half, which takes
 * over their pending destinations there. Finally each rank sends one packed message to each
 * destination still pending. log2(P / socket) messages of doubling size, then about `socket`
 * messages. */
#include "algorithms/patterns/agent_matching.h"
#include "algorithms/patterns/parameters.h"
#include "algorithms/patterns/routing.h"

constexpr int MAX_PAIRS = 1 << 27;

struct halving {
    int rank_count, socket_size, level_count;
    bool forwards_everything;
    int *agents; /* by level, then by rank */
};

static bool should_split(const struct halving *halving, struct range range)
{
    return range.end - range.first > halving->socket_size;
}

static struct range get_containing_half(struct range range, int rank)
{
    int middle = (range.first + range.end + 1) / 2;
    return rank < middle ? (struct range){.first = range.first, .end = middle}
                         : (struct range){.first = middle, .end = range.end};
}

static int *get_level_agents(const struct halving *halving, int level)
{
    return halving->agents + (size_t)level * (size_t)halving->rank_count;
}

static void match_halves(const struct halving *halving, struct matcher *matcher, struct range range,
                         int level)
{
    if (!should_split(halving, range))
        return;
    struct range lower = get_containing_half(range, range.first);
    struct range upper = {.first = lower.end, .end = range.end};
    match_agents(matcher, lower, upper, get_level_agents(halving, level));
    match_agents(matcher, upper, lower, get_level_agents(halving, level));
    match_halves(halving, matcher, lower, level + 1);
    match_halves(halving, matcher, upper, level + 1);
}

/* Forwards the block to the agents of `holder` at each level from `level`, and recursively to
 * their agents. */
static void forward_to_all_agents(const struct halving *halving, struct route *route, int holder,
                                  struct range range, int level)
{
    for (; should_split(halving, range); range = get_containing_half(range, holder), level++) {
        int agent = get_level_agents(halving, level)[holder];
        if (agent != NO_AGENT) {
            add_hop(route, level, holder, agent);
            forward_to_all_agents(halving, route, agent, get_containing_half(range, agent),
                                  level + 1);
        }
    }
}

/* Forwards the block toward `destination`, one agent per level, until the forwarder has NO_AGENT or
 * the range has at most `socket_size` ranks. */
static void route_to_destination(const struct halving *halving, struct route *route,
                                 int destination)
{
    int forwarder = route->block.origin;
    struct range range = {.first = 0, .end = halving->rank_count};
    for (int level = 0; should_split(halving, range); level++) {
        range = get_containing_half(range, destination);
        int next =
            is_in_range(range, forwarder) ? forwarder : get_level_agents(halving, level)[forwarder];
        if (next == NO_AGENT)
            break;
        if (!has_block(route, next))
            add_hop(route, level, forwarder, next);
        forwarder = next;
    }
    if (!has_block(route, destination))
        add_hop(route, halving->level_count, forwarder, destination);
}

static void route_block(const void *context, struct route *route)
{
    const struct halving *halving = context;
    if (halving->forwards_everything)
        forward_to_all_agents(halving, route, route->block.origin,
                              (struct range){.first = 0, .end = halving->rank_count}, 0);
    for (int i = 0; i < route->destinations.count; i++)
        route_to_destination(halving, route, route->destinations.ranks[i]);
}

static void free_halving(void *context)
{
    free(((struct halving *)context)->agents);
    free(context);
}

static void *prepare_routes(const struct problem *problem)
{
    const struct range all_ranks = {.first = 0, .end = problem->rank_count};
    struct halving *halving = allocate_array(1, sizeof *halving);
    *halving = (struct halving){.rank_count = problem->rank_count,
                                .socket_size = get_int_parameter(problem, "socket"),
                                .forwards_everything =
                                    is_parameter_equal(problem, "forward", "everything")};
    for (struct range range = all_ranks; should_split(halving, range);
         range = get_containing_half(range, 0))
        halving->level_count++;
    halving->agents =
        allocate_array((size_t)halving->level_count * (size_t)halving->rank_count, sizeof(int));
    struct matcher *matcher = matcher_create(problem->graph);
    match_halves(halving, matcher, all_ranks, 0);
    matcher_free(matcher);
    return route_table_create((struct router){
        .route_block = route_block, .free_context = free_halving, .context = halving, .window = 1});
}

static bool is_within_pair_limit(const struct graph *graph, struct range range)
{
    struct range lower = get_containing_half(range, range.first);
    struct range upper = {.first = lower.end, .end = range.end};
    if ((int64_t)(lower.end - lower.first) * (upper.end - upper.first) <= MAX_PAIRS)
        return true;
    return count_candidate_pairs(graph, lower, upper) <= MAX_PAIRS &&
           count_candidate_pairs(graph, upper, lower) <= MAX_PAIRS &&
           is_within_pair_limit(graph, lower) && is_within_pair_limit(graph, upper);
}

static bool check_supported(const struct problem *problem, struct error *error)
{
    return !problem->graph ||
           is_within_pair_limit(problem->graph,
                                (struct range){.first = 0, .end = problem->rank_count}) ||
           FAIL(error, "more than %d pairs of ranks may share a destination", MAX_PAIRS);
}

static void get_default_socket_size(const struct problem *problem, struct string_list *values)
{
    string_list_add(values, "%d",
                    (problem->node_map->max_ranks_per_node - 1) / problem->node_map->socket_count +
                        1);
}

static void sweep_socket_sizes(const struct problem *problem, struct string_list *values)
{
    append_powers_of_two(1, problem->node_map->max_ranks_per_node, values);
}

const struct algorithm neighbor_allgather_halving = {
    .name = "halving",
    .summary = "distance halving, through agents that share the most destinations",
    .limits = "at most 2^27 pairs of ranks that share a destination (any graph up to 23170 ranks)",
    .parameters =
        {{.name = "socket",
          .help = "ranks at which the halving stops (default ranks per socket)",
          .min = 1,
          .get_default = get_default_socket_size,
          .get_sweep_values = sweep_socket_sizes},
         {.name = "forward",
          .help = "send an agent all blocks, as published, or those with destinations in its half",
          .kind = PARAMETER_CHOICE,
          .choices = "everything|owed",
          .default_value = "everything"}},
    .needs_graph = true,
    .check_supported = check_supported,
    .prepare = prepare_routes,
    .release = route_table_free,
    .build_schedule = route_table_build_schedule,
};
