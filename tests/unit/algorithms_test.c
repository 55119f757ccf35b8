/* Every registered algorithm passes the checker, and the published counts hold. */
#include "tests/support/schedules.h"

#include "algorithms/patterns/bine.h"
#include "algorithms/registry.h"
#include "common/base/random.h"

/* Checks the specs that `text` expands to, or `max_spec_count` of them drawn with `seed`. */
static void check_specs(const char *text, const struct problem *problem, size_t max_spec_count,
                        uint64_t seed)
{
    struct error error;
    struct spec_list specs = {};
    assert_ok(specs_add(&specs, text, problem, &error), error);
    for (size_t i = 0; i < specs.count && i < max_spec_count; i++) {
        const struct spec *spec =
            &specs.items[specs.count <= max_spec_count ? i : random_next(&seed) % specs.count];
        if (spec->algorithm->build_schedule)
            assert_ok(spec_check(spec, problem, &error), error);
    }
    specs_free(&specs);
}

/* Checks each algorithm with a seeded sample of its parameter combinations. */
static void check_registry(enum collective collective, const struct node_map *node_map,
                           size_t max_spec_count)
{
    struct problem problem = make_test_problem(collective, node_map, 0);
    const struct algorithm *algorithm = nullptr;
    check_specs("all", &problem, SIZE_MAX, 0);
    for (size_t i = 0; (algorithm = get_algorithm(collective, i)); i++) {
        char text[256] = "";
        string_append(text, sizeof text, "%s", algorithm->name);
        int count = count_parameters(algorithm);
        /* With more than 5 parameters, sweeps 4 that depend on the rank count. */
        for (int p = 0; p < count; p++)
            if (count <= 5 || (p + node_map->rank_count) % count < 4)
                string_append(text, sizeof text, ":%s=all", algorithm->parameters[p].name);
        if (count > 0)
            check_specs(text, &problem, max_spec_count, (uint64_t)node_map->rank_count);
    }
}

/* Covers each set of algorithms once: alltoallw and allgatherv add no schedules. */
static void check_dense_collectives(const struct node_map *node_map, size_t max_spec_count)
{
    check_registry(ALLTOALL, node_map, max_spec_count);
    check_registry(ALLTOALLV, node_map, max_spec_count);
    check_registry(ALLGATHER, node_map, max_spec_count);
}

static void test_all_algorithms_up_to_64_ranks(void **)
{
    for (int rank_count = 1; rank_count <= 64; rank_count++) {
        struct node_map node_map =
            node_map_from_blocks(rank_count, rank_count % 3 == 0 ? rank_count : 8);
        check_dense_collectives(&node_map, 5);
        node_map_free(&node_map);
    }
}

static void test_all_algorithms_on_shuffled_unequal_nodes(void **)
{
    uint64_t seed = 7;
    for (int trial = 0; trial < 40; trial++) {
        int labels[40];
        int rank_count = 2 + (int)(random_next(&seed) % 38);
        uint64_t node_count = 1 + random_next(&seed) % (uint64_t)MIN(rank_count, 7);
        for (int rank = 0; rank < rank_count; rank++)
            labels[rank] = (int)(random_next(&seed) % (1 + random_next(&seed) % node_count));
        struct node_map node_map = node_map_from_labels(rank_count, labels);
        check_dense_collectives(&node_map, 12);
        node_map_free(&node_map);
    }
}

static void test_large_prime_and_power_rank_counts(void **)
{
    const int rank_counts[] = {125, 127, 216, 256, 509};
    for (size_t i = 0; i < ARRAY_SIZE(rank_counts); i++) {
        struct node_map node_map = node_map_from_blocks(rank_counts[i], 32);
        struct problem problem = make_test_problem(ALLTOALL, &node_map, 0);
        check_specs("all", &problem, SIZE_MAX, 0);
        check_specs("bruck:radix=5,6", &problem, SIZE_MAX, 0);
        node_map_free(&node_map);
    }
}

static struct schedule build_sample_schedule(enum collective collective, const char *text,
                                             int rank_count, int ranks_per_node)
{
    struct node_map node_map = node_map_from_blocks(rank_count, ranks_per_node);
    struct problem problem = make_test_problem(collective, &node_map, rank_count / 3);
    struct schedule schedule = build_test_schedule(text, &problem);
    node_map_free(&node_map);
    return schedule;
}

