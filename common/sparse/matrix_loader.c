#include "common/sparse/matrix_loader.h"

#include "common/base/random.h"
#include "common/sparse/matrix_file.h"
#include "common/sparse/random_matrix.h"

#include <string.h>
#include <strings.h>

constexpr int RMAT_EDGES_PER_VERTEX = 16;
constexpr size_t MAX_RANDOM_ENTRIES = 1 << 27;

/* `generate` appends the entries of a square matrix, and returns its order. */
struct generator {
    const char *prefix;
    int max_size;
    int (*generate)(int size, uint64_t seed, struct entry_list *entries);
};

/* The five-point Laplacian of a square grid. */
static int generate_poisson(int extent, uint64_t, struct entry_list *entries)
{
    int order = extent * extent;
    for (int row = 0; row < order; row++) {
        if (row >= extent)
            APPEND(*entries, (struct entry){.row = row, .column = row - extent, .value = -1});
        if (row % extent > 0)
            APPEND(*entries, (struct entry){.row = row, .column = row - 1, .value = -1});
        APPEND(*entries, (struct entry){.row = row, .column = row, .value = 4});
        if (row % extent < extent - 1)
            APPEND(*entries, (struct entry){.row = row, .column = row + 1, .value = -1});
        if (row + extent < order)
            APPEND(*entries, (struct entry){.row = row, .column = row + extent, .value = -1});
    }
    return order;
}

/* A bijection on [0, 2^bit_count), which spreads high-degree vertices over the ranks. */
static int scramble_vertex(uint64_t vertex, int bit_count)
{
    uint64_t mask = ((uint64_t)1 << bit_count) - 1;
    vertex = vertex * GOLDEN_RATIO_64 & mask;
    return (int)((vertex ^ vertex >> (bit_count + 1) / 2) * GOLDEN_RATIO_64 & mask);
}

/* R-MAT: each edge recursively selects a quadrant, with the probabilities of Graph500. */
static int generate_rmat(int scale, uint64_t seed, struct entry_list *entries)
{
    for (size_t edge = 0; edge < (size_t)RMAT_EDGES_PER_VERTEX << scale; edge++) {
        uint64_t row = 0;
        uint64_t column = 0;
        for (int level = 0; level < scale; level++) {
            double sample = random_unit(&seed);
            unsigned quadrant = (unsigned)((sample >= 0.57) + (sample >= 0.76) + (sample >= 0.95));
            row = 2 * row + quadrant / 2;
            column = 2 * column + quadrant % 2;
        }
        APPEND(*entries, (struct entry){.row = scramble_vertex(row, scale),
                                        .column = scramble_vertex(column, scale),
                                        .value = random_unit(&seed)});
    }
    return 1 << scale;
}

static int generate_chain(int vertex_count, uint64_t, struct entry_list *entries)
{
    for (int vertex = 1; vertex < vertex_count; vertex++)
        APPEND(*entries, (struct entry){.row = vertex - 1, .column = vertex, .value = 1});
    return vertex_count;
}

/* A full binary tree of `depth` levels, with edges away from the root. */
static int generate_tree(int depth, uint64_t, struct entry_list *entries)
{
    int vertex_count = (1 << depth) - 1;
    for (int vertex = 1; vertex < vertex_count; vertex++)
        APPEND(*entries, (struct entry){.row = (vertex - 1) / 2, .column = vertex, .value = 1});
    return vertex_count;
}

/* Generating max_size takes about 2 GiB. */
static const struct generator generators[] = {
    {.prefix = "poisson:", .max_size = 4096, .generate = generate_poisson},
    {.prefix = "rmat:", .max_size = 22, .generate = generate_rmat},
    {.prefix = "chain:", .max_size = 1 << 26, .generate = generate_chain},
    {.prefix = "tree:", .max_size = 26, .generate = generate_tree},
};

static bool run_generator(const struct generator *generator, const char *source, uint64_t seed,
                          struct named_matrix *matrix, struct error *error)
{
    int size = 0;
    if (!parse_int(skip_prefix(source, generator->prefix), 1, generator->max_size, &size, error))
        return FAIL_IN(error, "%s", source);
    struct entry_list entries = {};
    int order = generator->generate(size, hash_u64(seed), &entries);
    matrix->csr = csr_from_entries(order, order, &entries);
    free(entries.items);
    string_append(matrix->name.text, sizeof matrix->name.text, "%s%d", generator->prefix, size);

    return true;
}

static bool generate_random_matrix(const char *source, uint64_t seed, struct named_matrix *matrix,
                                   struct error *error)
{
    struct random_matrix parameters;
    if (!random_matrix_parse(&parameters, source, seed, error))
        return false;
    struct stripe rows = {.first = 0, .count = parameters.row_count};
    size_t entry_count = random_matrix_count_entries(&parameters, rows, MAX_RANDOM_ENTRIES);
    if (entry_count > MAX_RANDOM_ENTRIES)
        return FAIL(error, "%s: above the limit of %zu entries", source, MAX_RANDOM_ENTRIES);
    matrix->csr = random_matrix_generate(&parameters, rows, entry_count);
    matrix->name = parameters.name;
    return true;
}

static struct short_string get_matrix_name(const char *path)
{
    struct short_string stem = {.text = ""};
    string_append(stem.text, sizeof stem.text, "%s", basename(path));
    char *dot = strrchr(stem.text, '.');
    if (dot && dot > stem.text && strcasecmp(dot, ".mtx") == 0)
        *dot = '\0';
    return stem;
}

bool matrix_load(const char *source, enum matrix_use use, uint64_t seed,
                 struct named_matrix *matrix, struct error *error)
{
    *matrix = (struct named_matrix){};
    string_append(matrix->location, sizeof matrix->location, "%s", source);
    if (skip_prefix(source, RANDOM_MATRIX_PREFIX))
        return generate_random_matrix(source, seed, matrix, error);
    for (size_t i = 0; i < ARRAY_SIZE(generators); i++)
        if (skip_prefix(source, generators[i].prefix))
            return run_generator(&generators[i], source, seed, matrix, error);
    long size_line = 0;
    if (!matrix_file_read(source, use, &matrix->csr, &size_line, error))
        return false;
    matrix->name = get_matrix_name(source);
    if (size_line > 0)
        string_append(matrix->location, sizeof matrix->location, ":%ld", size_line);
    return true;
}
