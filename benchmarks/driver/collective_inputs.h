/* This rank's part of the graphs of -N and of the block sizes of --counts. Only rank 0 reads files,
 * so the other hosts do not need them. */
#ifndef XCHG_BENCHMARKS_DRIVER_COLLECTIVE_INPUTS_H
#define XCHG_BENCHMARKS_DRIVER_COLLECTIVE_INPUTS_H

#include "benchmarks/driver/buffer_layout.h"
#include "benchmarks/driver/job.h"
#include "common/workload/counts.h"

struct local_graph {
    struct short_string name;
    struct shape grid; /* of cart: and moore:; otherwise it has no extents */

    /* By direction: destinations and sources, in buffer order. */
    int degrees[DIRECTION_COUNT];
    int *ranks[DIRECTION_COUNT];
    int *weights[DIRECTION_COUNT]; /* vector entries in the halo of matrix:; otherwise null */
};

struct local_counts {
    struct short_string name; /* empty for equal counts */
    struct counts distribution;
    int *table_bytes[DIRECTION_COUNT]; /* of file:, by direction and peer; otherwise null */
};

/* Both are collective, and fail on all ranks or none. Free the result also on failure. */
[[nodiscard]] bool local_graph_load(struct local_graph *graph, const struct job *job,
                                    const char *text, struct error *error);
[[nodiscard]] bool local_counts_load(struct local_counts *counts, const struct job *job,
                                     enum collective collective, const char *text,
                                     struct error *error);

void local_graph_free(struct local_graph *graph);
void local_counts_free(struct local_counts *counts);

struct neighborhood local_graph_get_neighborhood(const struct local_graph *graph);

#endif