static const struct {
    const char *spec;
    enum collective collective; /* ALLTOALL if omitted */
    bool is_single_node;
    int rank_count, message_count, block_count;
} count_cases[] = {
    {.spec = "bruck:radix=2", .rank_count = 8, .message_count = 3, .block_count = 12},
    {.spec = "bruck:radix=3", .rank_count = 8, .message_count = 4, .block_count = 10},
    {.spec = "bruck:radix=8", .rank_count = 8, .message_count = 7, .block_count = 7},
    {.spec = "bruck:radix=3", .rank_count = 11, .message_count = 5, .block_count = 15},
    {.spec = "bruck:radix=4", .rank_count = 16, .message_count = 6, .block_count = 24},
    {.spec = "bruck:radix=3", .rank_count = 27, .message_count = 6, .block_count = 54},
    {.spec = "bruck:radix=2", .rank_count = 64, .message_count = 6, .block_count = 192},
    {.spec = "bruck:radix=8", .rank_count = 64, .message_count = 14, .block_count = 112},
    {.spec = "bruck:radix=10", .rank_count = 100, .message_count = 18, .block_count = 180},
    {.spec = "bruck:radix=32", .rank_count = 1000, .message_count = 62, .block_count = 1936},
    {.spec = "bruck:radix=2", .rank_count = 1024, .message_count = 10, .block_count = 5120},
    {.spec = "bruck:radix=32", .rank_count = 1024, .message_count = 62, .block_count = 1984},
    {.spec = "standard", .rank_count = 64, .message_count = 6, .block_count = 192},
    {.spec = "direct", .rank_count = 64, .message_count = 63, .block_count = 63},
    {.spec = "multiphase:phases=4x4x4", .rank_count = 64, .message_count = 9, .block_count = 144},
    {.spec = "multiphase:phases=8x8", .rank_count = 64, .message_count = 14, .block_count = 112},
    {.spec = "multiphase:phases=3x4", .rank_count = 12, .message_count = 5, .block_count = 17},
    {.spec = "multiphase:phases=2x3x5", .rank_count = 30, .message_count = 7, .block_count = 59},
    {.spec = "hierarchical:inner=4:outer=2",
     .rank_count = 256,
     .message_count = 7 + 3,
     .block_count = 512 + 384},
    {.spec = "bine", .rank_count = 64, .message_count = 6, .block_count = 192},
    {.spec = "shm",
     .is_single_node = true,
     .rank_count = 64,
     .message_count = 63,
     .block_count = 63},
    {.spec = "shm:group=8",
     .is_single_node = true,
     .rank_count = 64,
     .message_count = 14,
     .block_count = 112},
    {.spec = "shm:group=8",
     .collective = ALLGATHER,
     .is_single_node = true,
     .rank_count = 64,
     .message_count = 14,
     .block_count = 63},
    {.spec = "bine",
     .collective = ALLGATHER,
     .rank_count = 64,
     .message_count = 6,
     .block_count = 63},
    {.spec = "sparbit",
     .collective = ALLGATHER,
     .rank_count = 99,
     .message_count = 7,
     .block_count = 98},
    {.spec = "recursive",
     .collective = ALLGATHER,
     .rank_count = 64,
     .message_count = 6,
     .block_count = 63},
    {.spec = "recursive:radix=4",
     .collective = ALLGATHER,
     .rank_count = 32,
     .message_count = 7,
     .block_count = 31},
};

static void test_published_message_counts(void **)
{
    for (size_t i = 0; i < ARRAY_SIZE(count_cases); i++) {
        struct schedule schedule = build_sample_schedule(
            count_cases[i].collective, count_cases[i].spec, count_cases[i].rank_count,
            count_cases[i].is_single_node ? count_cases[i].rank_count : 32);
        assert_int_equal(schedule.sends.messages.count, count_cases[i].message_count);
        assert_int_equal(schedule.sends.blocks.count, count_cases[i].block_count);
        schedule_free(&schedule);
    }
}

static void test_phases_sweep_lists_all_partitions(void **)
{
    const int dimensions[] = {5, 6, 7, 10};
    const int partition_counts[] = {7, 11, 15, 42};
    for (size_t i = 0; i < ARRAY_SIZE(dimensions); i++) {
        struct node_map node_map = node_map_from_blocks(1 << dimensions[i], 1);
        struct problem problem = make_test_problem(ALLTOALL, &node_map, 0);
        struct spec_list specs = {};
        struct error error;
        assert_ok(specs_add(&specs, "multiphase:phases=all", &problem, &error), error);
        assert_int_equal(specs.count, partition_counts[i]);
        specs_free(&specs);
        node_map_free(&node_map);
    }
}

