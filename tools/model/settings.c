#include "tools/model/settings.h"

#include "algorithms/registry.h"
#include "common/base/options.h"
#include "common/base/text_file.h"
#include "common/schedule/check.h"
#include "common/workload/counts.h"
#include "common/workload/graphs.h"
#include "tools/model/cost/network.h"

constexpr size_t MAX_BLOCK_BYTES = (size_t)1 << 40;

static bool set_rank_count(void *field, const char *text, struct error *error)
{
    return parse_int(text, 1, MAX_MODEL_RANKS, field, error);
}

static bool set_machine(void *field, const char *text, struct error *error)
{
    return find_machine(text, field, error);
}

static bool set_constant(void *field, const char *text, struct error *error)
{
    const double *value = field;
    return parse_double(text, field, error) &&
           ((*value >= 1e-9 && *value <= 1e9) || FAIL(error, "%s is outside 1e-9 to 1e9", text));
}

#define SETTING_OFFSET(field) offsetof(struct settings, field)

static const struct option_def general_options[] = {
    {.letter = 'A',
     .name = "algorithm",
     .argument = "SPEC",
     .help = "name[:key=value]...; may repeat (default all).\nA value may be a comma list or all",
     .set = append_string,
     .offset = SETTING_OFFSET(algorithms)},
    {.name = "list",
     .help = "list the algorithms, their parameters and limits",
     .set = set_flag,
     .offset = SETTING_OFFSET(shows_list)},
    {.letter = 'n',
     .name = "ranks",
     .argument = "N",
     .help = "number of ranks",
     .set = set_rank_count,
     .offset = SETTING_OFFSET(rank_count)},
    {.name = "ranks-per-node",
     .argument = "N",
     .help = "ranks on each node (default: the machine's)",
     .set = set_positive_int,
     .offset = SETTING_OFFSET(ranks_per_node)},
    {.name = "round-robin",
     .help = "map ranks to nodes cyclically instead of in blocks",
     .set = set_flag,
     .offset = SETTING_OFFSET(is_round_robin)},
    {.name = "sockets",
     .argument = "N",
     .help = "sockets per node (default 1)",
     .set = set_positive_int,
     .offset = SETTING_OFFSET(socket_count)},
    {.letter = 'm',
     .name = "message-size",
     .argument = "MIN:MAX",
     .help = "block sizes in bytes, doubling (default 1:1M).\nA single size is MAX; sizes accept "
             "K, M and G",
     .set = set_size_range,
     .offset = SETTING_OFFSET(sizes)},
    {.letter = 'N',
     .name = "neighborhood",
     .argument = "GRAPH",
     .help = "graph of a neighborhood collective; may repeat:\n" GRAPH_FORMS,
     .set = append_string,
     .offset = SETTING_OFFSET(graphs)},
    {.name = "counts",
     .argument = "COUNTS",
     .help = "block sizes of a v or w collective, up to -m (default equal);\nmay "
             "repeat: " COUNTS_CHOICES,
     .set = append_string,
     .offset = SETTING_OFFSET(counts)},
    {.name = "seed",
     .argument = "N",
     .help = "seed of generated workloads (default 1)",
     .set = set_nonnegative_int,
     .offset = SETTING_OFFSET(seed)},
    {.name = "machine",
     .argument = "NAME",
     .help = "one of the machines below (default cluster)",
     .set = set_machine,
     .offset = SETTING_OFFSET(machine)},
    {.name = "fit",
     .argument = "CSV",
     .help = "fit the constants that are not given to the times in CSV;\nmay repeat. Without "
             "--ranks, only print the constants",
     .set = append_string,
     .offset = SETTING_OFFSET(fit_paths)},
    {.name = "network",
     .argument = "NETWORK",
     .help = "route all algorithms through NETWORK, one rank per node:\n" NETWORK_FORMS,
     .set = set_string,
     .offset = SETTING_OFFSET(network)},
    {.name = "check",
     .help = "check schedules of up to 16384 ranks (default up to 4096)",
     .set = set_flag,
     .offset = SETTING_OFFSET(forces_check)},
    {.name = "no-check",
     .help = "do not check schedules",
     .set = set_flag,
     .offset = SETTING_OFFSET(skips_check)},
    {.name = "best",
     .help = "print only the fastest algorithm at each size",
     .set = set_flag,
     .offset = SETTING_OFFSET(shows_best)},
    {.name = "hull",
     .help = "print the sizes at which the fastest algorithm changes\n(default -A "
             "multiphase:phases=all)",
     .set = set_flag,
     .offset = SETTING_OFFSET(shows_hull)},
    {.name = "planning",
     .help = "measure the time and memory that one rank needs to plan",
     .set = set_flag,
     .offset = SETTING_OFFSET(shows_planning)},
    {.name = "draw-tree",
     .argument = "FILE",
     .help = "plot one block's broadcast tree on its grid (.png, .svg, .pdf)",
     .set = set_string,
     .offset = SETTING_OFFSET(tree_plot_path)},
    {.name = "origin",
     .argument = "RANK",
     .help = "root of that tree (default: the center rank)",
     .set = set_nonnegative_int,
     .offset = SETTING_OFFSET(origin)},
    {.name = "draw-links",
     .argument = "FILE",
     .help = "plot the load of each link",
     .set = set_string,
     .offset = SETTING_OFFSET(links_plot_path)},
    {.name = "draw-steps",
     .argument = "FILE",
     .help = "plot the destinations by rank and step",
     .set = set_string,
     .offset = SETTING_OFFSET(steps_plot_path)},
    {.name = "csv",
     .argument = "FILE",
     .help = "also write a CSV; - writes it to standard output, without the table",
     .set = set_string,
     .offset = SETTING_OFFSET(csv_path)},
    {.letter = 'v',
     .name = "version",
     .help = "print the version",
     .set = set_flag,
     .offset = SETTING_OFFSET(shows_version)},
    {.letter = 'h',
     .name = "help",
     .help = "print this help",
     .set = set_flag,
     .offset = SETTING_OFFSET(shows_help)},
    {},
};

