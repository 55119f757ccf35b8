/* The local sparse product C = A B, by Gustavson's method: a row of C is a sum of rows of B. */
#ifndef XCHG_BENCHMARKS_APPS_SPGEMM_LOCAL_H
#define XCHG_BENCHMARKS_APPS_SPGEMM_LOCAL_H

#include "common/sparse/csr.h"

/* Owns C and the scratch memory, both reused by the next product. */
struct spgemm_workspace;

/* `entry_count` is the initial capacity of C. */
struct spgemm_workspace *spgemm_workspace_create(int row_count, int column_count,
                                                 size_t entry_count);
void spgemm_workspace_free(struct spgemm_workspace *workspace);

/* `b` has a view of one row for each column of `a`, so B stays in the receive buffer. Values must
 * be finite. Entries that sum to zero are kept, and columns within a row are unsorted. */
const struct csr *spgemm_multiply(struct spgemm_workspace *workspace, const struct csr *a,
                                  const struct sparse_row *b);

/* Returns the number of scalar multiplications. */
size_t spgemm_count_terms(const struct csr *a, const struct sparse_row *b);

/* Returns the workspace's size after a product with `entry_count` entries. */
size_t spgemm_compute_workspace_bytes(const struct csr *a, const struct sparse_row *b,
                                      int column_count, size_t entry_count);

#endif
