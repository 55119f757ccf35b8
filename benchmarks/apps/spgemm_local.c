#include "benchmarks/apps/spgemm_local.h"

#include "benchmarks/apps/tiles.h"
#include "common/base/memory.h"

#include <string.h>

/* A row uses the dense accumulator if it has at least one term per this many columns. Shorter rows
 * of A are not worth counting the terms of. */
constexpr int MAX_COLUMNS_PER_TERM = 2;
constexpr int MIN_DENSE_ROW_LENGTH = 8;

constexpr uint64_t NEGATIVE_ZERO_BITS = UINT64_C(1) << 63;

struct spgemm_workspace {
    struct csr c;
    size_t capacity;
    struct tiled_matrix *tiles; /* null until needed */
    double *dense_row;          /* null until needed; all -0.0 between rows */

    /* Entry IDs start at 1 and continue across products, so `entry_ids` never needs clearing. */
    size_t *entry_ids;           /* by column: the ID of its most recent entry */
    size_t previous_entry_count; /* in all previous products */
};

static void reserve_entries(struct spgemm_workspace *workspace, size_t capacity)
{
    workspace->capacity = capacity;
    workspace->c.indices = reallocate_array(workspace->c.indices, capacity, sizeof(int));
    workspace->c.values = reallocate_array(workspace->c.values, capacity, sizeof(double));
}

struct spgemm_workspace *spgemm_workspace_create(int row_count, int column_count,
                                                 size_t entry_count)
{
    struct spgemm_workspace *workspace = allocate_array(1, sizeof *workspace);
    workspace->c = (struct csr){.row_count = row_count,
                                .column_count = column_count,
                                .offsets = allocate_array((size_t)row_count + 1, sizeof(size_t))};
    workspace->entry_ids = allocate_array((size_t)column_count, sizeof *workspace->entry_ids);
    reserve_entries(workspace, entry_count + (size_t)column_count);
    return workspace;
}

void spgemm_workspace_free(struct spgemm_workspace *workspace)
{
    csr_free(&workspace->c);
    if (workspace->tiles)
        tiled_matrix_free(workspace->tiles);
    free(workspace->dense_row);
    free(workspace->entry_ids);
    free(workspace);
}

size_t spgemm_count_terms(const struct csr *a, const struct sparse_row *b)
{
    size_t term_count = 0;
    for (size_t j = 0, end = csr_get_entry_count(a); j < end; j++)
        term_count += b[a->indices[j]].length;
    return term_count;
}

size_t spgemm_compute_workspace_bytes(const struct csr *a, const struct sparse_row *b,
                                      int column_count, size_t entry_count)
{
    struct tile_counts counts = count_tiles(a, b);
    return csr_compute_bytes((size_t)a->row_count, entry_count) +
           (counts.tile_count > 0
                ? tiled_matrix_compute_bytes(a->column_count, column_count, counts)
                : (size_t)column_count * (sizeof(size_t) + sizeof(double)));
}

/* Accumulates directly into the row of C at offset `start`, and returns its end offset. */
static inline size_t accumulate_row(const struct spgemm_workspace *workspace, struct sparse_row a,
                                    const struct sparse_row *b, size_t start)
{
    size_t *restrict entry_ids = workspace->entry_ids;
    int *restrict indices = workspace->c.indices + start;
    double *restrict values = workspace->c.values + start;
    size_t first_id = workspace->previous_entry_count + start + 1;
    size_t length = 0;
    for (size_t j = 0; j < a.length; j++) {
        const struct sparse_row row = b[a.indices[j]];
        double factor = a.values[j];
        for (size_t i = 0; i < row.length; i++) {
            int column = row.indices[i];
            double term = factor * row.values[i];
            size_t id = entry_ids[column];
            if (id >= first_id) {
                values[id - first_id] += term;
            } else {
                entry_ids[column] = first_id + length;
                indices[length] = column;
                values[length++] = term;
            }
        }
    }
    return start + length;
}

static bool is_dense_row(struct sparse_row a, const struct sparse_row *b, size_t column_count)
{
    if (a.length < MIN_DENSE_ROW_LENGTH)
        return false;
    size_t term_count = 0;
    for (size_t j = 0; j < a.length && term_count * MAX_COLUMNS_PER_TERM < column_count; j++)
        term_count += b[a.indices[j]].length;
    return term_count * MAX_COLUMNS_PER_TERM >= column_count;
}

static double *create_dense_row(int column_count)
{
    double *sums = allocate_array((size_t)column_count, sizeof *sums);
    for (int column = 0; column < column_count; column++)
        sums[column] = -0.0;
    return sums;
}

/* Like accumulate_row, but with no data-dependent branch, at the cost of a scan over all columns.
 * A sum of -0.0 marks a column with no term: adding 0.0 to each term keeps other sums from it. */
[[gnu::noinline]] static size_t accumulate_dense_row(struct spgemm_workspace *workspace,
                                                     struct sparse_row a,
                                                     const struct sparse_row *b, size_t start)
{
    int column_count = workspace->c.column_count;
    if (!workspace->dense_row)
        workspace->dense_row = create_dense_row(column_count);
    double *restrict sums = workspace->dense_row;
    for (size_t j = 0; j < a.length; j++) {
        const struct sparse_row row = b[a.indices[j]];
        double factor = a.values[j];
#pragma GCC unroll 2
        for (size_t i = 0; i < row.length; i++)
            sums[row.indices[i]] += factor * row.values[i] + 0.0;
    }
    int *restrict indices = workspace->c.indices;
    double *restrict values = workspace->c.values;
    size_t end = start;
    for (int column = 0; column < column_count; column++) {
        uint64_t bits = 0;
        memcpy(&bits, &sums[column], sizeof bits);
        indices[end] = column;
        memcpy(&values[end], &bits, sizeof bits);
        end += bits != NEGATIVE_ZERO_BITS;
        sums[column] = -0.0;
    }
    return end;
}

const struct csr *spgemm_multiply(struct spgemm_workspace *workspace, const struct csr *a,
                                  const struct sparse_row *b)
{
    struct csr *c = &workspace->c;
    size_t width = (size_t)c->column_count;
    struct tile_counts counts = count_tiles(a, b);
    if (counts.tile_count > 0) {
        if (!workspace->tiles)
            workspace->tiles = tiled_matrix_create(c->column_count);
        tiled_matrix_fill(workspace->tiles, b, a->column_count, counts);
    }
    size_t entry_count = 0;
    for (int i = 0; i < a->row_count; i++) {
        if (entry_count + width > workspace->capacity)
            reserve_entries(workspace, 2 * entry_count + width);
        if (counts.tile_count > 0)
            entry_count +=
                tiled_matrix_multiply_row(workspace->tiles, csr_get_row(a, i),
                                          c->indices + entry_count, c->values + entry_count);
        else if (is_dense_row(csr_get_row(a, i), b, width))
            entry_count = accumulate_dense_row(workspace, csr_get_row(a, i), b, entry_count);
        else
            entry_count = accumulate_row(workspace, csr_get_row(a, i), b, entry_count);
        c->offsets[i + 1] = entry_count;
    }
    workspace->previous_entry_count += entry_count;
    return c;
}
