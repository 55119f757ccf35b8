/* A sparse matrix distributed over the ranks in stripes of rows. */
#ifndef XCHG_BENCHMARKS_APPS_DISTRIBUTED_MATRIX_H
#define XCHG_BENCHMARKS_APPS_DISTRIBUTED_MATRIX_H

#include "benchmarks/apps/stripe_block.h"
#include "benchmarks/driver/job.h"

/* The same on all ranks. */
struct matrix_header {
    struct short_string name;
    char location[512]; /* as in struct named_matrix */
    int row_count;
    struct block_format format;
};

struct distributed_matrix {
    struct matrix_header header;
    struct stripe_block local_block; /* the caller frees its data */
};

/* Collective; fails on all ranks and leaves nothing to free. Each rank generates its own stripe of
 * a random: matrix. Rank 0 alone loads any other `source`, and scatters it. */
[[nodiscard]] bool distributed_matrix_load(struct distributed_matrix *matrix, const char *source,
                                           uint64_t seed, const struct job *job,
                                           struct error *error);

#endif
