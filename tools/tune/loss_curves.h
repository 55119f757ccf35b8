/* Loss curves: per configuration and pattern, the loss against the fastest algorithm as a function
 * of the block size. */
#ifndef XCHG_TOOLS_TUNE_LOSS_CURVES_H
#define XCHG_TOOLS_TUNE_LOSS_CURVES_H

#include "tools/tune/config_set.h"

struct loss_point {
    size_t block_bytes;
    double loss;
};

struct loss_curve {
    size_t pattern_index;
    ARRAY(struct loss_point) points; /* at least one, by ascending block size */
};

struct config_curves {
    struct job_features features;
    ARRAY(size_t) block_sizes;       /* measured, distinct and ascending */
    ARRAY(struct loss_curve) curves; /* by ascending pattern_index */
};

NAMED_ARRAY(loss_curve_set, struct config_curves);

/* Selects the samples to train on. */
struct sample_filter {
    bool (*accepts)(const struct training_sample *sample, const void *context);
    const void *context;
};

/* In the order of `set`, without configurations that have no accepted sample. A null `filter`
 * accepts all samples. */
struct loss_curve_set build_loss_curves(const struct config_set *set,
                                        const struct sample_filter *filter);
void free_loss_curves(struct loss_curve_set *curve_set);

/* Null if the pattern was not measured in `config`. */
const struct loss_curve *find_loss_curve(const struct config_curves *config, size_t pattern_index);

/* Linear in log(block_bytes) between the points, and constant beyond them. */
double interpolate_loss(const struct loss_curve *curve, size_t block_bytes);

#endif