/* An option per constant, with offsets into settings.constants. */
static const struct option_def *get_constant_options()
{
    static struct option_def options[CONSTANT_COUNT + 1];
    for (enum constant constant = 0; constant < CONSTANT_COUNT; constant++) {
        const struct constant_descriptor *descriptor = &constant_descriptors[constant];
        options[constant] =
            (struct option_def){.name = descriptor->name,
                                .argument = descriptor->is_bandwidth ? "GB/S" : "US",
                                .help = descriptor->help,
                                .set = set_constant,
                                .offset = constant * sizeof(double)};
    }
    return options;
}

static bool parse_operands(struct settings *settings, const struct string_list *operands,
                           struct error *error)
{
    if (operands->count > 1)
        return FAIL(error, "unexpected argument '%s'; see --help", operands->items[1]);
    settings->has_collective = operands->count == 1;
    if (settings->has_collective)
        return parse_collective(operands->items[0], &settings->collective, error);
    return settings->shows_list || is_fit_only(settings) ||
           FAIL(error, "missing COLLECTIVE, such as alltoall; see --help");
}

static bool check_settings(const struct settings *settings, struct error *error)
{
    const char *name = get_collective_name(settings->collective);
    if (settings->graphs.count > 0 && !is_neighborhood(settings->collective))
        return FAIL(error, "-N requires a neighborhood collective, not %s", name);
    if (settings->counts.count > 0 && !has_variable_counts(settings->collective))
        return FAIL(error, "--counts requires a v or w collective, not %s", name);
    if (settings->rank_count == 0)
        return FAIL(error, "missing --ranks, as in --ranks 1024");
    if (settings->graphs.count == 0 && is_neighborhood(settings->collective))
        return FAIL(error, "%s requires a graph, as in -N random:0.3", name);
    if (settings->shows_best + settings->shows_hull + settings->shows_planning > 1)
        return FAIL(error, "--best, --hull and --planning are mutually exclusive");
    if (settings->forces_check && settings->skips_check)
        return FAIL(error, "--check and --no-check are mutually exclusive");
    if (settings->forces_check && settings->rank_count > MAX_CHECKED_RANKS)
        return FAIL(error, "--check has a limit of %d ranks", MAX_CHECKED_RANKS);
    return settings->sizes.max <= MAX_BLOCK_BYTES ||
           FAIL(error, "-m: a block has a limit of %s", format_size(MAX_BLOCK_BYTES).text);
}

static bool check_output_paths(const struct settings *settings, struct error *error)
{
    struct string_list inputs = {};
    for (size_t i = 0; i < settings->fit_paths.count; i++)
        add_input_path(&inputs, settings->fit_paths.items[i]);
    for (size_t i = 0; i < settings->counts.count; i++)
        add_input_path(&inputs, counts_get_path(settings->counts.items[i]));
    for (size_t i = 0; i < settings->graphs.count; i++)
        add_input_path(&inputs, graph_get_path(settings->graphs.items[i]));
    const char *outputs[] = {settings->csv_path, settings->tree_plot_path,
                             settings->links_plot_path, settings->steps_plot_path};
    bool ok = true;
    for (size_t i = 0; ok && i < ARRAY_SIZE(outputs); i++)
        ok = check_output_is_not_input(outputs[i], &inputs, error);
    string_list_free(&inputs);
    return ok;
}

bool settings_parse(struct settings *settings, int argc, char **argv, struct error *error)
{
    *settings = (struct settings){.sizes = {.min = 1, .max = 1 << 20}, .seed = 1, .origin = -1};
    const struct option_group groups[] = {
        {.defs = general_options, .settings = settings},
        {.defs = get_constant_options(), .settings = settings->constants}};
    struct string_list operands = {};
    bool ok = options_parse(argc, argv, groups, ARRAY_SIZE(groups), &operands, error);
    if (ok && !settings->shows_help && !settings->shows_version)
        ok = parse_operands(settings, &operands, error) &&
             (settings->shows_list || is_fit_only(settings) || check_settings(settings, error)) &&
             check_output_paths(settings, error);
    string_list_free(&operands);
    return ok;
}

void settings_free(struct settings *settings)
{
    string_list_free(&settings->algorithms);
    string_list_free(&settings->graphs);
    string_list_free(&settings->counts);
    string_list_free(&settings->fit_paths);
}

void print_help(FILE *stream)
{
    fputs("Usage: xchg_model COLLECTIVE --ranks N [OPTION]...\n"
          "       xchg_model --fit CSV [OPTION]...\n\n"
          "Checks the schedules of algorithms and predicts their times, without MPI.\n\n",
          stream);
    options_print(stream, &(struct option_group){.defs = general_options}, 1);
    fputs("\nConstants:\n", stream);
    options_print(stream, &(struct option_group){.defs = get_constant_options()}, 1);
    fputs("\nCollectives:\n", stream);
    for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
        fprintf(stream, "  %s\n", get_collective_name(collective));
    fputs("\nMachines:\n", stream);
    for (size_t i = 0; i < MACHINE_COUNT; i++) {
        struct machine machine = get_machine(i);
        fprintf(stream, "  %-14s%s\n", machine.name, machine.summary);
    }
}
