/* xchg_model: checks schedules and predicts their times at any rank count, without MPI. */
#include "algorithms/registry.h"
#include "config.h"
#include "tools/model/calibration.h"
#include "tools/model/planning.h"
#include "tools/model/predictions.h"
#include "tools/model/schedule_plots.h"

#include <errno.h>
#include <string.h>

struct model_case_list {
    struct model_case *items;
    size_t count;
};

static void list_algorithms(const struct settings *settings)
{
    for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
        if (!settings->has_collective)
            printf("%s# %s\n", collective > 0 ? "\n" : "", get_collective_name(collective));
        if (!settings->has_collective || collective == settings->collective)
            print_algorithms(stdout, collective);
    }
}

static bool draw_plots(const struct model_case_list *cases, struct error *error)
{
    const struct model_case *model_case = &cases->items[0];
    const struct settings *settings = model_case->settings;
    if (!settings->tree_plot_path && !settings->links_plot_path && !settings->steps_plot_path)
        return true;
    if (cases->count > 1)
        return FAIL(error, "a plot requires one workload, not %zu", cases->count);
    if (model_case->specs.count > 1)
        return FAIL(error, "a plot requires one algorithm, not %zu; select it with -A",
                    model_case->specs.count);
    struct network network = model_case_get_network(model_case, &model_case->specs.items[0]);
    struct plot_input input = {.spec = &model_case->specs.items[0],
                               .problem = &model_case->problem,
                               .network = &network,
                               .origin = settings->origin};
    return (!settings->tree_plot_path || draw_tree(&input, settings->tree_plot_path, error)) &&
           (!settings->links_plot_path || draw_links(&input, settings->links_plot_path, error)) &&
           (!settings->steps_plot_path || draw_steps(&input, settings->steps_plot_path, error));
}

/* Opens a case per combination of -N and --counts before any is evaluated, so that invalid input is
 * rejected immediately. */
static bool open_cases(struct model_case_list *cases, const struct settings *settings,
                       const struct calibration *calibration, struct error *error)
{
    const struct string_list *graphs = &settings->graphs;
    const struct string_list *counts = &settings->counts;
    size_t cases_per_graph = MAX(counts->count, 1);
    size_t case_count = MAX(graphs->count, 1) * cases_per_graph;
    cases->items = allocate_array(case_count, sizeof *cases->items);
    for (size_t i = 0; i < case_count; i++)
        if (!model_case_open(&cases->items[cases->count++], settings, &calibration->machine,
                             graphs->count ? graphs->items[i / cases_per_graph] : nullptr,
                             counts->count ? counts->items[i % cases_per_graph] : nullptr, error))
            return false;
    if (!draw_plots(cases, error))
        return false;
    log_fitted_constants(calibration);
    const struct string_list *skipped = &cases->items[0].specs.skipped;
    for (size_t i = 0; i < skipped->count; i++)
        log_message("skipping %s", skipped->items[i]);
    return true;
}

/* A failed check is an error, but its row is complete, so the CSV is still committed. */
static bool write_results(const struct model_case_list *cases, const struct settings *settings,
                          const struct calibration *calibration, struct table_writer *table,
                          struct error *error)
{
    auto write_table = settings->shows_hull       ? write_hull_table
                       : settings->shows_planning ? write_planning_table
                                                  : write_predictions_table;
    bool ok = !is_fit_only(settings) || write_constants_table(calibration, table, error);
    bool has_failed_check = false;
    for (size_t i = 0; ok && i < cases->count; i++) {
        ok = write_table(&cases->items[i], table, error);
        has_failed_check |= cases->items[i].has_failed_check;
    }
    if (!ok) {
        table_writer_abandon(table);
        return false;
    }
    return table_writer_commit(table, error) &&
           (!has_failed_check || FAIL(error, "a schedule failed its check"));
}

static enum exit_status run_model(const struct settings *settings, struct error *error)
{
    struct calibration calibration;
    struct model_case_list cases = {};
    struct table_writer table;
    enum exit_status status = STATUS_USAGE;
    if (calibrate_machine(&calibration, settings, error) &&
        (is_fit_only(settings) || open_cases(&cases, settings, &calibration, error)) &&
        table_writer_open(&table, settings->csv_path, error))
        status = write_results(&cases, settings, &calibration, &table, error) ? STATUS_OK
                                                                              : STATUS_FAILURE;
    for (size_t i = 0; i < cases.count; i++)
        model_case_close(&cases.items[i]);
    free(cases.items);
    return status;
}

static enum exit_status run_command(const struct settings *settings, struct error *error)
{
    enum exit_status status = STATUS_OK;
    if (settings->shows_help)
        print_help(stdout);
    else if (settings->shows_version)
        puts("xchg_model " PACKAGE_VERSION);
    else if (settings->shows_list)
        list_algorithms(settings);
    else
        status = run_model(settings, error);
    if (status == STATUS_OK && (fflush(stdout) != 0 || ferror(stdout))) {
        error_set(error, "cannot write standard output: %s", strerror(errno));
        status = STATUS_FAILURE;
    }
    return status;
}

int main(int argc, char **argv)
{
    struct settings settings;
    struct error error;
    enum exit_status status = settings_parse(&settings, argc, argv, &error)
                                  ? run_command(&settings, &error)
                                  : STATUS_USAGE;
    if (status != STATUS_OK)
        log_message("%s", error.text);
    settings_free(&settings);
    return (int)status;
}
