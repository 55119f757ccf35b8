#include "tools/model/observations.h"

#include "algorithms/registry.h"

#include <string.h>

constexpr size_t MIN_ROW_COUNT = 3;
constexpr size_t MAX_OBSERVATION_COUNT = 200; /* per model */

static constexpr char UNNAMED_BENCHMARK[] = "unnamed";

/* NaN unless the row's workload is random:DENSITY. */
static double get_random_graph_density(const struct timing *row)
{
    const char *text = skip_prefix(row->workload, "random:");
    double density = NAN;
    struct error error;
    return text && parse_double(text, &density, &error) && density > 0 && density <= 1 ? density
                                                                                       : NAN;
}

static bool is_max_rate_row(const struct timing *row)
{
    return !isnan(get_random_graph_density(row));
}

static bool check_workload(const struct timing *row, enum collective collective,
                           struct error *error)
{
    if (strcmp(row->memory, "host") != 0)
        return FAIL(error, "memory '%s' is not modelled", row->memory);
    if (*row->variant)
        return FAIL(error, "variant '%s' is not modelled", row->variant);
    if (is_neighborhood(collective))
        return (has_max_rate_models(collective) && is_max_rate_row(row)) ||
               FAIL(error,
                    "the only neighborhood rows fitted are neighbor_allgather on random:DENSITY");
    return !*row->workload || strcmp(row->workload, "equal") == 0 ||
           FAIL(error, "workload '%s' does not have equal blocks", row->workload);
}

static bool check_row(const struct timing *row, struct error *error)
{
    enum collective collective = ALLTOALL;
    if (strcmp(row->benchmark, UNNAMED_BENCHMARK) == 0)
        return FAIL(error, "no benchmark column; name the collective, as in alltoall --fit");
    if (!parse_collective(row->benchmark, &collective, error) ||
        !check_workload(row, collective, error))
        return false;
    if (!timing_is_usable(row) || strcmp(row->clock, "oversubscribed") == 0)
        return FAIL(error, "the time is 0, or the run was oversubscribed or failed validation");
    if (row->rank_count < 2 || row->rank_count > MAX_MODEL_RANKS)
        return FAIL(error, "column `ranks` must be 2 to %d", MAX_MODEL_RANKS);
    char *name = string_format("%.*s", (int)strcspn(row->algorithm, ":"), row->algorithm);
    const struct algorithm *algorithm = find_algorithm(collective, string_trim(name), error);
    free(name);
    return algorithm && (algorithm->build_schedule ||
                         FAIL(error, "%s has no schedule to model", algorithm->name));
}

static bool filter_rows(struct timings *timings, struct error *error)
{
    size_t row_count = timings->count;
    struct error last_reason = {};
    timings->count = 0;
    for (size_t i = 0; i < row_count; i++) {
        const struct timing *row = &timings->items[i];
        struct error reason;
        if (check_row(row, &reason))
            timings->items[timings->count++] = *row;
        else
            error_set(&last_reason, "; last skipped: %s:%ld: %s", row->path, row->line_number,
                      reason.text);
    }
    if (timings->count < MIN_ROW_COUNT)
        return FAIL(error, "%zu rows can be fitted, below the minimum of %zu%s", timings->count,
                    MIN_ROW_COUNT, last_reason.text);
    if (timings->count < row_count)
        log_message("--fit skips %zu rows%s", row_count - timings->count, last_reason.text);
    return true;
}

/* The models account for the collective, the workload and the rank layout; all else must match. */
static bool check_rows_comparable(const struct timings *timings, struct error *error)
{
    const struct timing *first = &timings->items[0];
    for (size_t i = 1; i < timings->count; i++) {
        struct timing row = timings->items[i];
        row.benchmark = first->benchmark;
        row.workload = first->workload;
        row.seed = first->seed;
        row.rank_count = first->rank_count;
        row.node_count = first->node_count;
        if (compare_pools(&row, first) != 0)
            return FAIL(error,
                        "%s:%ld differs from %s:%ld in its mpi, mode, memory, start, clock or "
                        "platform column; fit them separately",
                        row.path, row.line_number, first->path, first->line_number);
    }
    return true;
}

