#include "tools/model/cost/cost.h"

#include "tools/model/cost/bokhari_model.h"
#include "tools/model/cost/replay.h"
#include "tools/model/cost/sample.h"

#include <math.h>

/* Other work, relative to replaying one message. */
constexpr int BOUND_BLOCKS_PER_MESSAGE = 24;
constexpr int COUNTED_BLOCKS_PER_MESSAGE = 200;
constexpr int MESSAGES_PER_ROUTE = 10;

/* When blocks are forwarded along a graph, the busiest node sets the time, and a replay of any one
 * node can be too low by a factor of 2. Such schedules get a larger budget to replay all ranks. */
constexpr int FORWARDING_BUDGET_FACTOR = 20;

struct cost {
    struct trace trace;
    struct bokhari_model bokhari_model;
};

static void route_messages(struct trace *trace, const struct node_map *node_map,
                           const struct machine *machine, bool uses_symmetry)
{
    size_t node_count = (size_t)node_map->node_count;
    size_t pair_count = uses_symmetry ? node_count : node_count * node_count;
    struct route_builder *builder = route_builder_create(
        machine, node_map->node_count, uses_symmetry, MIN(pair_count, trace->messages.count));
    for (size_t i = 0; i < trace->messages.count; i++) {
        struct trace_message *message = &trace->messages.items[i];
        if (message->is_send && message->path == PATH_INTER_NODE)
            message->route =
                find_or_add_route(builder, trace->ranks.items[message->rank_index].node,
                                  node_map->node_by_rank[message->peer]);
    }
    trace->routing_table = route_builder_finish(builder);
}

static bool has_headers(const struct trace *trace)
{
    for (size_t i = 0; i < trace->messages.count; i++)
        if (trace->messages.items[i].header_length_count > 0)
            return true;
    return false;
}

static double count_sampled_messages(const struct problem *problem, const struct schedule *schedule)
{
    struct trace trace = {};
    trace_add_rank(&trace, problem, 1);
    struct trace_input input = {.problem = problem,
                                .schedule = schedule,
                                .size_stats = estimate_block_size_stats(nullptr, problem)};
    build_sampled_trace(&trace, &input);
    double message_count = (double)trace.messages.count;
    trace_free(&trace);
    return message_count;
}

static double count_bindable_ranks(const struct node_map *node_map, struct schedule_size size,
                                   double budget)
{
    double count = fmin(budget / size.message_count, budget * BOUND_BLOCKS_PER_MESSAGE /
                                                         (size.block_count + node_map->rank_count));
    bool do_routes_fit =
        node_map->node_count * size.destination_node_count * MESSAGES_PER_ROUTE <= budget;
    return do_routes_fit ? count : fmin(count, node_map->max_ranks_per_node);
}

/* Selects all ranks, or one node's, if binding them fits `budget`, and clears
 * `schedule->counts_only`. Otherwise selects as many ranks of one node as sampled traces allow. */
static struct rank_sample select_ranks(struct planner *planner, struct schedule *schedule,
                                       double budget)
{
    const struct node_map *node_map = planner->problem.node_map;
    struct schedule_size size = estimate_schedule_size(planner, schedule);
    double max_count = count_bindable_ranks(node_map, size, budget);
    if (planner->problem.graph && schedule->round_count > 1 &&
        count_bindable_ranks(node_map, size, budget * FORWARDING_BUDGET_FACTOR) >=
            node_map->rank_count)
        max_count = node_map->rank_count;
    schedule->counts_only = max_count < node_map->max_ranks_per_node;
    if (schedule->counts_only) {
        max_count = fmin(budget / (count_sampled_messages(&planner->problem, schedule) + 1),
                         budget * COUNTED_BLOCKS_PER_MESSAGE / size.build_work);
        max_count = fmin(max_count, node_map->max_ranks_per_node);
    }
    return sample_ranks(node_map, max_count);
}

