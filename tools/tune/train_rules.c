#include "tools/tune/train_rules.h"

#include "tools/tune/loss_estimate.h"
#include "tools/tune/openmpi_algorithms.h"
#include "tools/tune/predict.h"

/* A rule lists the next-best patterns until it has a portable one or this many. */
constexpr int MAX_FALLBACK_RANK = 3;

/* A rule lists the best pattern of each category, so that `auto` on any node map and the Open MPI
 * export each find one that they can use. */
enum category {
    CATEGORY_ANY,
    CATEGORY_PORTABLE,
    CATEGORY_OPENMPI,
    CATEGORY_FORCED_OPENMPI,
    CATEGORY_COUNT
};

struct trainer {
    const struct string_list *patterns;
    const unsigned *category_masks; /* by pattern index */
    struct rules *rules;
};

/* Per category, the best column of `estimate` by size index. */
struct category_choices {
    size_t *columns[CATEGORY_COUNT];
};

static struct category_choices select_choices(const struct trainer *trainer,
                                              const struct loss_estimate *estimate)
{
    struct category_choices choices = {};
    bool *is_allowed = allocate_array(estimate->table.column_count, sizeof *is_allowed);
    for (unsigned category = 0; category < CATEGORY_COUNT; category++) {
        for (size_t c = 0; c < estimate->table.column_count; c++)
            is_allowed[c] =
                trainer->category_masks[estimate->pattern_indices.items[c]] & 1U << category;
        choices.columns[category] = select_with_switch_penalty(&estimate->table, is_allowed);
    }
    free(is_allowed);
    return choices;
}

static bool have_same_choices(const struct category_choices *choices, size_t size_index,
                              size_t other_index)
{
    for (unsigned category = 0; category < CATEGORY_COUNT; category++)
        if (choices->columns[category][size_index] != choices->columns[category][other_index])
            return false;
    return true;
}

struct column_loss {
    size_t column;
    double loss;
};

static int compare_column_losses(const void *left, const void *right)
{
    const struct column_loss *a = left;
    const struct column_loss *b = right;
    return a->loss != b->loss ? COMPARE_VALUES(a->loss, b->loss)
                              : COMPARE_VALUES(a->column, b->column);
}

/* `choice` first, then the other columns by total loss over the size indices [first, end). */
static struct column_loss *sort_columns(const struct loss_table *table, size_t first, size_t end,
                                        size_t choice)
{
    struct column_loss *order = allocate_array(table->column_count, sizeof *order);
    for (size_t c = 0; c < table->column_count; c++) {
        order[c] = (struct column_loss){.column = c, .loss = c == choice ? -INFINITY : 0};
        for (size_t s = first; s < end; s++)
            order[c].loss += table->losses[s * table->column_count + c];
    }
    qsort(order, table->column_count, sizeof *order, compare_column_losses);
    return order;
}

/* The patterns of the rule for the size indices [first, end), best first. */
static struct string_list list_rule_patterns(const struct trainer *trainer,
                                             const struct loss_estimate *estimate,
                                             const struct category_choices *choices, size_t first,
                                             size_t end)
{
    struct column_loss *order =
        sort_columns(&estimate->table, first, end, choices->columns[CATEGORY_ANY][first]);
    struct string_list patterns = {};
    unsigned covered_mask = 0;
    for (size_t i = 0; i < estimate->table.column_count; i++) {
        size_t pattern_index = estimate->pattern_indices.items[order[i].column];
        const char *pattern = trainer->patterns->items[pattern_index];
        unsigned selected_mask = 0;
        for (unsigned category = 0; category < CATEGORY_COUNT; category++)
            selected_mask |=
                choices->columns[category][first] == order[i].column ? 1U << category : 0;
        bool is_fallback = !(covered_mask & 1U << CATEGORY_PORTABLE) &&
                           patterns.count < MAX_FALLBACK_RANK && !get_forced_algorithm(pattern);
        if (is_fallback || selected_mask & ~covered_mask) {
            string_list_add(&patterns, "%s", pattern);
            covered_mask |= trainer->category_masks[pattern_index];
        }
    }
    free(order);
    return patterns;
}

/* Consecutive sizes with the same choices share a rule. The threshold between two rules is the
 * geometric mean of the adjacent sizes. */
static struct rule_section build_section(const struct trainer *trainer,
                                         const struct loss_estimate *estimate)
{
    struct rule_section section = {};
    struct category_choices choices = select_choices(trainer, estimate);
    const size_t *sizes = estimate->block_sizes.items;
    for (size_t first = 0, end = 0; first < estimate->block_sizes.count; first = end) {
        while (end < estimate->block_sizes.count && have_same_choices(&choices, first, end))
            end++;
        double threshold = first ? sqrt((double)sizes[first - 1] * (double)sizes[first]) + 1 : 0;
        APPEND(section.rules,
               (struct rule){
                   .min_bytes = MIN((size_t)threshold, sizes[first]),
                   .patterns = list_rule_patterns(trainer, estimate, &choices, first, end),
               });
    }
    for (unsigned category = 0; category < CATEGORY_COUNT; category++)
        free(choices.columns[category]);
    return section;
}

