/* The local join of a semi-naive closure: only the paths of the last iteration are extended. */
#ifndef XCHG_BENCHMARKS_APPS_CLOSURE_JOIN_H
#define XCHG_BENCHMARKS_APPS_CLOSURE_JOIN_H

#include "benchmarks/apps/closure_input.h"

/* The new paths, grouped by their last vertex, so that an edge extends a whole group at once. */
struct frontier {
    const struct closure_input *input;
    uint32_t *sources; /* concatenated groups */
    uint32_t *targets; /* local vertex index, by group */
    size_t group_count;
    uint32_t *sizes, *ends; /* by local index; the size is 0 without a group */
};

size_t frontier_compute_bytes(const struct closure_input *input);
struct frontier frontier_create(const struct closure_input *input);
void frontier_free(struct frontier *frontier);

/* Sets the frontier to the empty path at each local vertex. */
void frontier_reset(struct frontier *frontier);

/* `count` is at most the reference's max_frontier_size. */
void frontier_replace(struct frontier *frontier, const struct pair *paths, size_t count);

/* Both join the paths with the edges. The first adds the number of results to `counts`, by
 * destination rank. The second writes them to `paths` at `offsets`, by rank, and advances those. */
void frontier_count_extensions(const struct frontier *frontier, size_t *counts);
void frontier_extend(const struct frontier *frontier, struct pair *paths, size_t *offsets);

#endif
