/* CSR matrices, stripes, random matrices, the local product and the pair set. */
#include "tests/support/unit.h"

#include "benchmarks/apps/pair_set.h"
#include "benchmarks/apps/spgemm_local.h"
#include "common/sparse/matrix_loader.h"
#include "common/sparse/random_matrix.h"
#include "tests/support/cxsparse.h"

#include <math.h>

static struct csr generate_or_fail(const char *source)
{
    struct named_matrix matrix;
    struct error error;
    assert_ok(matrix_load(source, AS_NUMBERS, 1, &matrix, &error), error);
    return matrix.csr;
}

/* Small integer values make sums exact in any order, and often zero. */
static struct csr make_integer_matrix(int row_count, int column_count, double density,
                                      uint64_t *seed)
{
    struct entry_list entries = {};
    while ((double)entries.count < density * row_count * column_count)
        APPEND(entries, (struct entry){.row = (int)(random_unit(seed) * row_count),
                                       .column = (int)(random_unit(seed) * column_count),
                                       .value = (double)(random_next(seed) % 5) - 2});
    struct csr matrix = csr_from_entries(row_count, column_count, &entries);
    free(entries.items);
    return matrix;
}

static void assert_same_matrix(const struct csr *actual, const cs_di *transpose)
{
    double *dense = allocate_array((size_t)actual->column_count, sizeof *dense);
    for (int column = 0; column < actual->column_count; column++)
        dense[column] = NAN;
    for (int i = 0; i < actual->row_count; i++) {
        struct sparse_row row = csr_get_row(actual, i);
        assert_int_equal(row.length, transpose->p[i + 1] - transpose->p[i]);
        for (int j = transpose->p[i]; j < transpose->p[i + 1]; j++)
            dense[transpose->i[j]] = transpose->x[j];
        for (size_t j = 0; j < row.length; j++) {
            double expected = dense[row.indices[j]];
            assert_true(fabs(row.values[j] - expected) <= 1e-12 * fabs(expected));
            dense[row.indices[j]] = NAN;
        }
    }
    free(dense);
}

/* Multiplies twice, since the second product reuses the workspace. */
static void assert_product(const struct csr *a, const struct csr *b)
{
    cs_di *factors[] = {make_cxsparse_transpose(b), make_cxsparse_transpose(a)};
    cs_di *expected = cs_di_multiply(factors[0], factors[1]);
    struct sparse_row *rows = csr_create_row_views(b);
    struct spgemm_workspace *workspace = spgemm_workspace_create(a->row_count, b->column_count, 0);
    assert_same_matrix(spgemm_multiply(workspace, a, rows), expected);
    assert_same_matrix(spgemm_multiply(workspace, a, rows), expected);
    spgemm_workspace_free(workspace);
    free(rows);
    cs_di_spfree(expected);
    cs_di_spfree(factors[0]);
    cs_di_spfree(factors[1]);
}

static void test_products_match_cxsparse(void **)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 200; trial++) {
        int sizes[3];
        for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
            sizes[i] = 1 + (int)(random_next(&seed) % 90);
        struct csr a = make_integer_matrix(sizes[0], sizes[1], pow(random_unit(&seed), 2), &seed);
        struct csr b =
            make_integer_matrix(sizes[1], sizes[2], 2 * pow(random_unit(&seed), 2), &seed);
        assert_product(&a, &b);
        csr_free(&a);
        csr_free(&b);
    }
    static const char *const sources[] = {"poisson:31", "rmat:9", "chain:1", "tree:6"};
    for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
        struct csr a = generate_or_fail(sources[i]);
        assert_product(&a, &a);
        csr_free(&a);
    }
}

static void test_long_rows_are_sorted_and_summed(void **)
{
    constexpr int COUNT = 1000;
    constexpr int STEP = 70001;
    struct entry_list entries = {};
    for (int i = 0; i < 2 * COUNT; i++)
        APPEND(entries, (struct entry){
                            .row = 1, .column = i * 377 % COUNT * STEP, .value = i * 377 % COUNT});
    struct csr matrix = csr_from_entries(2, COUNT * STEP, &entries);
    assert_int_equal(csr_get_row(&matrix, 1).length, COUNT);
    for (int i = 0; i < COUNT; i++)
        assert_true(matrix.indices[i] == i * STEP && matrix.values[i] == 2 * i);
    csr_free(&matrix);
    free(entries.items);
}

static bool references_stripe(const struct csr *a, int rank_count, int reader, int owner)
{
    struct stripe rows = get_stripe(a->row_count, rank_count, reader);
    struct stripe columns = get_stripe(a->column_count, rank_count, owner);
    bool is_referenced = false;
    for (int i = rows.first; i < rows.first + rows.count; i++)
        for (int j = columns.first; j < columns.first + columns.count; j++)
            is_referenced |= csr_has_entry(a, i, j);
    return is_referenced && reader != owner;
}

