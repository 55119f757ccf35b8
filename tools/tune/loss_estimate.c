#include "tools/tune/loss_estimate.h"

/* Configurations per side that enter a fit. The weights of more distant ones are small. */
constexpr ptrdiff_t FIT_RADIUS = 8;

constexpr double PENALTY_PER_PARAMETER = 0.003; /* breaks ties toward fewer parameters */
constexpr double UNMEASURED_SIZE_PENALTY = 1;   /* exceeds any measured loss */

/* The sizes measured in either adjacent configuration, with doublings in gaps above a factor 2. */
static void list_block_sizes(const struct section_target *target, struct loss_estimate *estimate)
{
    const size_t *lower = target->lower->block_sizes.items;
    const size_t *upper = target->upper->block_sizes.items;
    const size_t *lower_end = lower + target->lower->block_sizes.count;
    const size_t *upper_end = upper + target->upper->block_sizes.count;
    for (size_t previous = 0; lower < lower_end || upper < upper_end;) {
        size_t next =
            MIN(lower < lower_end ? *lower : SIZE_MAX, upper < upper_end ? *upper : SIZE_MAX);
        while (previous > 0 && next / 2 > previous) {
            previous *= 2;
            APPEND(estimate->block_sizes, previous);
        }
        APPEND(estimate->block_sizes, next);
        lower += lower < lower_end && *lower == next;
        upper += upper < upper_end && *upper == next;
        previous = next;
    }
}

struct weighted_curve {
    const struct loss_curve *curve;
    double distance; /* log2 of its rank count over the target's */
    double weight;
};

struct linear_fit {
    struct weighted_curve terms[2 * FIT_RADIUS];
    size_t term_count;
};

/* Weighted least squares of loss against distance, with weights 1 / |distance|^3. The fitted value
 * at distance 0 is linear in the losses, so each term's final weight is its coefficient. */
static struct linear_fit compute_fit(const struct config_series *series,
                                     const struct section_target *target, size_t pattern_index)
{
    const struct config_curves *first =
        target->lower - MIN(target->lower - series->first, FIT_RADIUS - 1);
    const struct config_curves *last =
        target->upper + MIN(series->last - target->upper, FIT_RADIUS - 1);
    struct linear_fit fit = {};
    double weight_sum = 0;
    double distance_sum = 0;
    double square_sum = 0;
    for (const struct config_curves *config = first; config <= last; config++) {
        const struct loss_curve *curve = find_loss_curve(config, pattern_index);
        if (!curve)
            continue;
        double distance = log2((double)config->features.rank_count / target->features.rank_count);
        double weight = 1 / fabs(distance * distance * distance);
        fit.terms[fit.term_count++] =
            (struct weighted_curve){.curve = curve, .distance = distance, .weight = weight};
        weight_sum += weight;
        distance_sum += weight * distance;
        square_sum += weight * distance * distance;
    }
    double mean_distance = distance_sum / weight_sum;
    double variation = square_sum - distance_sum * mean_distance;
    double slope_factor = variation > 1e-9 * square_sum ? mean_distance / variation : 0;
    for (struct weighted_curve *term = fit.terms; term < fit.terms + fit.term_count; term++)
        term->weight *= 1 / weight_sum - slope_factor * (term->distance - mean_distance);
    return fit;
}

static double evaluate_fit(const struct linear_fit *fit, size_t block_bytes)
{
    double loss = 0;
    for (size_t i = 0; i < fit->term_count; i++)
        loss += fit->terms[i].weight * interpolate_loss(fit->terms[i].curve, block_bytes);
    return loss;
}

static double get_measured_loss(const struct loss_curve *curve, size_t block_bytes)
{
    bool is_in_range = block_bytes >= curve->points.items[0].block_bytes &&
                       block_bytes <= curve->points.items[curve->points.count - 1].block_bytes;
    return interpolate_loss(curve, block_bytes) + (is_in_range ? 0 : UNMEASURED_SIZE_PENALTY);
}

static double compute_parameter_penalty(const char *pattern)
{
    int parameter_count = 0;
    for (; *pattern; pattern++)
        parameter_count += *pattern == ':';
    return parameter_count * PENALTY_PER_PARAMETER;
}

static void fill_column(struct loss_estimate *estimate, size_t column,
                        const struct config_series *series, const struct section_target *target,
                        double penalty)
{
    size_t pattern_index = estimate->pattern_indices.items[column];
    const struct loss_curve *curve = find_loss_curve(target->lower, pattern_index);
    struct linear_fit fit = {};
    if (target->is_estimated)
        fit = compute_fit(series, target, pattern_index);
    for (size_t s = 0; s < estimate->block_sizes.count; s++) {
        size_t block_bytes = estimate->block_sizes.items[s];
        double loss = target->is_estimated ? evaluate_fit(&fit, block_bytes)
                                           : get_measured_loss(curve, block_bytes);
        estimate->table.losses[s * estimate->table.column_count + column] = loss + penalty;
    }
}

struct loss_estimate estimate_losses(const struct config_series *series,
                                     const struct section_target *target,
                                     const struct string_list *patterns)
{
    struct loss_estimate estimate = {};
    list_block_sizes(target, &estimate);
    for (size_t i = 0; i < target->lower->curves.count; i++) {
        size_t pattern_index = target->lower->curves.items[i].pattern_index;
        if (find_loss_curve(target->upper, pattern_index))
            APPEND(estimate.pattern_indices, pattern_index);
    }
    struct loss_table *table = &estimate.table;
    table->size_count = estimate.block_sizes.count;
    table->column_count = estimate.pattern_indices.count;
    table->losses = allocate_array(table->size_count * table->column_count, sizeof *table->losses);
    for (size_t column = 0; column < table->column_count; column++)
        fill_column(
            &estimate, column, series, target,
            compute_parameter_penalty(patterns->items[estimate.pattern_indices.items[column]]));
    return estimate;
}

void free_loss_estimate(struct loss_estimate *estimate)
{
    free(estimate->block_sizes.items);
    free(estimate->pattern_indices.items);
    free(estimate->table.losses);
}
