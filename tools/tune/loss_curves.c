#include "tools/tune/loss_curves.h"

/* log(time ratio), saturating beyond a ratio of about 2: the size of a large loss does not predict
 * where the algorithm is the fastest. */
static double compute_loss(double time_us, double best_us)
{
    double log_ratio = log(time_us / best_us);
    return log_ratio / sqrt(1 + log_ratio * log_ratio);
}

NAMED_ARRAY(sample_list, const struct training_sample *);

static struct sample_list filter_samples(const struct measured_config *config,
                                         const struct sample_filter *filter)
{
    struct sample_list samples = {};
    for (size_t s = 0; s < config->sample_count; s++)
        if (!filter || filter->accepts(&config->samples[s], filter->context))
            APPEND(samples, &config->samples[s]);
    return samples;
}

/* Samples of equal size, such as two workloads of one density class, contribute their mean loss. */
static struct loss_curve build_curve(const struct sample_list *samples,
                                     const struct pattern_binding *binding)
{
    struct loss_curve curve = {.pattern_index = binding->pattern_index};
    int averaged_count = 0;
    for (size_t s = 0; s < samples->count; s++) {
        const struct training_sample *sample = samples->items[s];
        double time_us = get_sample_time(sample, binding->name_index);
        if (isnan(time_us))
            continue;
        if (curve.points.count == 0 ||
            curve.points.items[curve.points.count - 1].block_bytes != sample->block_bytes) {
            APPEND(curve.points, (struct loss_point){.block_bytes = sample->block_bytes});
            averaged_count = 0;
        }
        struct loss_point *point = &curve.points.items[curve.points.count - 1];
        point->loss += (compute_loss(time_us, sample->best_us) - point->loss) / ++averaged_count;
    }
    return curve;
}

static struct config_curves build_config_curves(const struct measured_config *config,
                                                const struct sample_list *samples,
                                                const bool *is_pattern_known)
{
    struct config_curves result = {.features = config->features};
    for (size_t s = 0; s < samples->count; s++)
        if (s == 0 || samples->items[s]->block_bytes != samples->items[s - 1]->block_bytes)
            APPEND(result.block_sizes, samples->items[s]->block_bytes);
    for (size_t b = 0; b < config->bindings.count; b++) {
        if (!is_pattern_known[config->bindings.items[b].pattern_index])
            continue;
        struct loss_curve curve = build_curve(samples, &config->bindings.items[b]);
        if (curve.points.count > 0)
            APPEND(result.curves, curve);
    }
    return result;
}

/* A pattern derived only from rejected configurations must not leak into the training set. */
static bool *mark_known_patterns(const struct config_set *set, const struct sample_filter *filter)
{
    bool *is_known = allocate_array(set->patterns.names.count, sizeof *is_known);
    for (size_t c = 0; c < set->configs.count; c++) {
        const struct measured_config *config = &set->configs.items[c];
        struct sample_list samples = filter_samples(config, filter);
        for (size_t b = 0; samples.count > 0 && b < config->bindings.count; b++)
            if (!config->bindings.items[b].is_alias)
                is_known[config->bindings.items[b].pattern_index] = true;
        free(samples.items);
    }
    return is_known;
}

struct loss_curve_set build_loss_curves(const struct config_set *set,
                                        const struct sample_filter *filter)
{
    struct loss_curve_set curve_set = {};
    bool *is_pattern_known = mark_known_patterns(set, filter);
    for (size_t c = 0; c < set->configs.count; c++) {
        const struct measured_config *config = &set->configs.items[c];
        struct sample_list samples = filter_samples(config, filter);
        if (samples.count > 0)
            APPEND(curve_set, build_config_curves(config, &samples, is_pattern_known));
        free(samples.items);
    }
    free(is_pattern_known);
    return curve_set;
}

void free_loss_curves(struct loss_curve_set *curve_set)
{
    for (size_t c = 0; c < curve_set->count; c++) {
        struct config_curves *config = &curve_set->items[c];
        for (size_t i = 0; i < config->curves.count; i++)
            free(config->curves.items[i].points.items);
        free(config->curves.items);
        free(config->block_sizes.items);
    }
    free(curve_set->items);
}

static int compare_curves(const void *left, const void *right)
{
    return COMPARE_VALUES(((const struct loss_curve *)left)->pattern_index,
                          ((const struct loss_curve *)right)->pattern_index);
}

const struct loss_curve *find_loss_curve(const struct config_curves *config, size_t pattern_index)
{
    return bsearch(&(struct loss_curve){.pattern_index = pattern_index}, config->curves.items,
                   config->curves.count, sizeof *config->curves.items, compare_curves);
}

/* The first point at or above `block_bytes`, or else the last point. */
static const struct loss_point *find_upper_point(const struct loss_curve *curve, size_t block_bytes)
{
    size_t low = 0;
    size_t high = curve->points.count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (curve->points.items[middle].block_bytes < block_bytes)
            low = middle + 1;
        else
            high = middle;
    }
    return &curve->points.items[low];
}

double interpolate_loss(const struct loss_curve *curve, size_t block_bytes)
{
    const struct loss_point *upper = find_upper_point(curve, block_bytes);
    if (upper == curve->points.items || upper->block_bytes <= block_bytes)
        return upper->loss;
    const struct loss_point *lower = upper - 1;
    double lower_bytes = fmax((double)lower->block_bytes, 0.5);
    double fraction =
        log((double)block_bytes / lower_bytes) / log((double)upper->block_bytes / lower_bytes);
    return lower->loss + fraction * (upper->loss - lower->loss);
}
