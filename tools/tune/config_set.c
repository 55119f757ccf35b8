#include "tools/tune/config_set.h"

#include "tools/tune/predict.h"

#include <string.h>

static int compare_by_name(const void *left, const void *right)
{
    return COMPARE_VALUES(((const struct pattern_binding *)left)->name_index,
                          ((const struct pattern_binding *)right)->name_index);
}

static int compare_by_pattern(const void *left, const void *right)
{
    return COMPARE_VALUES(((const struct pattern_binding *)left)->pattern_index,
                          ((const struct pattern_binding *)right)->pattern_index);
}

/* Binds each algorithm measured in `config` to its generalization, and sorts by name_index.
 * `last_config_by_name` marks the algorithms already bound. */
static void bind_algorithms(struct config_set *set, struct measured_config *config,
                            const struct measured_config **last_config_by_name)
{
    struct problem problem = create_problem(&config->features);
    for (size_t s = 0; s < config->sample_count; s++) {
        for (size_t t = 0; t < config->samples[s].time_count; t++) {
            size_t name_index = config->samples[s].times[t].name_index;
            if (last_config_by_name[name_index] == config)
                continue;
            last_config_by_name[name_index] = config;
            char *pattern = generalize_spec(set->algorithms->names.items[name_index], &problem);
            APPEND(config->bindings,
                   (struct pattern_binding){
                       .pattern_index = name_table_intern(&set->patterns, pattern),
                       .name_index = name_index,
                   });
            free(pattern);
        }
    }
    destroy_problem(&problem);
    qsort(config->bindings.items, config->bindings.count, sizeof *config->bindings.items,
          compare_by_name);
}

/* Adds `alias` if its algorithm is among the first `measured_count` bindings, with another pattern.
 */
static void add_alias(struct measured_config *config, size_t measured_count,
                      struct pattern_binding alias)
{
    const struct pattern_binding *measured =
        bsearch(&alias, config->bindings.items, measured_count, sizeof alias, compare_by_name);
    alias.is_alias = true;
    if (measured && alias.pattern_index != NO_INDEX &&
        alias.pattern_index != measured->pattern_index)
        APPEND(config->bindings, alias);
}

NAMED_ARRAY(index_list, size_t);

static void bind_aliases(const struct config_set *set, struct measured_config *config,
                         const struct index_list *wildcard_patterns)
{
    size_t measured_count = config->bindings.count;
    for (size_t i = 0; i < measured_count; i++) {
        struct pattern_binding literal = config->bindings.items[i];
        literal.pattern_index =
            name_table_find(&set->patterns, set->algorithms->names.items[literal.name_index]);
        add_alias(config, measured_count, literal);
    }
    struct problem problem = create_problem(&config->features);
    for (size_t i = 0; i < wildcard_patterns->count; i++) {
        size_t pattern_index = wildcard_patterns->items[i];
        char *name = instantiate_pattern(set->patterns.names.items[pattern_index], &problem);
        add_alias(config, measured_count,
                  (struct pattern_binding){.pattern_index = pattern_index,
                                           .name_index = name_table_find(set->algorithms, name)});
        free(name);
    }
    destroy_problem(&problem);
    qsort(config->bindings.items, config->bindings.count, sizeof *config->bindings.items,
          compare_by_pattern);
}

static void bind_patterns(struct config_set *set)
{
    const struct measured_config **last_config_by_name =
        allocate_array(set->algorithms->names.count, sizeof(const struct measured_config *));
    for (size_t c = 0; c < set->configs.count; c++)
        bind_algorithms(set, &set->configs.items[c], last_config_by_name);
    free(last_config_by_name);

    struct index_list wildcard_patterns = {};
    for (size_t p = 0; p < set->patterns.names.count; p++)
        if (strstr(set->patterns.names.items[p], "=*"))
            APPEND(wildcard_patterns, p);
    for (size_t c = 0; c < set->configs.count; c++)
        bind_aliases(set, &set->configs.items[c], &wildcard_patterns);
    free(wildcard_patterns.items);
}

struct config_set config_set_create(const struct training_data *data, enum collective collective)
{
    struct config_set set = {.collective = collective, .algorithms = &data->algorithms};
    for (size_t s = 0; s < data->samples.count; s++) {
        const struct training_sample *sample = &data->samples.items[s];
        if (sample->features.collective != collective)
            continue;
        if (set.configs.count == 0 ||
            compare_features(&sample[-1].features, &sample->features) != 0)
            APPEND(set.configs,
                   (struct measured_config){.features = sample->features, .samples = sample});
        set.configs.items[set.configs.count - 1].sample_count++;
        set.sample_count++;
        set.time_count += sample->time_count;
    }
    bind_patterns(&set);
    return set;
}

void config_set_free(struct config_set *set)
{
    for (size_t c = 0; c < set->configs.count; c++)
        free(set->configs.items[c].bindings.items);
    free(set->configs.items);
    name_table_free(&set->patterns);
}
