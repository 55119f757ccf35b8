#include "tools/model/predictions.h"

#include "tools/model/lower_envelope.h"
#include "tools/model/max_rate_model.h"
#include "tools/model/schedule_stats.h"

#include <math.h>

constexpr int MAX_SIZE_COUNT = 64;

/* A hull holds all its costs in memory at once, so they share this budget. */
constexpr int HULL_MESSAGE_BUDGET = 8 * DEFAULT_MESSAGE_BUDGET;

/* Below this size, rounding empties some variable-size blocks, so each size needs its own trace. */
constexpr int MIN_SCALABLE_BYTES = 4096;

struct size_list {
    size_t bytes[MAX_SIZE_COUNT];
    int count;
};

struct prediction {
    struct schedule_stats stats;
    bool has_stats;
    struct {
        double us;
        struct trace_stats trace_stats;
    } by_size[MAX_SIZE_COUNT];
};

static struct size_list list_sizes(struct size_range range)
{
    struct size_list sizes = {};
    for (size_t bytes = range.min; bytes <= range.max; bytes = MAX(2 * bytes, 1))
        sizes.bytes[sizes.count++] = bytes;
    return sizes;
}

/* The block sizes of the trace that serves `bytes`. */
static struct block_sizes get_block_sizes(const struct model_case *model_case, size_t bytes)
{
    const struct counts *counts = &model_case->counts;
    if (counts->kind == COUNTS_EQUAL)
        return model_case->halo_sizes;
    return (struct block_sizes){
        .counts = counts,
        .max_count = (int)(counts->kind == COUNTS_FILE ? bytes : MIN(bytes, MIN_SCALABLE_BYTES))};
}

static struct schedule_stats check_spec(struct model_case *model_case, const struct spec *spec,
                                        struct planner *planner)
{
    const struct settings *settings = model_case->settings;
    bool should_check =
        settings->forces_check ||
        (!settings->skips_check && settings->rank_count <= DEFAULT_MAX_CHECKED_RANKS);
    struct network network = model_case_get_network(model_case, spec);
    struct schedule_stats stats = compute_schedule_stats(planner, &network, should_check);
    if (stats.check_result == CHECK_FAILED) {
        log_message("%s: %s", spec->name, stats.check_error.text);
        model_case->has_failed_check = true;
    }
    return stats;
}

static struct schedule_stats plan_and_check_spec(struct model_case *model_case,
                                                 const struct spec *spec)
{
    struct planner planner = planner_open(spec, &model_case->problem);
    struct schedule_stats stats = check_spec(model_case, spec, &planner);
    planner_close(&planner);
    return stats;
}

static bool predict_sizes(struct prediction *prediction, const struct model_case *model_case,
                          struct planner *planner, const struct size_list *sizes,
                          struct error *error)
{
    struct cost *cost = nullptr;
    int traced_max_count = -1;
    for (int i = 0; i < sizes->count; i++) {
        struct block_sizes block_sizes = get_block_sizes(model_case, sizes->bytes[i]);
        if (block_sizes.max_count != traced_max_count) {
            cost_free(cost);
            cost = cost_create(planner, &block_sizes, &model_case->machine, DEFAULT_MESSAGE_BUDGET,
                               error);
            if (!cost)
                return false;
            traced_max_count = block_sizes.max_count;
        }
        prediction->by_size[i].us =
            cost_predict_us(cost, &model_case->machine, (double)sizes->bytes[i]);
        prediction->by_size[i].trace_stats = cost_get_trace_stats(cost);
    }
    cost_free(cost);
    return true;
}

/* The times of a schedule that fails its check are NaN. */
static bool predict_spec(struct prediction *prediction, struct model_case *model_case,
                         const struct spec *spec, const struct size_list *sizes,
                         struct error *error)
{
    for (int i = 0; i < sizes->count; i++) {
        prediction->by_size[i].us = NAN;
        prediction->by_size[i].trace_stats = (struct trace_stats){
            .max_staging_volume = NAN, .mean_staging_volume = NAN, .mean_forwarded_volume = NAN};
    }
    struct planner planner = planner_open(spec, &model_case->problem);
    prediction->has_stats = !model_case->settings->shows_best;
    if (prediction->has_stats)
        prediction->stats = check_spec(model_case, spec, &planner);
    bool ok = prediction->stats.check_result == CHECK_FAILED ||
              predict_sizes(prediction, model_case, &planner, sizes, error);
    planner_close(&planner);
    return ok || FAIL_IN(error, "%s", spec->name);
}

static size_t find_fastest_spec(const struct prediction *predictions, size_t count, int size_index)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++) {
        double best_us = predictions[best].by_size[size_index].us;
        if (isnan(best_us) || is_faster(predictions[i].by_size[size_index].us, best_us))
            best = i;
    }
    return best;
}

static void add_trace_stats_cells(const struct trace_stats *stats, double bytes,
                                  struct csv_writer *csv)
{
    csv_add_exact_double(csv, "aux_bytes", stats->max_staging_volume * bytes);
    csv_add_exact_double(csv, "mean_aux_bytes", round(stats->mean_staging_volume * bytes));
    csv_add_exact_double(csv, "forward_bytes", round(stats->mean_forwarded_volume * bytes));
    csv_add_integer(csv, "replayed_ranks", (long long)stats->rank_count);
}

