/* Cross-validation of the rules. Regret is the selected algorithm's time over the fastest one's. */
#ifndef XCHG_TOOLS_TUNE_CROSS_VALIDATION_H
#define XCHG_TOOLS_TUNE_CROSS_VALIDATION_H

#include "tools/tune/config_set.h"

struct regret {
    double log_sum, max;
    size_t sample_count;
};

/* The geometric mean; NaN without samples. */
double get_mean_regret(const struct regret *regret);

/* The samples of one rank count or size, scored with rules that were trained without them. */
struct validation_group {
    size_t key; /* the rank count, or the block size */
    struct regret rules, vendor, best_single;
};

struct validation {
    bool is_grouped_by_size;               /* there is only one rank count */
    ARRAY(struct validation_group) groups; /* by ascending key; scored only if there are two */
    struct validation_group total;
    size_t fold_count; /* group i is in fold i % fold_count */

    /* Null if there is none. */
    const char *vendor_pattern;
    const char *best_single_pattern; /* the lowest regret over all samples */

    /* Samples without a time for the rule's first algorithm: those scored with a later one, and
     * those scored with the slowest measured algorithm, since none of the rule's was measured. */
    size_t fallback_count, unmeasured_count;
};

/* A null `vendor_pattern` is replaced by a pattern with one of the usual names of MPI's own call.
 * The result refers to `set`. The caller frees `groups.items`. */
struct validation cross_validate(const struct config_set *set, const char *vendor_pattern);

#endif
