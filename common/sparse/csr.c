#include "common/sparse/csr.h"

#include "common/base/sort.h"

constexpr int MAX_INSERTION_SORT_LENGTH = 48;

struct csr csr_allocate(int row_count, int column_count, size_t entry_count)
{
    return (struct csr){.row_count = row_count,
                        .column_count = column_count,
                        .offsets = allocate_array((size_t)row_count + 1, sizeof(size_t)),
                        .indices = allocate_array(entry_count, sizeof(int)),
                        .values = allocate_array(entry_count, sizeof(double))};
}

void csr_free(struct csr *matrix)
{
    free(matrix->offsets);
    free(matrix->indices);
    free(matrix->values);
    *matrix = (struct csr){};
}

/* Stable counting sort: input in row-major or column-major order needs no further sorting. */
static void group_entries_by_row(struct csr *matrix, const struct entry_list *entries)
{
    size_t *next = matrix->offsets + 1;
    for (size_t i = 0; i < entries->count; i++)
        next[entries->items[i].row]++;
    size_t start = 0;
    for (int row = 0; row < matrix->row_count; row++) {
        size_t length = next[row];
        next[row] = start;
        start += length;
    }
    for (size_t i = 0; i < entries->count; i++) {
        size_t position = next[entries->items[i].row]++;
        matrix->indices[position] = entries->items[i].column;
        matrix->values[position] = entries->items[i].value;
    }
}

static void insertion_sort(int *indices, double *values, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        int index = indices[i];
        double value = values[i];
        size_t position = i;
        for (; position > 0 && indices[position - 1] > index; position--) {
            indices[position] = indices[position - 1];
            values[position] = values[position - 1];
        }
        indices[position] = index;
        values[position] = value;
    }
}

/* LSD radix sort on bytes, faster than qsort on the long rows of power-law graphs. The `row` field
 * of the scratch entries holds the current digit. */
static void radix_sort(int *indices, double *values, size_t count)
{
    struct entry *scratch = allocate_array(count, sizeof *scratch);
    for (int shift = 0; shift < 32; shift += 8) {
        size_t next[257] = {};
        for (size_t i = 0; i < count; i++) {
            scratch[i] = (struct entry){
                .row = (indices[i] >> shift) & 255, .column = indices[i], .value = values[i]};
            next[scratch[i].row + 1]++;
        }
        if (next[scratch[0].row + 1] == count)
            continue;
        for (int digit = 1; digit < 256; digit++)
            next[digit] += next[digit - 1];
        for (size_t i = 0; i < count; i++) {
            size_t position = next[scratch[i].row]++;
            indices[position] = scratch[i].column;
            values[position] = scratch[i].value;
        }
    }
    free(scratch);
}

static void sort_row(int *indices, double *values, size_t count)
{
    size_t sorted_count = 1;
    while (sorted_count < count && indices[sorted_count - 1] <= indices[sorted_count])
        sorted_count++;
    if (sorted_count < count)
        (count > MAX_INSERTION_SORT_LENGTH ? radix_sort : insertion_sort)(indices, values, count);
}

static void sort_rows_and_sum_duplicates(struct csr *matrix)
{
    int *indices = matrix->indices;
    double *values = matrix->values;
    size_t unique_count = 0;
    for (size_t row = 0, position = 0; row < (size_t)matrix->row_count; row++) {
        size_t end = matrix->offsets[row + 1];
        sort_row(indices + position, values + position, end - position);
        for (int previous_column = -1; position < end; position++) {
            if (indices[position] == previous_column) {
                values[unique_count - 1] += values[position];
            } else {
                previous_column = indices[unique_count] = indices[position];
                values[unique_count++] = values[position];
            }
        }
        matrix->offsets[row + 1] = unique_count;
    }
}

struct csr csr_from_entries(int row_count, int column_count, const struct entry_list *entries)
{
    struct csr matrix = csr_allocate(row_count, column_count, entries->count);
    group_entries_by_row(&matrix, entries);
    sort_rows_and_sum_duplicates(&matrix);
    return matrix;
}

bool csr_has_entry(const struct csr *matrix, int row, int column)
{
    struct sparse_row view = csr_get_row(matrix, row);
    return bsearch(&column, view.indices, view.length, sizeof column, compare_ints) != nullptr;
}

struct sparse_row *csr_create_row_views(const struct csr *matrix)
{
    struct sparse_row *rows = reallocate_array(nullptr, (size_t)matrix->row_count, sizeof *rows);
    for (int row = 0; row < matrix->row_count; row++)
        rows[row] = csr_get_row(matrix, row);
    return rows;
}
