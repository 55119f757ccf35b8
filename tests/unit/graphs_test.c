/* The graphs of -N. */
#include "common/topology/factorization.h"
#include "tests/support/unit.h"

#include "common/workload/graphs.h"
#include "tests/support/fuzz.h"

static struct named_graph load_or_fail(const char *text, struct graph_request request)
{
    struct named_graph loaded;
    struct error error;
    assert_ok(graph_load(text, &request, &loaded, &error), error);
    return loaded;
}

static size_t count_edges(const char *text, int rank_count, int seed)
{
    struct graph graph =
        load_or_fail(text, (struct graph_request){.rank_count = rank_count, .seed = seed}).graph;
    size_t count = graph.out.offsets[rank_count];
    assert_int_equal(graph.in.offsets[rank_count], count);
    graph_free(&graph);
    return count;
}

static void assert_neighbors_equal(struct neighbors list, struct neighbors expected)
{
    assert_int_equal(list.count, expected.count);
    assert_memory_equal(list.ranks, expected.ranks, (size_t)list.count * sizeof(int));
}

static void test_random_graph_density(void **)
{
    struct graph graph =
        load_or_fail("Random:0.30", (struct graph_request){.rank_count = 256, .seed = 1}).graph;
    assert_int_equal(graph.out.offsets[256], 19603);
    assert_memory_equal(graph.out.ranks, ((int[]){2, 5, 8, 9, 11, 12}), 6 * sizeof(int));
    graph_free(&graph);
    assert_int_not_equal(count_edges("random:0.3", 256, 2), 19603);
    assert_in_range(count_edges("random:0.0025", 1000, 0), 2300, 2700);
    assert_int_equal(count_edges("random:0", 30, 1), 0);
    assert_int_equal(count_edges("random:1", 30, 1), 30 * 29);
}

static void test_grid_neighbor_order_matches_osu(void **)
{
    struct named_graph cart = load_or_fail("cart:2:1", (struct graph_request){.rank_count = 12});
    assert_string_equal(format_shape(&cart.grid).text, "4x3");
    assert_neighbors_equal(
        get_adjacent_ranks(&cart.graph.in, 0),
        (struct neighbors){.count = 8, .ranks = (int[]){11, 9, 10, 2, 1, 5, 3, 4}});
    graph_free(&cart.graph);

    struct named_graph moore = load_or_fail("moore:2:1", (struct graph_request){.rank_count = 72});
    assert_string_equal(format_shape(&moore.grid).text, "9x8");
    graph_free(&moore.graph);
    assert_int_equal(count_edges("moore:3:2", 512, 1), 512 * 124);
    assert_int_equal(count_edges("moore:3:2", 256, 1), 256 * 99); /* a side of 4 */
    assert_int_equal(count_edges("moore:2:1", 7, 1), 7 * 2);
    assert_int_equal(count_edges("moore:1:9", 2, 1), 2);
}

static void test_local_adjacency_matches_global(void **)
{
    const char *const texts[] = {"random:0.4", "moore:3:1", "matrix:rmat:6"};
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
        struct graph_request request = {.rank_count = 24, .seed = 3, .rank = 17};
        struct named_graph global = load_or_fail(texts[i], request);
        request.is_local_only = true;
        struct named_graph local = load_or_fail(texts[i], request);
        struct neighborhood expected = graph_get_neighborhood(&global.graph, 17);
        assert_true(expected.sources.count > 0);
        assert_neighbors_equal(get_adjacent_ranks(&local.graph.in, 17), expected.sources);
        assert_neighbors_equal(get_adjacent_ranks(&local.graph.out, 17), expected.destinations);
        named_graph_free(&global);
        named_graph_free(&local);
    }
}

static bool load_file(const char *contents, struct named_graph *graph, struct error *error)
{
    char *text =
        string_format("graph:%s", write_input_to_file((const uint8_t *)contents, strlen(contents)));
    bool ok = graph_load(text, &(struct graph_request){.rank_count = 4}, graph, error);
    free(text);
    return ok;
}

static void test_edge_file_variants_keep_the_edge_order(void **)
{
    const char *const variants[] = {
        "3, 1\n1, 1\n0, 1\n3, 1\n1, 2\n",
        "\xEF\xBB\xBF# from; to\r\n3;1\r\n\r\n1\t1 \r\n\"0\",\"1\"\r\n;\r\n3.0 1e+00 # again\r1,2",
        "Run 3 of May\nsource,destination\n3,1\n1,1\n0,1\n3,1\n1,2\n",
        "3 1 {}\n1 1 {'weight': 7, 'color': '#ff0000'}\n0 1 {}\n3 1 {}\n1 2 {}\n",
        "3 1 0.5\n1 1 2.0\n0 1 1\n3 1 1.0\n1 2 1e-3\n",
        "Target,Type,Source\n1,a,3\n1,a,1\n1,b,0\n1,b,3\n2,b,1\n",
        "from to bytes\n3 1 8\n1 1 8\n0 1 8\n3 1 8\n1 2 8\n",
        ",source,target\n0,3,1\n1,1,1\n2,0,1\n3,3,1\n4,1,2\n",
        "\tsource\ttarget\tweight\n0\t3\t1\t5\n1\t1\t1\t5\n2\t0\t1\t5\n3\t3\t1\t5\n4\t1\t2\t5\n",
        ",0,1\n0,3,1\n1,1,1\n2,0,1\n3,3,1\n4,1,2\n",
        ",source,target\n,3,1\n,1,1\n,0,1\n,3,1\n,1,2\n",
    };
    for (size_t i = 0; i < ARRAY_SIZE(variants); i++) {
        struct named_graph loaded;
        struct error error;
        assert_ok(load_file(variants[i], &loaded, &error), error);
        assert_neighbors_equal(get_adjacent_ranks(&loaded.graph.in, 1),
                               (struct neighbors){.count = 4, .ranks = (int[]){3, 1, 0, 3}});
        assert_neighbors_equal(get_adjacent_ranks(&loaded.graph.out, 1),
                               (struct neighbors){.count = 2, .ranks = (int[]){1, 2}});
        assert_int_equal(loaded.graph.out.offsets[4], 5);
        named_graph_free(&loaded);
    }
}

