/* CXSparse, the oracle and the speed baseline of the sparse product. */
#ifndef XCHG_TESTS_SUPPORT_CXSPARSE_H
#define XCHG_TESTS_SUPPORT_CXSPARSE_H

#include "common/sparse/csr.h"

#include <string.h>
#include <suitesparse/cs.h>

/* CXSparse is column-major, so the same arrays are the transpose: (A B)' = B' A'. */
static inline cs_di *make_cxsparse_transpose(const struct csr *matrix)
{
    size_t entries = csr_get_entry_count(matrix);
    cs_di *transpose = cs_di_spalloc(matrix->column_count, matrix->row_count, (int)entries, 1, 0);
    for (int row = 0; row <= matrix->row_count; row++)
        transpose->p[row] = (int)matrix->offsets[row];
    memcpy(transpose->i, matrix->indices, entries * sizeof(int));
    memcpy(transpose->x, matrix->values, entries * sizeof(double));
    return transpose;
}

#endif
