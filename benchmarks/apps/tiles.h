/* Block-sparse form of B, for rows whose entries are clustered and used often. A tile is an aligned
 * group of columns, padded with zeros, that is added as one SIMD vector. Bit masks of 64 columns
 * record the structure. */
#ifndef XCHG_BENCHMARKS_APPS_TILES_H
#define XCHG_BENCHMARKS_APPS_TILES_H

#include "common/sparse/csr.h"

struct tile_counts {
    size_t tile_count, word_count;
};

/* Returns zero counts if the scalar kernel would be faster. */
struct tile_counts count_tiles(const struct csr *a, const struct sparse_row *b);

struct tiled_matrix;

struct tiled_matrix *tiled_matrix_create(int column_count);
void tiled_matrix_free(struct tiled_matrix *tiles);

/* Replaces the contents by the `row_count` rows of `b`. */
void tiled_matrix_fill(struct tiled_matrix *tiles, const struct sparse_row *b, int row_count,
                       struct tile_counts counts);
size_t tiled_matrix_compute_bytes(int row_count, int column_count, struct tile_counts counts);

/* Stores the product of the row `a` and B in `indices` and `values`, and returns its length. */
size_t tiled_matrix_multiply_row(struct tiled_matrix *tiles, struct sparse_row a, int *indices,
                                 double *values);

#endif