static void test_edge_file_errors_name_the_line(void **)
{
    const char *const cases[][2] = {
        {"#N/A,1\n1,0\n", ":1: '#N/A' is not a vertex number"},
        {"0,1\n1,#REF!\n", ":2: '#REF!' is not a vertex number"},
        {"NaN,NaN\n1,0\n", "'NaN' is not a vertex number"},
        {"0,1\n\nsrc,dst\n", ":3: 'src' is not a vertex number"},
        {"0,1\n-1,0\n", ":2: '-1' is not a vertex number"},
        {"0,1\n0.5,1\n", ":2: '0.5' is not a vertex number"},
        {"0,1\n1,4\n", ":2: rank 4 is outside 0 to 3"},
        {"0,1\n1\n", ":2: expected 2 fields per edge, got 1"},
        {"0,1\n0,1,1\n", ":2: expected 2 fields per edge, got 3"},
        {"0 1 2\n", ":1: expected two ranks"},
        {"graph [\n  node [\n    id 0\n", ":3: unknown file format"},
        {"{\"edges\": \"none\"}\n", ":1: unknown file format"},
        {"%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n", "use -N matrix:"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct named_graph loaded;
        struct error error;
        assert_fails_with(load_file(cases[i][0], &loaded, &error), error, cases[i][1]);
    }
}

/* On 4 ranks, the stripes of chain:8 are 2 rows high, and only the last row of each refers to the
 * next stripe. Each stripe of poisson:8 needs one grid line from each adjacent stripe. */
static void test_matrix_graph_weights_are_halo_sizes(void **)
{
    struct named_graph chain =
        load_or_fail("matrix:chain:8", (struct graph_request){.rank_count = 4});
    assert_int_equal(chain.graph.in.offsets[4], 3);
    assert_memory_equal(chain.graph.in.ranks, ((int[]){1, 2, 3}), 3 * sizeof(int));
    assert_memory_equal(chain.in_weights, ((int[]){1, 1, 1}), 3 * sizeof(int));
    named_graph_free(&chain);
    struct named_graph grid =
        load_or_fail("matrix:poisson:8", (struct graph_request){.rank_count = 4});
    assert_memory_equal(grid.in_weights, ((int[]){8, 8, 8, 8, 8, 8}), 6 * sizeof(int));
    named_graph_free(&grid);
}

static void test_matrix_graph_weights_agree_at_both_ends(void **)
{
    struct named_graph loaded =
        load_or_fail("matrix:rmat:7", (struct graph_request){.rank_count = 9});
    const struct graph *graph = &loaded.graph;
    int matched_count = 0;
    for (int source = 0; source < 9; source++) {
        for (size_t out = graph->out.offsets[source]; out < graph->out.offsets[source + 1]; out++) {
            size_t in = graph->in.offsets[graph->out.ranks[out]];
            while (graph->in.ranks[in] != source)
                in++;
            assert_int_equal(loaded.out_weights[out], loaded.in_weights[in]);
            matched_count++;
        }
    }
    assert_true(matched_count > 9);
    named_graph_free(&loaded);
}

static void test_invalid_graph_arguments(void **)
{
    const char *const cases[][2] = {
        {"ring:3", "is not cart:D:R"},
        {"random:", "is not cart:D:R"},
        {"random:30", "between 0 and 1"},
        {"random:0,3", "'0,3'"},
        {"random:0.9", "edges are above the limit"},
        {"cart:2", "DIMENSIONS:RADIUS"},
        {"cart:0:1", "below the minimum"},
        {"cart:17:1", "limit of 16"},
        {"cart:2:200", "needs sides of 401"},
        {"moore:1:99999", "edges are above the limit"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct named_graph loaded;
        struct error error;
        assert_fails_with(
            graph_load(cases[i][0], &(struct graph_request){.rank_count = 65536}, &loaded, &error),
            error, cases[i][1]);
    }
}

static void test_balanced_shape_minimizes_the_largest_extent(void **)
{
    const struct {
        int volume, dimension_count;
        const char *expected;
    } cases[] = {{1, 2, "1x1"},    {13, 2, "13x1"},  {24, 2, "6x4"},
                 {28, 3, "7x2x2"}, {60, 3, "5x4x3"}, {16, 4, "2x2x2x2"}};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct shape shape = find_balanced_shape(cases[i].volume, cases[i].dimension_count);
        assert_string_equal(format_shape(&shape).text, cases[i].expected);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_balanced_shape_minimizes_the_largest_extent),
        cmocka_unit_test(test_random_graph_density),
        cmocka_unit_test(test_grid_neighbor_order_matches_osu),
        cmocka_unit_test(test_local_adjacency_matches_global),
        cmocka_unit_test(test_edge_file_variants_keep_the_edge_order),
        cmocka_unit_test(test_edge_file_errors_name_the_line),
        cmocka_unit_test(test_matrix_graph_weights_are_halo_sizes),
        cmocka_unit_test(test_matrix_graph_weights_agree_at_both_ends),

        cmocka_unit_test(test_invalid_graph_arguments),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
