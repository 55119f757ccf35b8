#include "benchmarks/apps/tiles.h"

#include "common/base/memory.h"

#include <string.h>

constexpr int TILE_WIDTH = 4;
constexpr int WORD_BITS = 64;
constexpr int MIN_USES_PER_ROW = 6;
constexpr int MIN_ENTRIES_PER_TILE = 2;

typedef double tile __attribute__((vector_size(TILE_WIDTH * sizeof(double)), may_alias));

struct mask_word {
    uint64_t bits;
    size_t index;
};

struct tiled_matrix {
    /* B */
    struct tile_counts *offsets; /* row_count + 1 entries */
    tile *values;
    unsigned *start_columns; /* by tile */
    struct mask_word *words;

    /* Accumulator for one row of C. Between rows, `sums` and `column_masks` are zero. */
    double *sums;
    uint64_t *column_masks;
    size_t *touched_words; /* indices of the nonzero masks */

    void *value_memory, *sum_memory; /* before alignment */
};

struct tile_counts count_tiles(const struct csr *a, const struct sparse_row *b)
{
    struct tile_counts counts = {};
    size_t entry_count = 0;
    if (csr_get_entry_count(a) < MIN_USES_PER_ROW * (size_t)a->column_count)
        return counts;
    for (const struct sparse_row *row = b; row < b + a->column_count; row++) {
        unsigned previous_column = -1U;
        for (size_t j = 0; j < row->length; j++) {
            unsigned changed_bits = previous_column ^ (unsigned)row->indices[j];
            counts.tile_count += changed_bits >= TILE_WIDTH;
            counts.word_count += changed_bits >= WORD_BITS;
            previous_column = (unsigned)row->indices[j];
        }
        entry_count += row->length;
    }
    return entry_count >= MIN_ENTRIES_PER_TILE * counts.tile_count ? counts
                                                                   : (struct tile_counts){};
}

static size_t get_words_per_row(int column_count)
{
    return (size_t)column_count / WORD_BITS + 1;
}

size_t tiled_matrix_compute_bytes(int row_count, int column_count, struct tile_counts counts)
{
    return counts.tile_count * (sizeof(tile) + sizeof(unsigned)) +
           counts.word_count * sizeof(struct mask_word) +
           ((size_t)row_count + 1) * sizeof(struct tile_counts) +
           get_words_per_row(column_count) *
               (sizeof(double[WORD_BITS]) + sizeof(uint64_t) + sizeof(size_t));
}

/* Appends `row` at the offsets `end`, and returns the new end. */
static struct tile_counts append_row(struct tiled_matrix *tiles, struct sparse_row row,
                                     struct tile_counts end)
{
    double *values = (double *)tiles->values;
    unsigned previous_column = -1U;
    uint64_t bits = 0;
    for (size_t j = 0; j < row.length; j++) {
        unsigned column = (unsigned)row.indices[j];
        bool is_new_word = (previous_column ^ column) >= WORD_BITS;
        end.tile_count += (previous_column ^ column) >= TILE_WIDTH;
        end.word_count += is_new_word;
        previous_column = column;
        bits = (is_new_word ? 0 : bits) | (uint64_t)1 << column % WORD_BITS;
        tiles->words[end.word_count - 1] =
            (struct mask_word){.bits = bits, .index = column / WORD_BITS};
        tiles->start_columns[end.tile_count - 1] = column - column % TILE_WIDTH;
        values[(end.tile_count - 1) * TILE_WIDTH + column % TILE_WIDTH] = row.values[j];
    }
    return end;
}

static void *align_to_tile(void *memory)
{
    return (void *)round_up((uintptr_t)memory, sizeof(tile));
}

void tiled_matrix_fill(struct tiled_matrix *tiles, const struct sparse_row *b, int row_count,
                       struct tile_counts counts)
{
    tiles->offsets =
        reallocate_array(tiles->offsets, (size_t)row_count + 1, sizeof *tiles->offsets);
    tiles->start_columns =
        reallocate_array(tiles->start_columns, counts.tile_count, sizeof *tiles->start_columns);
    tiles->words = reallocate_array(tiles->words, counts.word_count, sizeof *tiles->words);
    tiles->value_memory =
        reallocate_array(tiles->value_memory, counts.tile_count + 1, sizeof(tile));
    tiles->values = memset(align_to_tile(tiles->value_memory), 0, counts.tile_count * sizeof(tile));
    tiles->offsets[0] = (struct tile_counts){};
    for (int k = 0; k < row_count; k++)
        tiles->offsets[k + 1] = append_row(tiles, b[k], tiles->offsets[k]);
}

struct tiled_matrix *tiled_matrix_create(int column_count)
{
    size_t word_count = get_words_per_row(column_count);
    struct tiled_matrix *tiles = allocate_array(1, sizeof *tiles);
    tiles->sum_memory = allocate_array(word_count * WORD_BITS + TILE_WIDTH, sizeof(double));
    tiles->sums = align_to_tile(tiles->sum_memory);
    tiles->column_masks = allocate_array(word_count, sizeof *tiles->column_masks);
    tiles->touched_words = allocate_array(word_count, sizeof *tiles->touched_words);
    return tiles;
}

void tiled_matrix_free(struct tiled_matrix *tiles)
{
    void *arrays[] = {
        tiles->offsets,    tiles->start_columns, tiles->words,         tiles->value_memory,
        tiles->sum_memory, tiles->column_masks,  tiles->touched_words, tiles};
    for (size_t i = 0; i < ARRAY_SIZE(arrays); i++)
        free(arrays[i]);
}

[[gnu::always_inline]] static inline size_t
multiply_row(const struct tiled_matrix matrix, struct sparse_row a, int *indices, double *values)
{
    double *sums = matrix.sums;
    size_t touched_count = 0;
    for (size_t j = 0; j < a.length; j++) {
        const struct tile_counts first = matrix.offsets[a.indices[j]];
        const struct tile_counts end = matrix.offsets[a.indices[j] + 1];
        double factor = a.values[j];
#pragma GCC unroll 4
        for (size_t i = first.tile_count; i < end.tile_count; i++)
            *(tile *)(sums + matrix.start_columns[i]) += factor * matrix.values[i];
        for (const struct mask_word *word = matrix.words + first.word_count;
             word < matrix.words + end.word_count; word++) {
            size_t index = word->index;
            uint64_t mask = matrix.column_masks[index];
            if (mask == 0)
                matrix.touched_words[touched_count++] = index;
            matrix.column_masks[index] = mask | word->bits;
        }
    }
    size_t length = 0;
    for (size_t i = 0; i < touched_count; i++) {
        size_t index = matrix.touched_words[i];
        for (uint64_t bits = matrix.column_masks[index]; bits; bits &= bits - 1) {
            size_t column = index * WORD_BITS + (size_t)__builtin_ctzll(bits);
            indices[length] = (int)column;
            values[length++] = sums[column];
            sums[column] = 0;
        }
        matrix.column_masks[index] = 0;
    }
    return length;
}

/* Uses no FMA, so the result is identical to that of the baseline instruction set. */
#if defined __x86_64__
[[gnu::target("avx2,bmi")]] static size_t multiply_row_avx2(const struct tiled_matrix *tiles,
                                                            struct sparse_row a, int *indices,
                                                            double *values)
{
    return multiply_row(*tiles, a, indices, values);
}
#endif

size_t tiled_matrix_multiply_row(struct tiled_matrix *tiles, struct sparse_row a, int *indices,
                                 double *values)
{
#if defined __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"))
        return multiply_row_avx2(tiles, a, indices, values);
#endif
    return multiply_row(*tiles, a, indices, values);
}
