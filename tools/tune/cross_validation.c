#include "tools/tune/cross_validation.h"

#include "tools/tune/predict.h"
#include "tools/tune/train_rules.h"

/* Each fold trains on nearly all data, so large inputs get fewer folds. */
constexpr size_t MIN_FOLDS = 4;
constexpr size_t MAX_FOLDS = 32;
constexpr size_t MAX_TIMES_OVER_ALL_FOLDS = 2'000'000;

/* The fraction of samples in which the best single algorithm must have a time. */
constexpr double MIN_SAMPLE_COVERAGE = 0.8;

double get_mean_regret(const struct regret *regret)
{
    return regret->sample_count ? exp(regret->log_sum / (double)regret->sample_count) : NAN;
}

static void add_regret(struct regret *regret, const struct training_sample *sample, double time_us)
{
    if (isnan(time_us))
        return;
    regret->log_sum += log(time_us / sample->best_us);
    regret->max = fmax(regret->max, time_us / sample->best_us);
    regret->sample_count++;
}

static const char *find_best_single_pattern(const struct config_set *set)
{
    const struct string_list *patterns = &set->patterns.names;
    struct regret *regrets = allocate_array(patterns->count, sizeof *regrets);
    for (size_t c = 0; c < set->configs.count; c++) {
        const struct measured_config *config = &set->configs.items[c];
        for (size_t b = 0; b < config->bindings.count; b++) {
            struct pattern_binding binding = config->bindings.items[b];
            for (size_t s = 0; s < config->sample_count; s++)
                add_regret(&regrets[binding.pattern_index], &config->samples[s],
                           get_sample_time(&config->samples[s], binding.name_index));
        }
    }
    const char *best = nullptr;
    double min_regret = INFINITY;
    for (size_t p = 0; p < patterns->count; p++) {
        if ((double)regrets[p].sample_count >= MIN_SAMPLE_COVERAGE * (double)set->sample_count &&
            get_mean_regret(&regrets[p]) < min_regret) {
            min_regret = get_mean_regret(&regrets[p]);
            best = patterns->items[p];
        }
    }
    free(regrets);
    return best;
}

static const char *find_vendor_pattern(const struct string_list *patterns)
{
    static const char *const prefixes[] = {"vendor", "pmpi", "mpi_", "default-default", "naive"};
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
        for (size_t p = 0; p < patterns->count; p++)
            if (skip_prefix(patterns->items[p], prefixes[i]) &&
                !get_forced_algorithm(patterns->items[p]))
                return patterns->items[p];
    return nullptr;
}

static size_t get_group_key(const struct validation *validation,
                            const struct training_sample *sample)
{
    return validation->is_grouped_by_size ? sample->block_bytes
                                          : (size_t)sample->features.rank_count;
}

static int compare_groups(const void *left, const void *right)
{
    return COMPARE_VALUES(((const struct validation_group *)left)->key,
                          ((const struct validation_group *)right)->key);
}

static void create_groups(struct validation *validation, const struct config_set *set)
{
    const struct training_sample *samples = set->configs.items[0].samples;
    validation->is_grouped_by_size = true;
    for (size_t s = 0; s < set->sample_count; s++)
        if (samples[s].features.rank_count != samples[0].features.rank_count)
            validation->is_grouped_by_size = false;
    struct validation_group *groups = allocate_array(set->sample_count, sizeof *groups);
    for (size_t s = 0; s < set->sample_count; s++)
        groups[s].key = get_group_key(validation, &samples[s]);
    qsort(groups, set->sample_count, sizeof *groups, compare_groups);
    validation->groups.items = groups;
    validation->groups.count = 1;
    for (size_t s = 1; s < set->sample_count; s++)
        if (groups[s].key != groups[validation->groups.count - 1].key)
            groups[validation->groups.count++] = groups[s];
}

static struct validation_group *find_group(const struct validation *validation,
                                           const struct training_sample *sample)
{
    return bsearch(&(struct validation_group){.key = get_group_key(validation, sample)},
                   validation->groups.items, validation->groups.count,
                   sizeof *validation->groups.items, compare_groups);
}

struct fold {
    struct validation *validation;
    size_t index;
};

static bool is_training_sample(const struct training_sample *sample, const void *context)
{
    const struct fold *fold = context;
    const struct validation *validation = fold->validation;
    size_t group_index = (size_t)(find_group(validation, sample) - validation->groups.items);
    return group_index % validation->fold_count != fold->index;
}

