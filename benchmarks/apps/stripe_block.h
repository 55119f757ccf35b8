/* A stripe of a sparse matrix serialized as one block: row offsets, values, then column indices. */
#ifndef XCHG_BENCHMARKS_APPS_STRIPE_BLOCK_H
#define XCHG_BENCHMARKS_APPS_STRIPE_BLOCK_H

#include "common/sparse/stripes.h"

/* Common to all stripes of a matrix. */
struct block_format {
    int height, column_count;
};

/* `data` is aligned for double. */
struct stripe_block {
    char *data;
    size_t bytes;
};

size_t block_compute_bytes(struct block_format format, size_t entry_count);

/* Serializes `rows` of `matrix`. The caller frees the result's `data`. */
struct stripe_block block_pack(struct block_format format, const struct csr *matrix,
                               struct stripe rows);
struct csr block_unpack(struct block_format format, struct stripe_block block, int row_count);
void block_negate_values(struct block_format format, struct stripe_block block);

/* Points into `block`. Returns an empty row if its offsets or column indices are out of range, so
 * that a faulty exchange gives a wrong product instead of a crash. */
struct sparse_row block_get_row(struct block_format format, struct stripe_block block, int row);

#endif