bool read_fit_rows(struct timings *timings, const struct settings *settings, struct error *error)
{
    struct timing_defaults defaults = {.benchmark = settings->has_collective
                                                        ? get_collective_name(settings->collective)
                                                        : UNNAMED_BENCHMARK};
    for (size_t i = 0; i < settings->fit_paths.count; i++)
        if (!timings_read(timings, settings->fit_paths.items[i], &defaults, error))
            return false;
    if (!filter_rows(timings, error) || !check_rows_comparable(timings, error))
        return false;
    timings_merge(timings, MERGE_ACROSS_FILES);
    return true;
}

/* Skips a neighborhood row whose algorithm has no max-rate model. */
static bool append_observation(struct observations *observations, const struct timing *row,
                               const struct spec *spec, const struct problem *problem,
                               const struct machine *machine, struct error *error)
{
    struct observation observation = {.block_bytes = (double)row->bytes,
                                      .us = timing_get_time_us(row)};
    if (is_max_rate_row(row)) {
        observation.max_rate_model =
            make_max_rate_model(spec, problem, get_random_graph_density(row));
        if (observation.max_rate_model.algorithm != MAX_RATE_NONE)
            APPEND(observations->max_rate_model, observation);
        return true;
    }
    struct planner planner = planner_open(spec, problem);
    observation.cost =
        cost_create(&planner, &(struct block_sizes){}, machine, SMALL_MESSAGE_BUDGET, error);
    planner_close(&planner);
    APPEND(observations->cost_model, observation);
    return observation.cost != nullptr;
}

static bool add_row(struct observations *observations, const struct timing *row,
                    const struct machine *machine, struct error *error)
{
    int ranks_per_node =
        row->node_count > 0 ? (row->rank_count - 1) / row->node_count + 1 : machine->ranks_per_node;
    struct node_map node_map = node_map_from_blocks(row->rank_count, ranks_per_node);
    observations->max_ranks_per_node =
        MAX(observations->max_ranks_per_node, node_map.max_ranks_per_node);
    struct problem problem = {.rank_count = row->rank_count,
                              .node_map = &node_map,
                              .lacks_shared_memory =
                                  machine->is_simulated && strcmp(row->clock, "real") != 0};
    struct spec spec;
    bool ok = parse_collective(row->benchmark, &problem.collective, error) &&
              spec_parse(&spec, row->algorithm, &problem, error) &&
              append_observation(observations, row, &spec, &problem, machine, error);
    node_map_free(&node_map);
    return ok || FAIL_IN(error, "%s:%ld", row->path, row->line_number);
}

static bool add_row_subset(struct observations *observations, const struct timings *timings,
                           bool is_max_rate, const struct machine *machine, struct error *error)
{
    ARRAY(size_t) indices = {};
    for (size_t i = 0; i < timings->count; i++)
        if (is_max_rate_row(&timings->items[i]) == is_max_rate)
            APPEND(indices, i);
    size_t subset_size = MIN(indices.count, MAX_OBSERVATION_COUNT);
    bool ok = true;
    for (size_t i = 0; ok && i < subset_size; i++)
        ok = add_row(observations, &timings->items[indices.items[i * indices.count / subset_size]],
                     machine, error);
    free(indices.items);
    return ok;
}

bool build_observations(struct observations *observations, const struct timings *timings,
                        const struct machine *machine, struct error *error)
{
    *observations = (struct observations){};
    if (!add_row_subset(observations, timings, false, machine, error) ||
        !add_row_subset(observations, timings, true, machine, error))
        return false;
    return observations->cost_model.count + observations->max_rate_model.count > 0 ||
           FAIL(error, "no row has a max-rate model; expected naive, halving or cascade");
}

void observations_free(struct observations *observations)
{
    for (size_t i = 0; i < observations->cost_model.count; i++)
        cost_free(observations->cost_model.items[i].cost);
    free(observations->cost_model.items);
    free(observations->max_rate_model.items);
}
