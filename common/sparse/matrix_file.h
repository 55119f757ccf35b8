/* Reads a sparse matrix from a Matrix Market file or an edge list. */
#ifndef XCHG_SPARSE_MATRIX_FILE_H
#define XCHG_SPARSE_MATRIX_FILE_H

#include "common/sparse/matrix_market.h"

/* Errors name the file and line, and leave `matrix` empty. `size_line` receives the number of the
 * line that states the shape, or 0 for an edge list. */
[[nodiscard]] bool matrix_file_read(const char *path, enum matrix_use use, struct csr *matrix,
                                    long *size_line, struct error *error);

#endif