static void test_stripe_graph_edges(void **)
{
    uint64_t seed = 2;
    struct csr a = make_integer_matrix(23, 37, 0.05, &seed);
    for (int rank_count = 1; rank_count < 45; rank_count++) {
        struct graph graph = build_stripe_graph(&a, rank_count, nullptr);
        for (int reader = 0; reader < rank_count; reader++) {
            struct neighbors sources = get_adjacent_ranks(&graph.in, reader);
            int source_count = 0;
            for (int owner = 0; owner < rank_count; owner++)
                if (references_stripe(&a, rank_count, reader, owner))
                    assert_int_equal(sources.ranks[source_count++], owner);
            assert_int_equal(sources.count, source_count);
        }
        graph_free(&graph);
    }
    csr_free(&a);
}

static void test_random_matrix_stripes_match_the_whole(void **)
{
    struct csr whole = generate_or_fail("random:50x2000:0.1");
    assert_in_range(csr_get_entry_count(&whole), 9700, 10300);
    struct random_matrix parameters;
    struct error error;
    assert_ok(random_matrix_parse(&parameters, "random:50x2000:0.1", 1, &error), error);
    struct stripe rows = get_stripe(50, 3, 1);
    size_t entry_count = random_matrix_count_entries(&parameters, rows, SIZE_MAX);
    struct csr stripe = random_matrix_generate(&parameters, rows, entry_count);
    size_t offset = whole.offsets[rows.first];
    assert_int_equal(entry_count, whole.offsets[rows.first + rows.count] - offset);
    assert_memory_equal(stripe.indices, whole.indices + offset, entry_count * sizeof(int));
    assert_memory_equal(stripe.values, whole.values + offset, entry_count * sizeof(double));
    csr_free(&stripe);
    csr_free(&whole);
}

static void test_random_block_matrix_gives_a_graph_of_its_density(void **)
{
    static const struct {
        const char *source;
        size_t min_edge_count, max_edge_count;
    } cases[] = {
        {.source = "random:200x500:0.2:100", .min_edge_count = 1850, .max_edge_count = 2110},
        {.source = "random:200x500:0", .min_edge_count = 0, .max_edge_count = 0},
        {.source = "random:200x500:1", .min_edge_count = 9900, .max_edge_count = 9900}};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct csr a = generate_or_fail(cases[i].source);
        struct graph graph = build_stripe_graph(&a, 100, nullptr);
        assert_in_range(graph.in.offsets[100], cases[i].min_edge_count, cases[i].max_edge_count);
        graph_free(&graph);
        csr_free(&a);
    }
}

static void test_pair_set_deduplicates_as_bitmap_and_table(void **)
{
    constexpr int SIDE = 20;
    constexpr int PAIR_COUNT = 300;
    for (size_t bound = SIDE; bound <= 1000 * SIDE; bound *= 1000) {
        struct pair_set set = pair_set_create((struct pair_bounds){
            .source_count = bound, .target_count = SIDE, .max_pair_count = SIDE * SIDE});
        bool seen[SIDE][SIDE] = {};
        struct pair pairs[PAIR_COUNT + 1] = {[PAIR_COUNT] = {.source = 0, .target = SIDE}};
        uint64_t seed = 3;
        uint64_t hash = 0;
        size_t distinct_count = 0;
        for (struct pair *pair = pairs; pair < pairs + PAIR_COUNT; pair++) {
            pair->source = (uint32_t)(random_next(&seed) % SIDE);
            pair->target = (uint32_t)(random_next(&seed) % SIDE);
            distinct_count += !seen[pair->source][pair->target];
            hash += seen[pair->source][pair->target] ? 0 : hash_pair(*pair);
            seen[pair->source][pair->target] = true;
        }
        assert_int_equal(set.is_bitmap, bound == SIDE);
        assert_int_equal(pair_set_add(&set, pairs, ARRAY_SIZE(pairs)), distinct_count);
        assert_int_equal(pair_set_compute_hash(&set), hash);
        for (size_t i = 0; i < distinct_count; i++)
            hash -= hash_pair(pairs[i]);
        assert_int_equal(hash, 0);
        assert_int_equal(pair_set_add(&set, pairs, ARRAY_SIZE(pairs)), 0);
        pair_set_free(&set);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_products_match_cxsparse),
        cmocka_unit_test(test_long_rows_are_sorted_and_summed),
        cmocka_unit_test(test_stripe_graph_edges),
        cmocka_unit_test(test_random_matrix_stripes_match_the_whole),
        cmocka_unit_test(test_random_block_matrix_gives_a_graph_of_its_density),
        cmocka_unit_test(test_pair_set_deduplicates_as_bitmap_and_table),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
