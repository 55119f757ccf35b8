#include "tools/tune/predict.h"

#include "algorithms/any/vendor.h"
#include "algorithms/registry.h"
#include "common/selection/spec_pattern.h"

#include <string.h>

struct problem create_problem(const struct job_features *features)
{
    int rank_count = features->rank_count;
    int *node_by_rank = allocate_array((size_t)rank_count, sizeof *node_by_rank);
    for (int rank = 0; rank < rank_count; rank++)
        node_by_rank[rank] = (int)((long long)rank * features->node_count / rank_count);
    struct node_map *node_map = allocate_array(1, sizeof *node_map);
    *node_map = node_map_from_labels(rank_count, node_by_rank);
    free(node_by_rank);
    return (struct problem){.collective = features->collective,
                            .rank_count = rank_count,
                            .node_map = node_map,
                            .lacks_shared_memory = features->clock == SIMULATED_CLOCK,
                            .lacks_neighbor_collectives = features->clock == SIMULATED_CLOCK};
}

void destroy_problem(struct problem *problem)
{
    struct node_map *node_map = (struct node_map *)problem->node_map;
    node_map_free(node_map);
    free(node_map);
}

char *generalize_spec(const char *spec_name, const struct problem *problem)
{
    struct spec spec;
    struct spec default_spec;
    struct error ignored;
    if (resolve_pattern(spec_name, problem, &spec, &ignored) != RESOLVE_OK ||
        strcmp(spec.name, spec_name) != 0 ||
        resolve_pattern(spec.algorithm->name, problem, &default_spec, &ignored) != RESOLVE_OK)
        return string_format("%s", spec_name);
    char pattern[sizeof spec.name] = "";
    string_append(pattern, sizeof pattern, "%s", spec.algorithm->name);
    for (int p = 0; p < count_parameters(spec.algorithm); p++) {
        const struct parameter *parameter = &spec.algorithm->parameters[p];
        const char *value = spec.values[p].text;
        bool is_job_default =
            !parameter->default_value && strcmp(value, default_spec.values[p].text) == 0;
        if (*value)
            string_append(pattern, sizeof pattern, ":%s=%s", parameter->name,
                          is_job_default ? "*" : value);
    }
    return string_format("%s", pattern);
}

char *instantiate_pattern(const char *pattern, const struct problem *problem)
{
    const char *forced = get_forced_algorithm(pattern);
    if (forced)
        return get_vendor_rank_requirement(forced, problem->rank_count)
                   ? nullptr
                   : string_format("%s", pattern);
    struct spec spec;
    struct error ignored;
    enum resolve_status status = resolve_pattern(pattern, problem, &spec, &ignored);
    if (status == RESOLVE_UNSUPPORTED)
        return nullptr;
    return string_format("%s", status == RESOLVE_OK && strstr(pattern, "=*") ? spec.name : pattern);
}

const char *get_forced_algorithm(const char *pattern)
{
    return skip_prefix(pattern, "vendor:algorithm=");
}

bool is_portable_pattern(const char *pattern, enum collective collective)
{
    struct error ignored;
    char *name = string_format("%.*s", (int)strcspn(pattern, ":"), pattern);
    const struct algorithm *algorithm = find_algorithm(collective, name, &ignored);
    free(name);
    return strcmp(pattern, "vendor") == 0 || (algorithm && !algorithm->check_supported);
}

struct string_list list_supported_algorithms(const struct rules *rules, const struct rule *rule,
                                             const struct problem *problem)
{
    struct string_list names = {};
    for (size_t i = 0; i < rule->patterns.count; i++) {
        char *name = instantiate_pattern(rule->patterns.items[i], problem);
        if (name && !string_list_contains(&names, name) &&
            (is_power_of_two(problem->rank_count) ||
             !string_list_contains(&rules->power_of_two_patterns, name)))
            string_list_add(&names, "%s", name);
        free(name);
    }
    return names;
}
