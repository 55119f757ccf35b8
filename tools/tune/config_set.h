/* One collective's samples, grouped by job features into configurations, and the spec patterns
 * that identify an algorithm across configurations. */
#ifndef XCHG_TOOLS_TUNE_CONFIG_SET_H
#define XCHG_TOOLS_TUNE_CONFIG_SET_H

#include "tools/tune/training_data.h"

/* The measured algorithm that a pattern denotes in one configuration. Several patterns may denote
 * the same algorithm: on 4 nodes, `outer=4` is an alias of `outer=*`. */
struct pattern_binding {
    size_t pattern_index, name_index;
    bool is_alias; /* the pattern was derived from another configuration's algorithm */
};

struct measured_config {
    struct job_features features;
    const struct training_sample *samples; /* by ascending block size */
    size_t sample_count;
    ARRAY(struct pattern_binding) bindings; /* by ascending pattern_index */
};

struct config_set {
    enum collective collective;
    ARRAY(struct measured_config) configs; /* sorted by compare_features */
    struct name_table patterns;
    const struct name_table *algorithms;
    size_t sample_count, time_count; /* totals */
};

/* Refers to `data`. It has no configurations if `collective` has no samples. */
struct config_set config_set_create(const struct training_data *data, enum collective collective);
void config_set_free(struct config_set *set);

#endif
