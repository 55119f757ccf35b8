/* Uniform random sparse matrices. Each row depends only on the seed and its index, so every rank
 * can generate its own stripe, and the matrix is the same for any rank count. */
#ifndef XCHG_SPARSE_RANDOM_MATRIX_H
#define XCHG_SPARSE_RANDOM_MATRIX_H

#include "common/base/text.h"
#include "common/sparse/stripes.h"

#define RANDOM_MATRIX_PREFIX "random:"

/* Each block is dense with probability `density`, and otherwise empty. */
struct random_matrix {
    int row_count, column_count;
    int block_height, block_width;
    double density;
    uint64_t seed;
    struct short_string name;
};

/* `text` is random:ROWSxCOLUMNS:DENSITY[:N]. With N, the blocks form an N x N grid of stripes;
 * without it, they are single entries. */
[[nodiscard]] bool random_matrix_parse(struct random_matrix *matrix, const char *text,
                                       uint64_t seed, struct error *error);

/* Returns the number of entries in `rows`, or some number above `limit`. */
size_t random_matrix_count_entries(const struct random_matrix *matrix, struct stripe rows,
                                   size_t limit);

/* Returns `rows` of the matrix, renumbered from 0. `entry_count` is their number of entries. */
struct csr random_matrix_generate(const struct random_matrix *matrix, struct stripe rows,
                                  size_t entry_count);

#endif