static bool build_trace(struct trace *trace, struct planner *planner, struct schedule *schedule,
                        const struct rank_sample *sample, const struct block_sizes *sizes,
                        struct error *error)
{
    const struct algorithm *algorithm = planner->algorithm;
    const struct problem *problem = &planner->problem;
    *trace = (struct trace){.rank_count = problem->rank_count,
                            .node_count = problem->node_map->node_count,
                            .max_ranks_per_node = problem->node_map->max_ranks_per_node};
    struct trace_input input = {
        .problem = problem,
        .schedule = schedule,
        .uses_shared_memory = algorithm->shared_memory && !problem->lacks_shared_memory,
        .sizes = uses_variable_lengths(algorithm, problem->collective) ? sizes : nullptr};
    input.size_stats = estimate_block_size_stats(input.sizes, problem);
    bool is_padded = algorithm->engine == ENGINE_PADDED;
    int padded_block_count = is_padded ? problem->rank_count : 0;
    double padding_volume =
        padded_block_count * estimate_block_size_stats(sizes, problem).mean_volume;
    for (size_t i = 0; i < sample->count; i++) {
        planner_build(planner, sample->items[i].rank, schedule);
        trace_add_rank(trace, problem, sample->items[i].weight);
        trace_add_copy(trace, padding_volume);
        if (schedule->counts_only)
            build_sampled_trace(trace, &input);
        else if (!build_exact_trace(trace, &input, error))
            return false;
        trace_add_copy(trace, padding_volume);
        trace_get_last_rank(trace)->staging_volume += 2.0 * padded_block_count;
    }
    trace->has_separate_headers = schedule->separate_header;
    trace->has_size_allreduce = is_padded || (trace->has_separate_headers && has_headers(trace));
    return true;
}

static struct bokhari_model build_bokhari_model(struct planner *planner, struct schedule *schedule,
                                                const struct rank_sample *sample,
                                                const struct block_sizes *sizes)
{
    struct bokhari_model model = {};
    schedule->counts_only = true;
    for (size_t i = 0; i < sample->count; i++) {
        planner_build(planner, sample->items[i].rank, schedule);
        bokhari_model_add_rank(&model, &planner->problem, schedule);
    }
    if (uses_variable_lengths(planner->algorithm, planner->problem.collective)) {
        double mean_volume = estimate_block_size_stats(sizes, &planner->problem).mean_volume;
        model.block_count *= mean_volume;
        model.permuted_block_count *= mean_volume;
    }
    return model;
}

struct cost *cost_create(struct planner *planner, const struct block_sizes *sizes,
                         const struct machine *machine, size_t message_budget, struct error *error)
{
    const struct node_map *node_map = planner->problem.node_map;
    struct cost *cost = allocate_array(1, sizeof *cost);
    struct schedule schedule = {};
    struct rank_sample sample = select_ranks(planner, &schedule, (double)message_budget);
    if (machine->uses_bokhari_model) {
        cost->bokhari_model = build_bokhari_model(planner, &schedule, &sample, sizes);
    } else if (build_trace(&cost->trace, planner, &schedule, &sample, sizes, error)) {
        bool has_all_ranks = sample.count == (size_t)node_map->rank_count;
        trace_match_messages(&cost->trace, node_map, has_all_ranks && !schedule.counts_only);
        route_messages(&cost->trace, node_map, machine, !has_all_ranks);
    } else {
        cost_free(cost);
        cost = nullptr;
    }
    free(sample.items);
    schedule_free(&schedule);
    return cost;
}

void cost_free(struct cost *cost)
{
    if (cost)
        trace_free(&cost->trace);
    free(cost);
}

double cost_predict_us(const struct cost *cost, const struct machine *machine, double block_bytes)
{
    return machine->uses_bokhari_model
               ? bokhari_model_predict_us(&cost->bokhari_model, machine, block_bytes)
               : replay_trace(&cost->trace, machine, block_bytes);
}

struct trace_stats cost_get_trace_stats(const struct cost *cost)
{
    struct trace_stats stats = {.rank_count = cost->trace.ranks.count, .max_staging_volume = NAN};
    for (size_t i = 0; i < stats.rank_count; i++) {
        const struct trace_rank *rank = &cost->trace.ranks.items[i];
        stats.max_staging_volume = fmax(stats.max_staging_volume, rank->staging_volume);
        stats.mean_staging_volume += rank->staging_volume;
        stats.mean_forwarded_volume += rank->forwarded_volume;
    }
    double divisor = stats.rank_count > 0 ? (double)stats.rank_count : NAN;
    stats.mean_staging_volume /= divisor;
    stats.mean_forwarded_volume /= divisor;
    return stats;
}
