/* xchg_tune predict and xchg_tune candidates: what `auto` runs with and without rules. */
#include "algorithms/registry.h"
#include "common/selection/candidates.h"
#include "tools/tune/commands.h"
#include "tools/tune/predict.h"

static bool parse_query(const struct tune_settings *settings, struct job_features *features,
                        size_t *block_bytes, struct error *error)
{
    *features =
        (struct job_features){.rank_count = settings->rank_count,
                              .node_count = MAX(settings->node_count, 1),
                              .density = 1,
                              .clock = settings->is_simulated ? SIMULATED_CLOCK : ANY_CLOCK};
    if (!settings->benchmark || !settings->rank_count || !settings->block_bytes)
        return FAIL(error, "--benchmark, --ranks and --bytes are required");
    if (features->node_count > features->rank_count || features->rank_count > MAX_RULE_RANKS)
        return FAIL(error, "expected 1 <= --nodes <= --ranks <= %d", MAX_RULE_RANKS);
    if (!parse_collective(settings->benchmark, &features->collective, error))
        return FAIL_IN(error, "--benchmark");
    if (!parse_size(settings->block_bytes, block_bytes, error))
        return FAIL_IN(error, "--bytes");
    return !settings->density || parse_density(settings->density, &features->density, error) ||
           FAIL_IN(error, "--density");
}

static bool print_prediction(const struct rules *rules, struct job_features features,
                             size_t block_bytes, struct error *error)
{
    const struct rule_section *section = find_nearest_section(rules, &features);
    if (!section)
        return FAIL(error, "%s has no rules for %s", rules->name,
                    get_collective_name(features.collective));
    if (features.clock == ANY_CLOCK)
        features.clock = section->features.clock;
    struct problem problem = create_problem(&features);
    const struct rule *rule = find_size_rule(section, block_bytes);
    struct string_list names = list_supported_algorithms(rules, rule, &problem);
    printf("%s\n# %s line %ld, %s for %d ranks on %d node%s\n",
           names.count ? names.items[0] : get_baseline_spec(&problem).name,
           names.count ? "from" : "no supported algorithm in", rule->line_number,
           section->is_estimated ? "estimated" : "measured", section->features.rank_count,
           section->features.node_count, section->features.node_count == 1 ? "" : "s");
    string_list_free(&names);
    destroy_problem(&problem);
    return true;
}

static enum exit_status run_predict(void *settings, struct error *error)
{
    struct rules rules = {};
    struct job_features features;
    size_t block_bytes = 0;
    bool ok = parse_query(settings, &features, &block_bytes, error) &&
              read_rules_operand(settings, &rules, error) &&
              print_prediction(&rules, features, block_bytes, error);
    rules_free(&rules);
    return ok ? STATUS_OK : STATUS_USAGE;
}

static enum exit_status run_candidates(void *context, struct error *error)
{
    const struct tune_settings *settings = context;
    struct job_features features;
    size_t block_bytes = 0;
    if (settings->input_paths.count > 0) {
        error_set(error, "unexpected argument '%s'; see --help", settings->input_paths.items[0]);
        return STATUS_USAGE;
    }
    if (!parse_query(settings, &features, &block_bytes, error))
        return STATUS_USAGE;
    struct problem problem = create_problem(&features);
    struct spec_list candidates = list_candidates(&problem, block_bytes, features.density);
    for (size_t i = 0; i < candidates.count; i++)
        puts(candidates.items[i].name);
    specs_free(&candidates);
    destroy_problem(&problem);
    return STATUS_OK;
}

static const struct option_def options[] = {
    {.name = "benchmark",
     .argument = "NAME",
     .help = "the collective, such as alltoall or neighbor_allgatherv",
     .set = set_string,
     .offset = SETTING(benchmark)},
    {.name = "ranks",
     .argument = "N",
     .help = "the job's rank count",
     .set = set_positive_int,
     .offset = SETTING(rank_count)},
    {.name = "nodes",
     .argument = "N",
     .help = "the job's node count (default 1)",
     .set = set_positive_int,
     .offset = SETTING(node_count)},
    {.name = "bytes",
     .argument = "SIZE",
     .help = "block size; with variable counts, the largest block",
     .set = set_string,
     .offset = SETTING(block_bytes)},
    {.name = "density",
     .argument = "D",
     .help = "total bytes / (ranks^2 x largest block), or for a neighborhood\n"
             "collective edges / ranks^2 (default 1)",
     .set = set_string,
     .offset = SETTING(density)},
    {.name = "simulated",
     .help = "the job runs under SimGrid",
     .set = set_flag,
     .offset = SETTING(is_simulated)},
    {},
};

const struct subcommand predict_command = {
    .name = "predict",
    .usage = "RULES --benchmark NAME --ranks N --bytes SIZE [OPTION]...",
    .summary = "print the algorithm that the rules select for one call",
    .options = options,
    .run = run_predict,
};

const struct subcommand candidates_command = {
    .name = "candidates",
    .usage = "--benchmark NAME --ranks N --bytes SIZE [OPTION]...",
    .summary = "print the algorithms that auto times without rules",
    .options = options,
    .run = run_candidates,
};