static void add_section(const struct trainer *trainer, const struct config_series *series,
                        const struct section_target *target)
{
    struct loss_estimate estimate = estimate_losses(series, target, trainer->patterns);
    if (estimate.table.column_count > 0) {
        struct rule_section section = build_section(trainer, &estimate);
        section.features = target->features;
        section.is_estimated = target->is_estimated;
        APPEND(trainer->rules->sections, section);
    }
    free_loss_estimate(&estimate);
}

/* Rounds `rank_count` to whole nodes, unless the series is on one node. */
static void add_estimated_section(const struct trainer *trainer, const struct config_series *series,
                                  const struct config_curves *lower,
                                  const struct config_curves *upper, double rank_count)
{
    struct section_target target = {
        .features = lower->features, .is_estimated = true, .lower = lower, .upper = upper};
    bool is_single_node = lower->features.node_count == 1;
    int granularity = is_single_node ? 1 : get_ranks_per_node(&lower->features);
    int unit_count = (int)lround(rank_count / granularity);
    target.features.rank_count = unit_count * granularity;
    target.features.node_count = is_single_node ? 1 : unit_count;
    for (const struct config_curves *config = series->first; config <= series->last; config++)
        if (config->features.rank_count == target.features.rank_count)
            return;
    if (unit_count >= 2 && target.features.rank_count <= MAX_RULE_RANKS)
        add_section(trainer, series, &target);
}

static void add_series_sections(const struct trainer *trainer, const struct config_series *series)
{
    const struct config_curves *first = series->first;
    const struct config_curves *last = series->last;
    if (last > first)
        add_estimated_section(trainer, series, first, first, first->features.rank_count / 2.0);
    for (const struct config_curves *config = first; config <= last; config++) {
        add_section(trainer, series,
                    &(struct section_target){
                        .features = config->features, .lower = config, .upper = config});
        if (config < last)
            add_estimated_section(
                trainer, series, config, config + 1,
                sqrt((double)config->features.rank_count * config[1].features.rank_count));
    }
    if (last > first)
        add_estimated_section(trainer, series, last, last, last->features.rank_count * 2.0);
}

static unsigned *categorize_patterns(const struct string_list *patterns, enum collective collective)
{
    unsigned *masks = allocate_array(patterns->count, sizeof *masks);
    struct openmpi_query query = {.collective = collective,
                                  .major_version = LATEST_OPENMPI_VERSION,
                                  .is_forced_only = has_forced_algorithm(patterns)};
    for (size_t p = 0; p < patterns->count; p++) {
        const char *pattern = patterns->items[p];
        masks[p] = 1U << CATEGORY_ANY;
        if (is_portable_pattern(pattern, collective))
            masks[p] |= 1U << CATEGORY_PORTABLE;
        if (find_openmpi_algorithm(pattern, &query))
            masks[p] |= 1U << CATEGORY_OPENMPI |
                        (get_forced_algorithm(pattern) ? 1U << CATEGORY_FORCED_OPENMPI : 0);
    }
    return masks;
}

/* True if the pattern was measured at every power-of-two rank count and at no other, and other
 * rank counts were measured. */
static bool infer_power_of_two_limit(const struct loss_curve_set *curve_set, size_t pattern_index)
{
    bool has_other_rank_counts = false;
    for (size_t c = 0; c < curve_set->count; c++) {
        const struct config_curves *config = &curve_set->items[c];
        bool is_measured = find_loss_curve(config, pattern_index) != nullptr;
        if (is_measured != is_power_of_two(config->features.rank_count))
            return false;
        has_other_rank_counts |= !is_measured;
    }
    return has_other_rank_counts;
}

void train_rules(const struct config_set *set, const struct sample_filter *filter,
                 struct rules *rules)
{
    struct loss_curve_set curve_set = build_loss_curves(set, filter);
    const struct string_list *patterns = &set->patterns.names;
    unsigned *category_masks = categorize_patterns(patterns, set->collective);
    struct trainer trainer = {
        .patterns = patterns, .category_masks = category_masks, .rules = rules};
    const struct config_curves *configs = curve_set.items;
    for (size_t first = 0, end = 0; first < curve_set.count; first = end) {
        while (end < curve_set.count &&
               is_same_series(&configs[first].features, &configs[end].features))
            end++;
        add_series_sections(
            &trainer, &(struct config_series){.first = &configs[first], .last = &configs[end - 1]});
    }
    for (size_t p = 0; p < patterns->count; p++)
        if (!(category_masks[p] & 1U << CATEGORY_PORTABLE) &&
            infer_power_of_two_limit(&curve_set, p))
            string_list_add(&rules->power_of_two_patterns, "%s", patterns->items[p]);
    free(category_masks);
    free_loss_curves(&curve_set);
}
