#include "common/sparse/random_matrix.h"

#include "common/base/random.h"

#include <math.h>

constexpr int MAX_DIMENSION = 1 << 26;

static bool parse_fields(struct random_matrix *matrix, const struct string_list *fields,
                         struct error *error)
{
    struct shape shape;
    int grid_size = MAX_DIMENSION;
    if (fields->count != 3 && fields->count != 4)
        return FAIL(error, "expected random:ROWSxCOLUMNS:DENSITY[:N], such as random:600x9600:0.1");
    if (!parse_shape(fields->items[1], &shape, error) ||
        !parse_double(fields->items[2], &matrix->density, error) ||
        (fields->count == 4 && !parse_int(fields->items[3], 1, MAX_DIMENSION, &grid_size, error)))
        return false;
    if (shape.count != 2 || MAX(shape.extents[0], shape.extents[1]) > MAX_DIMENSION)
        return FAIL(error, "expected ROWSxCOLUMNS, each at most %d", MAX_DIMENSION);
    if (matrix->density < 0 || matrix->density > 1)
        return FAIL(error, "the density %g is not between 0 and 1", matrix->density);
    matrix->row_count = shape.extents[0];
    matrix->column_count = shape.extents[1];
    matrix->block_height = get_stripe_height(matrix->row_count, grid_size);
    matrix->block_width = get_stripe_height(matrix->column_count, grid_size);
    string_append(matrix->name.text, sizeof matrix->name.text, RANDOM_MATRIX_PREFIX "%s:%g",
                  format_shape(&shape).text, matrix->density);
    if (fields->count == 4)
        string_append(matrix->name.text, sizeof matrix->name.text, ":%d", grid_size);
    return true;
}

bool random_matrix_parse(struct random_matrix *matrix, const char *text, uint64_t seed,
                         struct error *error)
{
    *matrix = (struct random_matrix){.seed = seed};
    struct string_list fields = string_split(text, ":");
    bool ok = parse_fields(matrix, &fields, error);
    string_list_free(&fields);
    return ok || FAIL_IN(error, "%s", text);
}

struct block_iterator {
    uint64_t state;
    double gap_scale; /* 1 / log(1 - density) */
    int first, end;   /* columns of the current block */
};

static struct block_iterator start_row(const struct random_matrix *matrix, int row)
{
    return (struct block_iterator){
        .state = hash_combine(matrix->seed, (uint64_t)(row / matrix->block_height)),
        .gap_scale = 1 / log1p(-matrix->density)};
}

/* Skips a geometrically distributed number of empty blocks. Returns false at the end of the row. */
static bool find_next_block(const struct random_matrix *matrix, struct block_iterator *block)
{
    double gap = floor(log(1 - random_unit(&block->state)) * block->gap_scale);
    double first = block->end + gap * matrix->block_width;
    if (isnan(first) || first >= matrix->column_count)
        return false;
    block->first = (int)first;
    block->end = MIN(block->first + matrix->block_width, matrix->column_count);
    return true;
}

size_t random_matrix_count_entries(const struct random_matrix *matrix, struct stripe rows,
                                   size_t limit)
{
    /* With independent entries, a 1% excess over a limit of millions is certain. */
    double expected = matrix->density * rows.count * matrix->column_count;
    if (matrix->block_height == 1 && matrix->block_width == 1 && expected > 1.01 * (double)limit)
        return (size_t)expected;
    size_t entry_count = 0;
    for (int row = rows.first; row < rows.first + rows.count && entry_count <= limit; row++)
        for (auto block = start_row(matrix, row); find_next_block(matrix, &block);)
            entry_count += (size_t)(block.end - block.first);
    return entry_count;
}

struct csr random_matrix_generate(const struct random_matrix *matrix, struct stripe rows,
                                  size_t entry_count)
{
    struct csr result = csr_allocate(rows.count, matrix->column_count, entry_count);
    size_t index = 0;
    for (int i = 0; i < rows.count; i++) {
        uint64_t value_state = hash_combine(~matrix->seed, (uint64_t)rows.first + (uint64_t)i);
        for (auto block = start_row(matrix, rows.first + i); find_next_block(matrix, &block);) {
            for (int column = block.first; column < block.end; column++) {
                result.indices[index] = column;
                result.values[index++] = 1 - random_unit(&value_state);
            }
        }
        result.offsets[i + 1] = index;
    }
    return result;
}
