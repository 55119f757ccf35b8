/* The algorithms that `auto` times when no rule applies. */
#ifndef XCHG_SELECTION_CANDIDATES_H
#define XCHG_SELECTION_CANDIDATES_H

#include "algorithms/spec.h"

constexpr int MAX_CANDIDATES = 8;

/* The first of `baseline_names` that `problem` supports. */
struct spec get_baseline_spec(const struct problem *problem);

/* 1 to MAX_CANDIDATES supported specs, the baseline among them, with the expected fastest first.
 * The result depends on neither `problem->rank` nor the graph. Free it with specs_free.
 * `block_bytes` is the largest block. `density` is total bytes / (P * P * block_bytes) for variable
 * counts, edges / (P * P) for neighborhoods, and otherwise 1. */
struct spec_list list_candidates(const struct problem *problem, size_t block_bytes, double density);

#endif