/* The max-rate models treat any graph as a random graph of the same density. */
static void add_max_rate_cells(const struct model_case *model_case, const struct spec *spec,
                               double bytes, struct csv_writer *csv)
{
    const struct problem *problem = &model_case->problem;
    double edge_count =
        problem->graph ? (double)problem->graph->out.offsets[problem->rank_count] : 0;
    double pair_count = fmax((double)problem->rank_count * (problem->rank_count - 1), 1);
    struct max_rate_model model =
        make_max_rate_model(spec, problem, fmin(edge_count / pair_count, 1));
    csv_add_double(csv, "form_us",
                   max_rate_model_predict_us(&model, FORM_CORRECTED, &model_case->machine, bytes));
    csv_add_double(csv, "paper_us",
                   max_rate_model_predict_us(&model, FORM_AS_PRINTED, &model_case->machine, bytes));
}

static bool write_size_rows(struct model_case *model_case, struct prediction *predictions,
                            int size_index, size_t bytes, struct table_writer *table,
                            struct error *error)
{
    struct csv_writer *csv = &table->csv;
    size_t best = find_fastest_spec(predictions, model_case->specs.count, size_index);
    for (size_t i = 0; i < model_case->specs.count; i++) {
        struct prediction *prediction = &predictions[i];
        const struct spec *spec = &model_case->specs.items[i];
        if (model_case->settings->shows_best && i != best)
            continue;
        if (!prediction->has_stats)
            prediction->stats = plan_and_check_spec(model_case, spec);
        prediction->has_stats = true;
        model_case_begin_row(model_case, table, "modelled", spec);
        csv_add_integer(csv, "bytes", (long long)bytes);
        add_schedule_stats_cells(&prediction->stats, csv);
        add_trace_stats_cells(&prediction->by_size[size_index].trace_stats, (double)bytes, csv);
        csv_add_double(csv, "model_us", prediction->by_size[size_index].us);
        add_max_rate_cells(model_case, spec, (double)bytes, csv);
        csv_add_text(csv, "best",
                     i == best && prediction->stats.check_result != CHECK_FAILED ? "best" : "");
        if (!table_writer_end_row(table, error))
            return false;
    }
    return true;
}

bool write_predictions_table(struct model_case *model_case, struct table_writer *table,
                             struct error *error)
{
    struct size_list sizes = list_sizes(model_case->sizes);
    struct prediction *predictions = allocate_array(model_case->specs.count, sizeof *predictions);
    bool ok = true;
    for (size_t i = 0; ok && i < model_case->specs.count; i++)
        ok = predict_spec(&predictions[i], model_case, &model_case->specs.items[i], &sizes, error);
    for (int i = 0; ok && i < sizes.count; i++)
        ok = write_size_rows(model_case, predictions, i, sizes.bytes[i], table, error);
    free(predictions);
    return ok;
}

/* Creates one cost per spec; the caller frees them, also on failure. */
static bool create_hull_costs(struct cost **costs, const struct model_case *model_case,
                              struct error *error)
{
    const struct spec_list *specs = &model_case->specs;
    size_t budget =
        MIN(MAX(HULL_MESSAGE_BUDGET / specs->count, SMALL_MESSAGE_BUDGET), DEFAULT_MESSAGE_BUDGET);
    struct block_sizes block_sizes = get_block_sizes(model_case, model_case->sizes.max);
    for (size_t i = 0; i < specs->count; i++) {
        struct planner planner = planner_open(&specs->items[i], &model_case->problem);
        costs[i] = cost_create(&planner, &block_sizes, &model_case->machine, budget, error);
        planner_close(&planner);
        if (!costs[i])
            return FAIL_IN(error, "%s", specs->items[i].name);
    }
    return true;
}

static bool write_hull_rows(struct model_case *model_case, struct cost *const *costs,
                            struct table_writer *table, struct error *error)
{
    const struct spec_list *specs = &model_case->specs;
    const struct machine *machine = &model_case->machine;
    struct csv_writer *csv = &table->csv;
    double max_bytes = (double)model_case->sizes.max;
    struct lower_envelope envelope =
        compute_lower_envelope(costs, specs->count, machine, max_bytes);
    bool ok = true;
    for (size_t i = 0; ok && i < envelope.count; i++) {
        size_t index = envelope.items[i].cost_index;
        double start_bytes = envelope.items[i].start_bytes;
        double end_bytes = i + 1 < envelope.count ? envelope.items[i + 1].start_bytes : max_bytes;
        struct schedule_stats stats = plan_and_check_spec(model_case, &specs->items[index]);
        model_case_begin_row(model_case, table, "modelled", &specs->items[index]);
        csv_add_double(csv, "from_bytes", round(10 * start_bytes) / 10);
        csv_add_double(csv, "to_bytes", round(10 * end_bytes) / 10);
        add_schedule_stats_cells(&stats, csv);
        csv_add_double(csv, "from_us", cost_predict_us(costs[index], machine, start_bytes));
        csv_add_double(csv, "to_us", cost_predict_us(costs[index], machine, end_bytes));
        ok = table_writer_end_row(table, error);
    }
    free(envelope.items);
    return ok;
}

bool write_hull_table(struct model_case *model_case, struct table_writer *table,
                      struct error *error)
{
    struct cost **costs = allocate_array(model_case->specs.count, sizeof(struct cost *));
    bool ok = create_hull_costs(costs, model_case, error) &&
              write_hull_rows(model_case, costs, table, error);
    for (size_t i = 0; i < model_case->specs.count; i++)
        cost_free(costs[i]);
    free(costs);
    return ok;
}