/* The time of the first of `predicted` that was measured, or else of the slowest algorithm. */
static double score_prediction(struct validation *validation, const struct config_set *set,
                               const struct training_sample *sample,
                               const struct string_list *predicted)
{
    for (size_t i = 0; i < predicted->count; i++) {
        double time_us =
            get_sample_time(sample, name_table_find(set->algorithms, predicted->items[i]));
        if (!isnan(time_us)) {
            validation->fallback_count += i > 0;
            return time_us;
        }
    }
    validation->unmeasured_count++;
    double slowest_us = 0;
    for (size_t t = 0; t < sample->time_count; t++)
        slowest_us = fmax(slowest_us, sample->times[t].time_us);
    return slowest_us;
}

/* Scores `rules` on the samples of `config` that `fold` holds out. */
static void score_config(const struct fold *fold, const struct config_set *set,
                         const struct measured_config *config, const struct rules *rules)
{
    const struct rule_section *section = nullptr;
    const struct rule *previous_rule = nullptr;
    struct problem problem = {};
    struct string_list predicted = {};
    for (const struct training_sample *sample = config->samples;
         sample < config->samples + config->sample_count; sample++) {
        if (is_training_sample(sample, fold))
            continue;
        if (!section) {
            section = find_nearest_section(rules, &config->features);
            problem = create_problem(&config->features);
        }
        const struct rule *rule = find_size_rule(section, sample->block_bytes);
        if (rule != previous_rule) {
            string_list_free(&predicted);
            predicted = list_supported_algorithms(rules, rule, &problem);
            previous_rule = rule;
        }
        double time_us = score_prediction(fold->validation, set, sample, &predicted);
        add_regret(&find_group(fold->validation, sample)->rules, sample, time_us);
        add_regret(&fold->validation->total.rules, sample, time_us);
    }
    string_list_free(&predicted);
    if (section)
        destroy_problem(&problem);
}

static void score_fold(const struct fold *fold, const struct config_set *set)
{
    struct rules rules = {};
    train_rules(set, &(struct sample_filter){.accepts = is_training_sample, .context = fold},
                &rules);
    for (size_t c = 0; c < set->configs.count; c++)
        score_config(fold, set, &set->configs.items[c], &rules);
    rules_free(&rules);
}

/* The algorithm that `pattern` denotes in `config`; NO_INDEX if `pattern` is null or unmeasured. */
static size_t find_bound_algorithm(const struct config_set *set,
                                   const struct measured_config *config, const char *pattern)
{
    size_t pattern_index = name_table_find(&set->patterns, pattern);
    for (size_t b = 0; b < config->bindings.count; b++)
        if (config->bindings.items[b].pattern_index == pattern_index)
            return config->bindings.items[b].name_index;
    return name_table_find(set->algorithms, pattern);
}

static void score_fixed_algorithms(struct validation *validation, const struct config_set *set,
                                   const struct measured_config *config)
{
    size_t vendor = find_bound_algorithm(set, config, validation->vendor_pattern);
    size_t best_single = find_bound_algorithm(set, config, validation->best_single_pattern);
    for (const struct training_sample *sample = config->samples;
         sample < config->samples + config->sample_count; sample++) {
        struct validation_group *groups[] = {find_group(validation, sample), &validation->total};
        for (size_t g = 0; g < ARRAY_SIZE(groups); g++) {
            add_regret(&groups[g]->vendor, sample, get_sample_time(sample, vendor));
            add_regret(&groups[g]->best_single, sample, get_sample_time(sample, best_single));
        }
    }
}

struct validation cross_validate(const struct config_set *set, const char *vendor_pattern)
{
    struct validation validation = {};
    create_groups(&validation, set);
    if (validation.groups.count < 2)
        return validation;
    size_t affordable_folds = MAX(MAX_TIMES_OVER_ALL_FOLDS / set->time_count, MIN_FOLDS);
    validation.fold_count = MIN(validation.groups.count, MIN(affordable_folds, MAX_FOLDS));
    validation.vendor_pattern =
        vendor_pattern ? vendor_pattern : find_vendor_pattern(&set->patterns.names);
    validation.best_single_pattern = find_best_single_pattern(set);
    for (size_t c = 0; c < set->configs.count; c++)
        score_fixed_algorithms(&validation, set, &set->configs.items[c]);
    for (size_t i = 0; i < validation.fold_count; i++)
        score_fold(&(struct fold){.validation = &validation, .index = i}, set);
    return validation;
}
