/* Expected losses for one section of the rules: measured, or fitted from other rank counts. */
#ifndef XCHG_TOOLS_TUNE_LOSS_ESTIMATE_H
#define XCHG_TOOLS_TUNE_LOSS_ESTIMATE_H

#include "tools/tune/loss_curves.h"
#include "tools/tune/viterbi.h"

/* The configurations from `first` to `last` differ only in rank count, which ascends. */
struct config_series {
    const struct config_curves *first, *last;
};

/* `lower` and `upper` are the configurations adjacent to `features` in rank count. They are equal
 * for a measured configuration, and beyond either end of the series. */
struct section_target {
    struct job_features features;
    bool is_estimated;
    const struct config_curves *lower, *upper;
};

/* The table has a column for each pattern that was measured in both adjacent configurations. */
struct loss_estimate {
    ARRAY(size_t) block_sizes;     /* by row */
    ARRAY(size_t) pattern_indices; /* by column */
    struct loss_table table;
};

struct loss_estimate estimate_losses(const struct config_series *series,
                                     const struct section_target *target,
                                     const struct string_list *patterns);
void free_loss_estimate(struct loss_estimate *estimate);

#endif