static void test_spec_parsing(void **)
{
    struct node_map node_map = node_map_from_blocks(6, 6);
    struct problem problem = make_test_problem(ALLTOALL, &node_map, 0);
    struct spec spec;
    struct error error;
    assert_ok(spec_parse(&spec, " Bruck : RADIX = 04 ", &problem, &error), error);
    assert_string_equal(spec.name, "bruck:radix=4");
    const char *const invalid_specs[][2] = {
        {"brook", "unknown algorithm 'brook'"},  {"bruck:base=2", "unknown parameter 'base'"},
        {"bruck:radix=1", "minimum of 2"},       {"bruck:radix", "needs a value"},
        {"bruck:radix=2,", "not an integer"},    {"bruck:radix=2:radix=3", "twice"},
        {"direct", "not a power of two"},        {"multiphase:phases=2x2", "do not multiply"},
        {"hierarchical:first=x", "inner|outer"}, {"all:radix=2", "no parameters"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(invalid_specs); i++)
        assert_fails_with(spec_parse(&spec, invalid_specs[i][0], &problem, &error), error,
                          invalid_specs[i][1]);
    node_map_free(&node_map);
}

static void test_bine_peers(void **)
{
    const int expected_peers[] = {1, 31, 3, 27, 11};
    for (int step = 0; step < 5; step++) {
        assert_int_equal(bine_get_peer(32, 0, step), expected_peers[step]);
        assert_int_equal(bine_get_peer(32, expected_peers[step], step), 0);
    }
}

static void test_variable_forms_share_algorithms(void **)
{
    const enum collective pairs[][2] = {{ALLTOALLV, ALLTOALLW},
                                        {ALLGATHER, ALLGATHERV},
                                        {NEIGHBOR_ALLGATHER, NEIGHBOR_ALLGATHERV},
                                        {NEIGHBOR_ALLTOALL, NEIGHBOR_ALLTOALLV},
                                        {NEIGHBOR_ALLTOALL, NEIGHBOR_ALLTOALLW}};
    for (size_t p = 0; p < ARRAY_SIZE(pairs); p++) {
        assert_non_null(get_algorithm(pairs[p][0], 4));
        for (size_t i = 0; i < 32; i++)
            assert_ptr_equal(get_algorithm(pairs[p][0], i), get_algorithm(pairs[p][1], i));
    }
}

static void assert_spec_name(const char *text, const struct problem *problem, const char *expected)
{
    struct spec spec;
    struct error error;
    assert_ok(spec_parse(&spec, text, problem, &error), error);
    assert_string_equal(spec.name, expected);
}

static void test_default_spec_names(void **)
{
    struct node_map node_map = node_map_from_blocks(32, 32);
    struct problem problem = make_test_problem(ALLGATHER, &node_map, 0);
    assert_spec_name("shm", &problem, "shm");
    assert_spec_name("shm:group=8", &problem, "shm:group=8");
    assert_spec_name("hierarchical", &problem, "hierarchical:inner=6:outer=2:gaps=pack");
    problem.lacks_shared_memory = true;
    assert_spec_name("hierarchical", &problem, "hierarchical:inner=6:outer=2:gaps=pack");
    problem.collective = NEIGHBOR_ALLGATHER;
    assert_spec_name("hierarchical", &problem,
                     "hierarchical:inner=2:outer=2:pack=yes:relays=fewer");
    assert_spec_name("hierarchical:pack=no", &problem,
                     "hierarchical:inner=32:outer=2:pack=no:relays=fewer");
    node_map_free(&node_map);
}

static void test_group_sweep_includes_domain_size(void **)
{
    struct node_map node_map = node_map_from_blocks(24, 24);
    node_map.domain_size = 6;
    struct problem problem = make_test_problem(ALLTOALLW, &node_map, 0);
    struct spec_list specs = {};
    struct error error;
    assert_ok(specs_add(&specs, "shm:group=all", &problem, &error), error);
    assert_int_equal(specs.count, 4);
    assert_string_equal(specs.items[1].name, "shm:group=6");
    specs_free(&specs);
    node_map_free(&node_map);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_all_algorithms_up_to_64_ranks),
        cmocka_unit_test(test_all_algorithms_on_shuffled_unequal_nodes),
        cmocka_unit_test(test_large_prime_and_power_rank_counts),
        cmocka_unit_test(test_published_message_counts),
        cmocka_unit_test(test_phases_sweep_lists_all_partitions),
        cmocka_unit_test(test_spec_parsing),
        cmocka_unit_test(test_bine_peers),
        cmocka_unit_test(test_variable_forms_share_algorithms),
        cmocka_unit_test(test_default_spec_names),
        cmocka_unit_test(test_group_sweep_includes_domain_size),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
