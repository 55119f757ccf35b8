/* Schedules for tori, meshes, channels and multistage networks meet their link-load bounds. */
#include "tests/support/unit.h"

#include "tools/model/schedule_stats.h"

#include <math.h>

/* Checks the spec, and frees `spec_text`. A null `network_name` selects the algorithm's network. */
static struct schedule_stats compute_stats(enum collective collective, int rank_count,
                                           const char *network_name, char *spec_text)
{
    struct node_map node_map = node_map_from_blocks(rank_count, 1);
    struct problem problem = {
        .collective = collective, .rank_count = rank_count, .node_map = &node_map};
    struct spec spec;
    struct error error;
    assert_ok(spec_parse(&spec, spec_text, &problem, &error), error);
    struct network network = get_algorithm_network(&spec, &problem);
    if (network_name)
        assert_ok(network_parse(&network, network_name, rank_count, &error), error);
    struct planner planner = planner_open(&spec, &problem);
    struct schedule_stats stats = compute_schedule_stats(&planner, &network, true);
    assert_ok(stats.check_result == CHECK_PASSED, stats.check_error);
    planner_close(&planner);
    node_map_free(&node_map);
    free(spec_text);
    return stats;
}

#define COMPUTE_STATS(collective, rank_count, network_name, ...)                                   \
    compute_stats(collective, rank_count, network_name, string_format(__VA_ARGS__))
#define COMPUTE_LOADS(...) COMPUTE_STATS(__VA_ARGS__).link_loads

static void test_small_grids_meet_load_bound(void **)
{
    const char *const specs[] = {"torus:pattern=rows", "torus:pattern=parity", "mesh",
                                 "torus:segments=3", "mesh:segments=2"};
    for (int i = 1; i < 6 * 6 * 3; i++) {
        int x = 1 + i % 6;
        int y = 1 + i / 6 % 6;
        int z = 1 + i / 36;
        for (size_t j = 0; j < ARRAY_SIZE(specs) && x * y * z <= 72; j++) {
            struct link_load_stats loads = COMPUTE_LOADS(ALLGATHER, x * y * z, nullptr,
                                                         "%s:shape=%dx%dx%d", specs[j], x, y, z);
            if (loads.max_load != loads.load_bound)
                fail_msg("%s on %dx%dx%d: expected a load of %g, got %g", specs[j], x, y, z,
                         loads.load_bound, loads.max_load);
        }
    }
    assert_int_equal(COMPUTE_STATS(ALLGATHER, 144, nullptr, "torus:shape=2x3x2x2x3x2").check_result,
                     CHECK_PASSED);
}

static void test_meshes_meet_load_bound(void **)
{
    const int shapes[][2] = {{8, 8}, {9, 9}, {16, 16}, {4, 8}, {2, 8}, {2, 31}, {13, 7}, {32, 3}};
    for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
        int rank_count = shapes[i][0] * shapes[i][1];
        struct link_load_stats loads = COMPUTE_LOADS(
            ALLGATHER, rank_count, nullptr, "mesh:shape=%dx%d", shapes[i][0], shapes[i][1]);
        assert_int_equal(loads.max_load, rank_count / 2);
    }
}

static void test_kchannel_meets_step_bound(void **)
{
    for (int rank_count = 2; rank_count <= 60; rank_count++) {
        int pair_count = rank_count * (rank_count - 1) / 2;
        for (int channel_count = 1; channel_count <= rank_count / 2; channel_count++) {
            struct schedule_stats stats =
                COMPUTE_STATS(ALLTOALL, rank_count, nullptr, "kchannel:channels=%d", channel_count);
            assert_int_equal(stats.step_count, (pair_count - 1) / channel_count + 1);
            assert_int_equal(stats.link_loads.step_bound, stats.step_count);
            assert_int_equal(stats.link_loads.conflict_count, 0);
            assert_int_equal(stats.link_loads.max_sharing, channel_count);
        }
    }
}

static void test_latin_squares_have_no_conflicts(void **)
{
    const char *const networks[] = {"butterfly", "omega", "baseline"};
    for (size_t i = 0; i < ARRAY_SIZE(networks); i++) {
        for (int port_count = 2; port_count <= 1024; port_count *= 2) {
            struct schedule_stats stats =
                COMPUTE_STATS(ALLTOALL, port_count, nullptr, "butterfly:network=%s", networks[i]);
            assert_int_equal(stats.link_loads.conflict_count, 0);
            assert_int_equal(stats.link_loads.max_sharing, 1);
            assert_in_range(stats.step_count, port_count - 1, port_count - (i != 2));
        }
    }
}

static void test_conflicts_are_counted(void **)
{
    const int port_counts[] = {8, 16, 64};
    for (size_t i = 0; i < ARRAY_SIZE(port_counts); i++) {
        int count = port_counts[i];
        struct link_load_stats bit_reversal =
            COMPUTE_LOADS(ALLTOALL, count, "omega", "butterfly:network=baseline");
        assert_int_equal(bit_reversal.max_sharing, 2 << i);
        assert_true(bit_reversal.conflict_count > 0);
        assert_true(COMPUTE_LOADS(ALLTOALL, count, "hypercube", "butterfly:network=baseline")
                        .conflict_count > 0);
        assert_int_equal(COMPUTE_LOADS(ALLTOALL, count, "baseline", "direct").max_sharing, 2 << i);
        assert_int_equal(COMPUTE_LOADS(ALLTOALL, count, "omega", "pairwise").conflict_count, 0);
    }
    struct link_load_stats direct = COMPUTE_LOADS(ALLTOALL, 64, nullptr, "direct");
    assert_int_equal(direct.conflict_count, 0);
    assert_int_equal(direct.max_load, 32);
    assert_int_equal(direct.load_bound, 32);
    assert_int_equal(COMPUTE_LOADS(ALLTOALL, 8, "channels:3", "direct").conflict_count, 7);
    assert_int_equal(COMPUTE_LOADS(ALLTOALL, 3, "channels:3", "pairwise").conflict_count, 6);
}

static void test_any_schedule_is_routed_on_grid(void **)
{
    assert_int_equal(COMPUTE_LOADS(ALLGATHER, 81, "torus", "ring").max_load, 80);
    struct link_load_stats torus = COMPUTE_LOADS(ALLTOALL, 25, " Torus : 5X5", "pairwise");
    assert_int_equal(torus.max_load, 15);
    assert_int_equal(torus.load_bound, 15);
    assert_int_equal(COMPUTE_LOADS(ALLTOALL, 24, "mesh:6x4", "linear").max_load, 36);
    assert_true(isnan(COMPUTE_LOADS(ALLTOALL, 8, nullptr, "bruck").max_load));
}

static void test_invalid_networks_are_rejected(void **)
{
    const char *const cases[][2] = {
        {"ring", "is not torus"},    {"torus:5x5", "rank count, 12"}, {"omega", "power of two"},
        {"omega:12", "no argument"}, {"channels", "channel count"},   {"channels:0", "minimum"},
    };
    struct error error;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        assert_fails_with(network_parse(&(struct network){}, cases[i][0], 12, &error), error,
                          cases[i][1]);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_small_grids_meet_load_bound),
        cmocka_unit_test(test_meshes_meet_load_bound),
        cmocka_unit_test(test_kchannel_meets_step_bound),
        cmocka_unit_test(test_latin_squares_have_no_conflicts),
        cmocka_unit_test(test_conflicts_are_counted),
        cmocka_unit_test(test_any_schedule_is_routed_on_grid),
        cmocka_unit_test(test_invalid_networks_are_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
