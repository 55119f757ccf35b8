/* Sparse matrices in compressed sparse row (CSR) format. */
#ifndef XCHG_SPARSE_CSR_H
#define XCHG_SPARSE_CSR_H

#include "common/base/memory.h"

/* Column indices are unique within a row, and sorted except in the result of a product. */
struct csr {
    int row_count, column_count;
    size_t *offsets; /* row_count + 1 entries, starting at 0 */
    int *indices;
    double *values;
};

struct sparse_row {
    const int *indices;
    const double *values;
    size_t length;
};

struct entry {
    int row, column;
    double value;
};

NAMED_ARRAY(entry_list, struct entry);

/* The arrays are zeroed. */
struct csr csr_allocate(int row_count, int column_count, size_t entry_count);
void csr_free(struct csr *matrix);

/* Accepts `entries` in any order. Sums duplicates and keeps explicit zeros. */
struct csr csr_from_entries(int row_count, int column_count, const struct entry_list *entries);

/* Returns a new array with a view of each row. */
struct sparse_row *csr_create_row_views(const struct csr *matrix);

bool csr_has_entry(const struct csr *matrix, int row, int column);

static inline size_t csr_get_entry_count(const struct csr *matrix)
{
    return matrix->offsets[matrix->row_count];
}

static inline struct sparse_row csr_get_row(const struct csr *matrix, int row)
{
    size_t first = matrix->offsets[row];
    return (struct sparse_row){.indices = matrix->indices + first,
                               .values = matrix->values + first,
                               .length = matrix->offsets[row + 1] - first};
}

static inline size_t csr_compute_bytes(size_t row_count, size_t entry_count)
{
    return (row_count + 1) * sizeof(size_t) + entry_count * (sizeof(int) + sizeof(double));
}

#endif
