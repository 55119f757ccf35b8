/* xchg_tune train */
#include "algorithms/registry.h"
#include "common/base/output_file.h"
#include "common/base/text_file.h"
#include "common/results/gnuplot.h"
#include "tools/tune/commands.h"
#include "tools/tune/cross_validation.h"
#include "tools/tune/decision_map.h"
#include "tools/tune/train_rules.h"

#include <string.h>

static void print_group_scores(const struct validation_group *group)
{
    const struct regret *columns[] = {&group->rules, &group->vendor, &group->best_single};
    printf("%7zu", group->rules.sample_count);
    for (size_t c = 0; c < ARRAY_SIZE(columns); c++) {
        if (columns[c]->sample_count > 0)
            printf("%13.3f", get_mean_regret(columns[c]));
        else
            printf("%13s", "-");
    }
    printf("%13.2f\n", group->rules.max);
}

static void print_validation(const struct validation *validation, const char *collective)
{
    if (validation->groups.count < 2) {
        printf("# %s: no cross-validation, since there is one rank count and one size\n\n",
               collective);
        return;
    }
    printf("# %s: geometric mean regret (time / best time), %zu-fold cross-validation by %s\n"
           "# Vendor: %s. Best single algorithm over all points: %s\n"
           "%-12s%7s%13s%13s%13s%13s\n",
           collective, validation->fold_count,
           validation->is_grouped_by_size ? "size" : "rank count",
           validation->vendor_pattern ? validation->vendor_pattern : "unknown (see --vendor)",
           validation->best_single_pattern ? validation->best_single_pattern : "none",
           validation->is_grouped_by_size ? "# Bytes" : "# Ranks", "Points", "Rules", "Vendor",
           "Best single", "Rules' worst");
    for (size_t g = 0; g < validation->groups.count; g++) {
        printf("%-12zu", validation->groups.items[g].key);
        print_group_scores(&validation->groups.items[g]);
    }
    printf("%-12s", "all");
    print_group_scores(&validation->total);
    if (validation->fallback_count + validation->unmeasured_count > 0)
        printf("# First choice not measured: scored with a later choice at %zu points, with the "
               "slowest algorithm at %zu\n",
               validation->fallback_count, validation->unmeasured_count);
    putchar('\n');
}

static struct rules train_collectives(const struct training_data *data, const char *vendor_pattern)
{
    struct rules rules = {};
    for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
        struct config_set set = config_set_create(data, collective);
        if (set.configs.count > 0) {
            struct validation validation = cross_validate(&set, vendor_pattern);
            print_validation(&validation, get_collective_name(collective));
            free(validation.groups.items);
            train_rules(&set, nullptr, &rules);
        }
        config_set_free(&set);
    }
    return rules;
}

static bool write_rules(const struct rules *rules, struct output_file *file, struct error *error)
{
    rules_print(rules, file->stream);
    long byte_count = ftell(file->stream);
    if (byte_count > MAX_RULES_BYTES)
        return FAIL(error, "%s: the rules take %s, above the limit of %s; train on fewer rows",
                    file->path, format_size((size_t)byte_count).text,
                    format_size(MAX_RULES_BYTES).text);
    return output_file_commit(file, error);
}

static struct size_range find_size_range(const struct training_data *data)
{
    struct size_range sizes = {.min = SIZE_MAX, .max = 0};
    for (size_t s = 0; s < data->samples.count; s++) {
        sizes.min = MIN(sizes.min, data->samples.items[s].block_bytes);
        sizes.max = MAX(sizes.max, data->samples.items[s].block_bytes);
    }
    return sizes;
}

static bool has_explicit_map(const struct tune_settings *settings)
{
    return settings->map_path && strcmp(settings->map_path, "none") != 0;
}

