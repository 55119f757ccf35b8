/* Fits a machine's constants to measured times. */
#ifndef XCHG_TOOLS_MODEL_FIT_H
#define XCHG_TOOLS_MODEL_FIT_H

#include "tools/model/cost/cost.h"
#include "tools/model/max_rate_model.h"

struct observation {
    struct cost *cost; /* if null, `max_rate_model` predicts the time */
    struct max_rate_model max_rate_model;
    double block_bytes, us; /* `us` is positive */
};

NAMED_ARRAY(observation_list, struct observation);

struct constant_set {
    bool contains[CONSTANT_COUNT];
};

struct fit_result {
    size_t observation_count;
    double loss;                    /* the mean squared logarithmic error, regularized */
    double median_error, max_error; /* relative to the measured time */

    /* The largest |d log time / d log constant| over the observations; 0 if not fitted. */
    double influence[CONSTANT_COUNT];
};

/* Minimizes the loss over `free_constants`, starting from the values in `machine`. A constant that
 * is 0 or infinite, or on which no time depends, keeps its value. */
struct fit_result fit_constants(struct machine *machine, struct constant_set free_constants,
                                const struct observation_list *observations);

#endif
