#include "tools/model/calibration.h"

#include "tools/model/observations.h"

#include <string.h>

/* Below this influence, the observations do not determine a constant. */
constexpr double MIN_INFLUENCE = 0.02;

/* A fitted memory bandwidth bound is kept only if it reduces the loss by this factor. */
constexpr double MIN_BOUND_GAIN = 1.25;

static struct machine configure_machine(const struct settings *settings, bool is_simulated)
{
    struct machine machine =
        settings->machine.name ? settings->machine : get_default_machine(is_simulated);
    for (enum constant constant = 0; constant < CONSTANT_COUNT; constant++)
        if (settings->constants[constant] > 0)
            machine.constants[constant] = settings->constants[constant];
    if (settings->ranks_per_node > 0)
        machine.ranks_per_node = settings->ranks_per_node;
    return machine;
}

static struct constant_set list_free_constants(const struct calibration *calibration,
                                               bool is_max_rate)
{
    struct constant_set set = {};
    for (enum constant constant = 0; constant < CONSTANT_COUNT; constant++)
        set.contains[constant] = is_max_rate_constant(constant) == is_max_rate &&
                                 !calibration->given_constants.contains[constant];
    return set;
}

/* An infinite memory bandwidth has no gradient, so a second fit starts from a bound that is active.
 */
static void fit_cost_model(struct calibration *calibration, const struct observations *observations)
{
    struct constant_set free_constants = list_free_constants(calibration, false);
    struct machine bounded = calibration->machine;
    calibration->cost_fit =
        fit_constants(&calibration->machine, free_constants, &observations->cost_model);
    if (!free_constants.contains[MEMORY_BANDWIDTH] || bounded.is_simulated ||
        observations->max_ranks_per_node == 1)
        return;
    bounded.constants[MEMORY_BANDWIDTH] =
        bounded.constants[COPY_BANDWIDTH] * observations->max_ranks_per_node / 2;
    struct fit_result fit = fit_constants(&bounded, free_constants, &observations->cost_model);
    if (fit.loss * MIN_BOUND_GAIN < calibration->cost_fit.loss &&
        fit.influence[MEMORY_BANDWIDTH] >= MIN_INFLUENCE) {
        calibration->machine = bounded;
        calibration->cost_fit = fit;
    }
}

static bool fit_models(struct calibration *calibration, const struct timings *timings,
                       struct error *error)
{
    struct observations observations;
    bool ok = build_observations(&observations, timings, &calibration->machine, error);
    if (ok && observations.cost_model.count > 0)
        fit_cost_model(calibration, &observations);
    derive_max_rate_constants(&calibration->machine);
    if (ok && observations.max_rate_model.count > 0) {
        double *constants = calibration->machine.constants;
        if (isinf(constants[INTRA_NODE_RATE]))
            constants[INTRA_NODE_RATE] =
                constants[INTRA_RANK_RATE] * observations.max_ranks_per_node;
        calibration->max_rate_fit =
            fit_constants(&calibration->machine, list_free_constants(calibration, true),
                          &observations.max_rate_model);
    }
    observations_free(&observations);
    return ok;
}

bool calibrate_machine(struct calibration *calibration, const struct settings *settings,
                       struct error *error)
{
    *calibration = (struct calibration){.machine = configure_machine(settings, false)};
    for (enum constant constant = 0; constant < CONSTANT_COUNT; constant++)
        calibration->given_constants.contains[constant] = settings->constants[constant] > 0;
    if (settings->fit_paths.count == 0) {
        derive_max_rate_constants(&calibration->machine);
        return true;
    }
    struct timings timings = {};
    bool ok = read_fit_rows(&timings, settings, error);
    if (ok) {
        calibration->machine =
            configure_machine(settings, strcmp(timings.items[0].clock, "simulated") == 0);
        ok = fit_models(calibration, &timings, error);
    }
    timings_free(&timings);
    return ok || FAIL_IN(error, "--fit");
}

static const struct fit_result *get_fit_result(const struct calibration *calibration,
                                               enum constant constant)
{
    return is_max_rate_constant(constant) ? &calibration->max_rate_fit : &calibration->cost_fit;
}

static bool is_fitted(const struct calibration *calibration, enum constant constant)
{
    return get_fit_result(calibration, constant)->influence[constant] >= MIN_INFLUENCE;
}

static const char *get_constant_source(const struct calibration *calibration,
                                       enum constant constant)
{
    if (calibration->given_constants.contains[constant])
        return "given";
    if (is_max_rate_constant(constant) && calibration->max_rate_fit.observation_count == 0)
        return "derived";
    return is_fitted(calibration, constant) ? "fitted" : "undetermined";
}

static void add_constant_cells(const struct calibration *calibration, enum constant constant,
                               struct csv_writer *csv)
{
    const struct constant_descriptor *descriptor = &constant_descriptors[constant];
    const struct fit_result *fit = get_fit_result(calibration, constant);
    bool has_fit = fit->observation_count > 0;
    bool has_influence = has_fit && !calibration->given_constants.contains[constant];
    double value = calibration->machine.constants[constant];
    csv_add_text(csv, "constant", descriptor->name);
    csv_add_double(csv, "value", isfinite(value) ? value : NAN);
    csv_add_text(csv, "unit", descriptor->is_bandwidth ? "GB/s" : "us");
    csv_add_double(csv, "influence",
                   has_influence ? round(100 * fit->influence[constant]) / 100 : NAN);
    csv_add_text(csv, "source", get_constant_source(calibration, constant));
    csv_add_integer(csv, "rows", (long long)fit->observation_count);
    csv_add_double(csv, "median_error_percent",
                   has_fit ? round(1000 * fit->median_error) / 10 : NAN);
    csv_add_double(csv, "worst_error_percent", has_fit ? round(1000 * fit->max_error) / 10 : NAN);
}

bool write_constants_table(const struct calibration *calibration, struct table_writer *table,
                           struct error *error)
{
    for (enum constant constant = 0; constant < CONSTANT_COUNT; constant++) {
        csv_add_text(&table->csv, "machine", calibration->machine.name);
        table_writer_end_heading(table);
        add_constant_cells(calibration, constant, &table->csv);
        if (!table_writer_end_row(table, error))
            return false;
    }
    return true;
}

static void log_fit_result(const struct calibration *calibration, const struct fit_result *fit,
                           const char *model_name)
{
    if (fit->observation_count == 0)
        return;
    char options[512] = "";
    for (enum constant constant = 0; constant < CONSTANT_COUNT; constant++)
        if (fit->influence[constant] >= MIN_INFLUENCE)
            string_append(options, sizeof options, " --%s %.4g",
                          constant_descriptors[constant].name,
                          calibration->machine.constants[constant]);
    log_message("%s fitted to %zu rows, with a median error of %.1f%%:%s", model_name,
                fit->observation_count, 100 * fit->median_error, options);
}

void log_fitted_constants(const struct calibration *calibration)
{
    log_fit_result(calibration, &calibration->cost_fit, "cost model");
    log_fit_result(calibration, &calibration->max_rate_fit, "max-rate models");
}