/* Failure to draw the default map, as on a node without gnuplot, is only a warning. */
static bool write_map(const struct tune_settings *settings, const struct training_data *data,
                      const struct rules *rules, struct error *error)
{
    char *path = settings->map_path ? string_format("%s", settings->map_path)
                                    : string_format("%s.png", settings->output_path);
    struct error cause;
    bool is_drawn = check_output_is_not_input(path, &settings->input_paths, &cause) &&
                    draw_decision_map(rules, data->clock, find_size_range(data), path, &cause);
    if (is_drawn)
        printf("# Decision map: %s\n", path);
    else if (settings->map_path)
        *error = cause;
    else
        log_message("no decision map: %s", cause.text);
    free(path);
    return is_drawn || !settings->map_path;
}

static bool train_and_write(const struct tune_settings *settings, const struct training_data *data,
                            struct error *error)
{
    struct output_file file;
    if (!output_file_open(&file, settings->output_path, error))
        return false;
    bool is_regular_file = file.partial_path != nullptr;
    struct rules rules = train_collectives(data, settings->vendor_pattern);
    bool ok = write_rules(&rules, &file, error);
    output_file_abandon(&file);
    if (ok)
        printf("# Rules: %s\n", settings->output_path);
    if (ok && (settings->map_path ? has_explicit_map(settings) : is_regular_file))
        ok = write_map(settings, data, &rules, error);
    rules_free(&rules);
    return ok;
}

static bool check_settings(const struct tune_settings *settings, struct error *error)
{
    if (settings->input_paths.count == 0 || !settings->output_path)
        return FAIL(error, "train needs at least one RESULT file, and -o RULES");
    return check_output_is_not_input(settings->output_path, &settings->input_paths, error) &&
           (!has_explicit_map(settings) || gnuplot_check_path(settings->map_path, error));
}

static enum exit_status run_train(void *context, struct error *error)
{
    const struct tune_settings *settings = context;
    struct training_options training_options = {
        .defaults = {.benchmark = settings->benchmark,
                     .rank_count = settings->rank_count,
                     .node_count = settings->node_count},
        .names_algorithms_by_file = settings->names_algorithms_by_file,
    };
    struct training_data data = {};
    enum exit_status status = STATUS_USAGE;
    if (check_settings(settings, error) &&
        training_data_read(&data, &settings->input_paths, &training_options, error))
        status = train_and_write(settings, &data, error) ? STATUS_OK : STATUS_FAILURE;
    training_data_free(&data);
    return status;
}

static const struct option_def options[] = {
    {.letter = 'o',
     .name = "output",
     .argument = "RULES",
     .help = "the rules file to write",
     .set = set_string,
     .offset = SETTING(output_path)},
    {.name = "map",
     .argument = "FILE",
     .help = "decision map: .png, .svg, .pdf or none (default RULES.png)",
     .set = set_string,
     .offset = SETTING(map_path)},
    {.name = "vendor",
     .argument = "NAME",
     .help = "the algorithm that is MPI's own call, in another suite's table",
     .set = set_string,
     .offset = SETTING(vendor_pattern)},
    {.name = "benchmark",
     .argument = "NAME",
     .help = "the collective of files that do not name one",
     .set = set_string,
     .offset = SETTING(benchmark)},
    {.name = "ranks",
     .argument = "N",
     .help = "the rank count of files that do not give one",
     .set = set_positive_int,
     .offset = SETTING(rank_count)},
    {.name = "nodes",
     .argument = "N",
     .help = "the node count of files that do not give one",
     .set = set_positive_int,
     .offset = SETTING(node_count)},
    {.name = "name-by-file",
     .help =
         "each file times one algorithm, whose name is the file name\nwithout directory and suffix",
     .set = set_flag,
     .offset = SETTING(names_algorithms_by_file)},
    {},
};

const struct subcommand train_command = {
    .name = "train",
    .usage = "RESULT... -o RULES [OPTION]...",
    .summary = "learn the fastest algorithm by rank count, node count, density and size",
    .options = options,
    .run = run_train,
};
