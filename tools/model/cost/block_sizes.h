/* The block sizes of a collective with variable counts, as fractions of the largest block. */
#ifndef XCHG_TOOLS_MODEL_COST_BLOCK_SIZES_H
#define XCHG_TOOLS_MODEL_COST_BLOCK_SIZES_H

#include "common/schedule/problem.h"
#include "common/schedule/schedule.h"
#include "common/workload/counts.h"

/* Zero-initialized, all blocks are equal. At most one pointer is set. */
struct block_sizes {
    const struct counts *counts;
    const int *edge_weights; /* parallel to problem->graph->out.ranks */
    int max_count;           /* the largest weight, or the size for which `counts` is drawn */
};

/* The size of `block`, in units of the largest block. */
double get_block_volume(const struct block_sizes *sizes, const struct problem *problem,
                        struct block block);

struct block_size_stats {
    double mean_volume, nonempty_fraction;
};

/* Estimated from a fixed sample of rank pairs, or of edges. `sizes` may be null. */
struct block_size_stats estimate_block_size_stats(const struct block_sizes *sizes,
                                                  const struct problem *problem);

#endif
