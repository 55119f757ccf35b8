/* The properties of a job, other than the block size, by which rules are selected. */
#ifndef XCHG_SELECTION_FEATURES_H
#define XCHG_SELECTION_FEATURES_H

#include "common/schedule/problem.h"

#include <math.h>

constexpr int MAX_RULE_RANKS = 1 << 24;
constexpr int DENSITY_CLASS_COUNT = 32;

/* Real and simulated machines support different algorithms, with different defaults. */
enum job_clock { REAL_CLOCK, SIMULATED_CLOCK, ANY_CLOCK };

struct job_features {
    enum collective collective;
    int rank_count, node_count;
    /* Total bytes / (P * P * largest block), or a graph's edges / (P * P). Otherwise 1. */
    double density;
    enum job_clock clock;
};

static inline double get_class_density(int class_index)
{
    return exp2(-class_index / 2.0);
}

/* Class c holds the densities nearest to 2^(-c/2). Clamping first keeps log2 from raising
 * FE_DIVBYZERO for density 0. */
static inline int get_density_class(double density)
{
    double clamped = fmin(fmax(density, get_class_density(DENSITY_CLASS_COUNT - 1)), 1);
    return (int)lround(-2 * log2(clamped));
}

static inline int get_ranks_per_node(const struct job_features *features)
{
    return (features->rank_count + features->node_count - 1) / features->node_count;
}

#endif
