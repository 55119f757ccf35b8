#include "benchmarks/apps/stripe_block.h"

#include <string.h>

static size_t get_header_bytes(struct block_format format)
{
    return round_up(((size_t)format.height + 1) * sizeof(uint32_t), sizeof(double));
}

static size_t get_entry_count(struct block_format format, struct stripe_block block)
{
    return ((const uint32_t *)block.data)[format.height];
}

static double *get_values(struct block_format format, struct stripe_block block)
{
    return (double *)(block.data + get_header_bytes(format));
}

size_t block_compute_bytes(struct block_format format, size_t entry_count)
{
    return get_header_bytes(format) + entry_count * (sizeof(double) + sizeof(int));
}

struct stripe_block block_pack(struct block_format format, const struct csr *matrix,
                               struct stripe rows)
{
    const size_t *offsets = matrix->offsets + rows.first;
    size_t entry_count = offsets[rows.count] - offsets[0];
    size_t bytes = block_compute_bytes(format, entry_count);
    struct stripe_block block = {.data = allocate_array(bytes, 1), .bytes = bytes};
    for (int row = 0; row <= format.height; row++)
        ((uint32_t *)block.data)[row] = (uint32_t)(offsets[MIN(row, rows.count)] - offsets[0]);
    double *values = get_values(format, block);
    memcpy(values, matrix->values + offsets[0], entry_count * sizeof(double));
    memcpy(values + entry_count, matrix->indices + offsets[0], entry_count * sizeof(int));
    return block;
}

struct csr block_unpack(struct block_format format, struct stripe_block block, int row_count)
{
    size_t entry_count = get_entry_count(format, block);
    const double *values = get_values(format, block);
    struct csr matrix = csr_allocate(row_count, format.column_count, entry_count);
    for (int row = 0; row <= row_count; row++)
        matrix.offsets[row] = ((const uint32_t *)block.data)[row];
    memcpy(matrix.values, values, entry_count * sizeof(double));
    memcpy(matrix.indices, values + entry_count, entry_count * sizeof(int));
    return matrix;
}

void block_negate_values(struct block_format format, struct stripe_block block)
{
    double *values = get_values(format, block);
    for (size_t i = 0, entry_count = get_entry_count(format, block); i < entry_count; i++)
        values[i] = -values[i];
}

struct sparse_row block_get_row(struct block_format format, struct stripe_block block, int row)
{
    const uint32_t *offsets = (const uint32_t *)block.data;
    size_t entry_count = get_entry_count(format, block);
    size_t start = offsets[row];
    size_t end = offsets[row + 1];
    if (block_compute_bytes(format, entry_count) > block.bytes || start > end || end > entry_count)
        return (struct sparse_row){};
    const double *values = get_values(format, block);
    const int *indices = (const int *)(values + entry_count);
    for (size_t i = start; i < end; i++)
        if ((unsigned)indices[i] >= (unsigned)format.column_count)
            return (struct sparse_row){};
    return (struct sparse_row){
        .indices = indices + start, .values = values + start, .length = end - start};
}
