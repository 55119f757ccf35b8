/* Rule lookup by job features and block size. */
#include "common/selection/rules.h"

#include "common/selection/candidates.h"
#include "common/selection/spec_pattern.h"

/* Squared Euclidean distance in log2 units. The penalties make a mismatch of single-node against
 * multi-node count as 8 doublings, and a clock mismatch as more than any other difference. */
static double compute_distance(const struct job_features *job, const struct job_features *section)
{
    constexpr int NETWORK_PENALTY = 64;
    constexpr int CLOCK_PENALTY = 4096;
    double ranks = log2((double)job->rank_count / section->rank_count);
    double ranks_per_node = log2((double)get_ranks_per_node(job) / get_ranks_per_node(section));
    double density = (get_density_class(job->density) - get_density_class(section->density)) / 2.0;
    bool network_differs = (job->node_count == 1) != (section->node_count == 1);
    bool clock_differs = job->clock != section->clock && job->clock != ANY_CLOCK;
    return ranks * ranks + ranks_per_node * ranks_per_node + density * density +
           network_differs * NETWORK_PENALTY + clock_differs * CLOCK_PENALTY;
}

const struct rule_section *find_nearest_section(const struct rules *rules,
                                                const struct job_features *features)
{
    const struct rule_section *nearest = nullptr;
    double min_distance = INFINITY;
    for (size_t i = 0; i < rules->sections.count; i++) {
        const struct rule_section *section = &rules->sections.items[i];
        if (section->features.collective != features->collective)
            continue;
        double distance = compute_distance(features, &section->features);
        if (distance < min_distance) {
            min_distance = distance;
            nearest = section;
        }
    }
    return nearest;
}

const struct rule *find_size_rule(const struct rule_section *section, size_t block_bytes)
{
    size_t i = section->rules.count - 1;
    while (section->rules.items[i].min_bytes > block_bytes)
        i--;
    return &section->rules.items[i];
}

/* `valid_patterns` caches the patterns already validated, since most recur in every section. */
static bool validate_rule(const struct rule *rule, const struct problem *problem,
                          struct string_list *valid_patterns, struct error *error)
{
    for (size_t i = 0; i < rule->patterns.count; i++) {
        const char *pattern = rule->patterns.items[i];
        if (string_list_contains(valid_patterns, pattern))
            continue;
        struct spec spec;
        enum resolve_status status = resolve_pattern(pattern, problem, &spec, error);
        if (status == RESOLVE_INVALID)
            return false;
        if (status == RESOLVE_OK && spec.algorithm->engine == ENGINE_AUTO)
            return FAIL(error, "a rule cannot name auto");
        if (valid_patterns->count < MAX_SPECS)
            string_list_add(valid_patterns, "%s", pattern);
    }
    return true;
}

static bool validate_sections(const struct rules *rules, const struct problem *problem,
                              struct error *error)
{
    struct string_list valid_patterns = {};
    bool ok = true;
    for (size_t s = 0; ok && s < rules->sections.count; s++) {
        const struct rule_section *section = &rules->sections.items[s];
        if (section->features.collective != problem->collective)
            continue;
        for (size_t r = 0; ok && r < section->rules.count; r++) {
            const struct rule *rule = &section->rules.items[r];
            ok = validate_rule(rule, problem, &valid_patterns, error) ||
                 FAIL_IN(error, "%s: line %ld", rules->name, rule->line_number);
        }
    }
    string_list_free(&valid_patterns);
    return ok;
}

static struct spec select_supported_spec(const struct rule *rule, const struct problem *problem)
{
    struct spec spec;
    struct error ignored;
    for (size_t i = 0; i < rule->patterns.count; i++)
        if (resolve_pattern(rule->patterns.items[i], problem, &spec, &ignored) == RESOLVE_OK)
            return spec;
    return get_baseline_spec(problem);
}

enum rule_lookup find_rule(const struct rules *rules, const struct problem *problem,
                           size_t block_bytes, double density, struct spec *spec,
                           struct size_range *range, struct error *error)
{
    struct job_features features = {
        .collective = problem->collective,
        .rank_count = problem->rank_count,
        .node_count = problem->node_map->node_count,
        .density = density,
        .clock = problem->lacks_shared_memory ? SIMULATED_CLOCK : REAL_CLOCK,
    };
    *range = (struct size_range){.min = 0, .max = SIZE_MAX};
    const struct rule_section *section = find_nearest_section(rules, &features);
    if (!section)
        return RULE_NONE;
    if (!validate_sections(rules, problem, error))
        return RULE_INVALID;
    const struct rule *rule = find_size_rule(section, block_bytes);
    range->min = rule->min_bytes;
    if (rule + 1 < section->rules.items + section->rules.count)
        range->max = rule[1].min_bytes - 1;
    *spec = select_supported_spec(rule, problem);
    return RULE_FOUND;
}

void rules_free(struct rules *rules)
{
    for (size_t s = 0; s < rules->sections.count; s++) {
        struct rule_section *section = &rules->sections.items[s];
        for (size_t r = 0; r < section->rules.count; r++)
            string_list_free(&section->rules.items[r].patterns);
        free(section->rules.items);
    }
    free(rules->sections.items);
    free(rules->name);
    string_list_free(&rules->power_of_two_patterns);
    *rules = (struct rules){};
}
