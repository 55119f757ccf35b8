#include "tools/model/schedule_stats.h"

#include "tools/model/cost/sample.h"

#include <math.h>

/* In units of schedule_size.build_work. */
constexpr double MAX_UNCHECKED_WORK = 3e7;

struct stats_builder {
    struct schedule_stats stats;
    struct link_load_counter *link_load_counter; /* null if only a sample is counted */
};

static void add_rank(void *context, const struct problem *problem, const struct schedule *schedule)
{
    struct stats_builder *builder = context;
    struct schedule_stats *stats = &builder->stats;
    const struct message_list *sends = &schedule->sends;
    const int *node_by_rank = problem->node_map->node_by_rank;
    size_t block_count = 0;
    size_t inter_node_message_count = 0;
    size_t inter_node_block_count = 0;
    for (size_t i = 0; i < sends->messages.count; i++) {
        const struct message *message = &sends->messages.items[i];
        bool is_inter_node = node_by_rank[message->peer] != node_by_rank[problem->rank];
        block_count += message->count;
        inter_node_message_count += is_inter_node;
        inter_node_block_count += is_inter_node ? message->count : 0;
        stats->step_count = MAX(stats->step_count, message->round + 1);
    }
    stats->max_message_count = MAX(stats->max_message_count, sends->messages.count);
    stats->max_block_count =
        fmax(stats->max_block_count, (double)block_count / schedule->segment_count);
    stats->inter_node_message_count += (double)inter_node_message_count;
    stats->inter_node_block_count += (double)inter_node_block_count / schedule->segment_count;
    if (builder->link_load_counter)
        link_load_counter_add_rank(builder->link_load_counter, problem->rank, schedule);
}

/* Returns whether the sample had all ranks. */
static bool add_sampled_ranks(struct stats_builder *builder, struct planner *planner)
{
    struct schedule schedule = {.counts_only = true};
    double max_count = MAX_UNCHECKED_WORK / estimate_schedule_size(planner, &schedule).build_work;
    struct rank_sample sample = sample_ranks(planner->problem.node_map, max_count);
    bool has_all_ranks = sample.count == (size_t)planner->problem.rank_count;
    if (!has_all_ranks)
        builder->link_load_counter = nullptr;
    for (size_t i = 0; i < sample.count; i++) {
        planner_build(planner, sample.items[i].rank, &schedule);
        add_rank(builder, &planner->problem, &schedule);
    }
    free(sample.items);
    schedule_free(&schedule);
    return has_all_ranks;
}

struct schedule_stats compute_schedule_stats(struct planner *planner, const struct network *network,
                                             bool should_check)
{
    struct link_load_counter *counter =
        link_load_counter_create(network, planner->problem.collective);
    struct stats_builder builder = {.stats = {.network_name = network->name},
                                    .link_load_counter = counter};
    struct schedule_stats *stats = &builder.stats;
    bool is_complete = should_check
                           ? planner_check(planner, add_rank, &builder, &stats->check_error)
                           : add_sampled_ranks(&builder, planner);
    if (should_check)
        stats->check_result = is_complete ? CHECK_PASSED : CHECK_FAILED;
    stats->link_loads = link_load_counter_get_stats(counter);
    link_load_counter_free(counter);
    if (!is_complete) {
        stats->inter_node_message_count = stats->inter_node_block_count = NAN;
        stats->link_loads.max_load = stats->link_loads.conflict_count =
            stats->link_loads.max_sharing = NAN;
    }
    return *stats;
}

void add_schedule_stats_cells(const struct schedule_stats *stats, struct csv_writer *csv)
{
    static const char *const check_result_names[] = {
        [CHECK_SKIPPED] = "unchecked", [CHECK_PASSED] = "pass", [CHECK_FAILED] = "fail"};
    csv_add_integer(csv, "rounds", (long long)stats->max_message_count);
    csv_add_double(csv, "blocks", stats->max_block_count);
    csv_add_integer(csv, "steps", stats->step_count);
    csv_add_double(csv, "step_bound", stats->link_loads.step_bound);
    csv_add_double(csv, "inter_messages", stats->inter_node_message_count);
    csv_add_double(csv, "inter_blocks", stats->inter_node_block_count);
    csv_add_text(csv, "network", stats->network_name.text);
    csv_add_double(csv, "link_blocks", stats->link_loads.max_load);
    csv_add_double(csv, "link_bound", stats->link_loads.load_bound);
    csv_add_double(csv, "conflicts", stats->link_loads.conflict_count);
    csv_add_double(csv, "sharing", stats->link_loads.max_sharing);
    csv_add_text(csv, "valid", check_result_names[stats->check_result]);
}
