#include "tools/model/lower_envelope.h"

#include <math.h>

constexpr double ABSOLUTE_TOLERANCE_BYTES = 1e-3;
constexpr double RELATIVE_TOLERANCE = 1e-5;

struct envelope_builder {
    struct cost *const *costs;
    size_t cost_count;
    const struct machine *machine;
    struct lower_envelope envelope;
};

static double predict_us(const struct envelope_builder *builder, size_t index, double bytes)
{
    return cost_predict_us(builder->costs[index], builder->machine, bytes);
}

static struct envelope_segment find_lowest_cost(const struct envelope_builder *builder,
                                                double bytes)
{
    struct envelope_segment best = {.start_bytes = bytes};
    double best_us = INFINITY;
    for (size_t i = 0; i < builder->cost_count; i++) {
        double us = predict_us(builder, i, bytes);
        if (is_faster(us, best_us)) {
            best_us = us;
            best.cost_index = i;
        }
    }
    return best;
}

static bool exceeds_tolerance(struct envelope_segment low, struct envelope_segment high)
{
    return high.start_bytes - low.start_bytes >
           ABSOLUTE_TOLERANCE_BYTES + RELATIVE_TOLERANCE * high.start_bytes;
}

/* The size at which the cost of `high` drops below that of `low`. */
static double find_crossover(const struct envelope_builder *builder, struct envelope_segment low,
                             struct envelope_segment high)
{
    while (exceeds_tolerance(low, high)) {
        double middle = (low.start_bytes + high.start_bytes) / 2;
        if (is_faster(predict_us(builder, high.cost_index, middle),
                      predict_us(builder, low.cost_index, middle)))
            high.start_bytes = middle;
        else
            low.start_bytes = middle;
    }
    return high.start_bytes;
}

/* Appends the segments after `low`, up to `high`. A third cost that is lower at their crossover has
 * a segment between `low` and `high`. */
static void append_segments(struct envelope_builder *builder, struct envelope_segment low,
                            struct envelope_segment high)
{
    if (low.cost_index == high.cost_index)
        return;
    struct envelope_segment middle = find_lowest_cost(builder, find_crossover(builder, low, high));
    if (middle.cost_index == low.cost_index || middle.cost_index == high.cost_index ||
        !exceeds_tolerance(low, middle) || !exceeds_tolerance(middle, high)) {
        high.start_bytes = middle.start_bytes;
        APPEND(builder->envelope, high);
        return;
    }
    append_segments(builder, low, middle);
    append_segments(builder, middle, high);
}

struct lower_envelope compute_lower_envelope(struct cost *const *costs, size_t cost_count,
                                             const struct machine *machine, double max_bytes)
{
    struct envelope_builder builder = {
        .costs = costs, .cost_count = cost_count, .machine = machine};
    struct envelope_segment low = find_lowest_cost(&builder, 0);
    APPEND(builder.envelope, low);
    while (low.start_bytes < max_bytes) {
        struct envelope_segment high =
            find_lowest_cost(&builder, fmin(fmax(2 * low.start_bytes, 1), max_bytes));
        append_segments(&builder, low, high);
        low = high;
    }
    return builder.envelope;
}
