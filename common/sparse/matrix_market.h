/* The Matrix Market reader. */
#ifndef XCHG_SPARSE_MATRIX_MARKET_H
#define XCHG_SPARSE_MATRIX_MARKET_H

#include "common/base/text_file.h"
#include "common/sparse/csr.h"

#define MISSING_BANNER_MESSAGE "no header such as '%%%%MatrixMarket matrix coordinate real general'"

/* AS_GRAPH accepts complex values and keeps their real parts. Its edges are all stored entries of a
 * coordinate file, zeros included, or the nonzero entries of an array. */
enum matrix_use { AS_NUMBERS, AS_GRAPH };

/* Empty rows and columns take memory too. This limit keeps it proportional to the file size. */
static inline size_t get_max_matrix_order(size_t entry_count)
{
    return add_saturating(1 << 24, multiply_saturating(16, entry_count));
}

/* Whether the unread `file` has a Matrix Market banner, or a name that ends in .mtx. */
bool is_matrix_market_file(const struct text_file *file);

/* Expands symmetric forms; the values of a pattern are 1. Errors name the file and line. Closes
 * `file` before building the matrix, to lower peak memory. `size_line` receives the number of the
 * line that states the shape. */
[[nodiscard]] bool matrix_market_read(struct text_file *file, enum matrix_use use,
                                      struct csr *matrix, long *size_line, struct error *error);

#endif
