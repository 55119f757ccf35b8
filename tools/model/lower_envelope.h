/* The lower envelope of several cost curves (Bokhari's hull of optimality): the fastest algorithm
 * at each block size. */
#ifndef XCHG_TOOLS_MODEL_LOWER_ENVELOPE_H
#define XCHG_TOOLS_MODEL_LOWER_ENVELOPE_H

#include "tools/model/cost/cost.h"

/* Cost `cost_index` is the lowest from `start_bytes` up to the next segment. */
struct envelope_segment {
    double start_bytes;
    size_t cost_index;
};

NAMED_ARRAY(lower_envelope, struct envelope_segment);

/* Differences within rounding error are ties. */
static inline bool is_faster(double us, double other_us)
{
    return us < other_us * (1 - 1e-9);
}

/* Covers 0 to `max_bytes`; the caller frees `items`. Ties go to the lowest index. All costs are
 * compared at each power of two, with bisection in between, which is exact for linear costs. */
struct lower_envelope compute_lower_envelope(struct cost *const *costs, size_t cost_count,
                                             const struct machine *machine, double max_bytes);

#endif
