/* The schedules for tori, meshes, channels and multistage networks meet their bounds. */
#include "tests/support/schedules.h"

#include "algorithms/patterns/grid_spanning_tree.h"
#include "algorithms/patterns/round_robin.h"

/* These algorithms do not read the node map. */
static struct schedule build_grid_schedule(const char *text, int rank_count, int rank)
{
    return build_test_schedule(
        text, &(struct problem){.collective = ALLGATHER, .rank_count = rank_count, .rank = rank});
}

static int count_rounds(const char *text, int rank_count)
{
    struct schedule schedule = build_grid_schedule(text, rank_count, 0);
    int round_count = schedule.round_count;
    schedule_free(&schedule);
    return round_count;
}

static int divide_up(int dividend, int divisor)
{
    return (dividend + divisor - 1) / divisor;
}

/* Asserts that the busiest incoming link of a rank carries the lower bound, for both patterns. All
 * ranks of a torus have the same link loads. */
static void assert_torus_meets_bound(struct shape shape)
{
    const char *const patterns[] = {"rows", "parity"};
    int rank_count = (int)get_shape_volume(&shape);
    for (size_t p = 0; p < ARRAY_SIZE(patterns); p++) {
        char *text =
            string_format("torus:shape=%s:pattern=%s", format_shape(&shape).text, patterns[p]);
        struct schedule schedule = build_grid_schedule(text, rank_count, shape.extents[0] + 1);
        int *loads = allocate_array((size_t)rank_count, sizeof *loads);
        int max_load = 0;
        for (size_t m = 0; m < schedule.recvs.messages.count; m++) {
            const struct message *message = &schedule.recvs.messages.items[m];
            loads[message->peer] += (int)message->count;
            max_load = MAX(max_load, loads[message->peer]);
        }
        assert_int_equal(max_load, divide_up(rank_count - 1, 2 * shape.count));
        free(loads);
        schedule_free(&schedule);
        free(text);
    }
}

static void test_2d_tori_meet_link_bound(void **)
{
    for (int a = 3; a <= 32; a++)
        for (int b = 3; b <= 32; b++)
            assert_torus_meets_bound((struct shape){.count = 2, .extents = {a, b}});
}

static void test_3d_tori_meet_link_bound(void **)
{
    const int extents[] = {3, 4, 5, 8, 13};
    for (int i = 0; i < 5 * 5 * 5; i++)
        assert_torus_meets_bound((struct shape){
            .count = 3, .extents = {extents[i % 5], extents[i / 5 % 5], extents[i / 25]}});
    assert_torus_meets_bound((struct shape){.count = 3, .extents = {32, 32, 32}});
}

static void test_parity_tree_last_hops(void **)
{
    const char *const expected_last_hops[] = {"<^^>^", "^<^^>", "<<o>>", "<vv>v", "v<vv>"};
    struct grid grid;
    struct incoming_hop hops[25];
    struct error error;
    assert_ok(
        grid_from_shape(&grid, &(struct shape){.count = 2, .extents = {5, 5}}, true, 25, &error),
        error);
    select_incoming_hops(&grid, 12, PATTERN_PARITY, hops);
    for (int i = 1; i < 25; i++) {
        int offset = 24 - hops[i].origin; /* the same hop in the center rank's tree */
        assert_int_equal("><^v"[hops[i].direction], expected_last_hops[4 - offset / 5][offset % 5]);
    }
}

static void test_square_tori_take_minimum_rounds(void **)
{
    for (int n = 3; n <= 32; n++) {
        int bound = divide_up(n * n - 1, 4);
        assert_int_equal(count_rounds("torus", n * n), bound);
        if (n % 2 == 1)
            assert_int_equal(count_rounds("torus:pattern=parity", n * n), bound);
    }
}

static void test_round_robin_order(void **)
{
    const int pairs[15][2] = {{0, 5}, {1, 4}, {2, 3}, {1, 5}, {2, 0}, {3, 4}, {2, 5}, {3, 1},
                              {4, 0}, {3, 5}, {4, 2}, {0, 1}, {4, 5}, {0, 3}, {1, 2}};
    for (int i = 0; i < 15; i++) {
        struct pairing pairing = round_robin_get_pairing(6, pairs[i][0], i / 3);
        assert_int_equal(pairing.peer, pairs[i][1]);
        assert_int_equal(pairing.index, i);
    }
}

static void test_unsupported_specs(void **)
{
    const struct {
        enum collective collective;
        int rank_count;
        const char *spec, *expected_error;
    } specs[] = {
        {.collective = ALLGATHER,
         .rank_count = 12,
         .spec = "torus:shape=3x3",
         .expected_error = "3x3 do not multiply to the rank count, 12"},
        {.collective = ALLGATHER,
         .rank_count = 128,
         .spec = "mesh:shape=2x2x2x2x2x2x2",
         .expected_error = "limit of 6"},
        {.collective = ALLGATHER,
         .rank_count = 12,
         .spec = "torus:segments=257",
         .expected_error = "limit of 256"},
        {.collective = ALLGATHERV,
         .rank_count = 12,
         .spec = "mesh:segments=2",
         .expected_error = "requires fixed counts"},
        {.collective = ALLTOALL,
         .rank_count = 7,
         .spec = "kchannel:channels=4",
         .expected_error = "at most 3 channels"},
        {.collective = ALLTOALL,
         .rank_count = 100000,
         .spec = "kchannel:channels=1",
         .expected_error = "4999950000 steps"},
        {.collective = ALLTOALL,
         .rank_count = 12,
         .spec = "butterfly",
         .expected_error = "not a power of two"},
    };
    struct error error;
    for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
        struct problem problem = {.collective = specs[i].collective,
                                  .rank_count = specs[i].rank_count};
        assert_fails_with(spec_parse(&(struct spec){}, specs[i].spec, &problem, &error), error,
                          specs[i].expected_error);
    }
}

static void test_rows_pattern_merges_messages(void **)
{
    for (int rank = 0; rank < 9; rank++) {
        struct schedule schedule = build_grid_schedule("torus", 81, rank);
        assert_in_range(schedule.sends.messages.count, 48, 56); /* for 80 blocks */
        schedule_free(&schedule);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_2d_tori_meet_link_bound),
        cmocka_unit_test(test_3d_tori_meet_link_bound),
        cmocka_unit_test(test_parity_tree_last_hops),
        cmocka_unit_test(test_square_tori_take_minimum_rounds),
        cmocka_unit_test(test_round_robin_order),
        cmocka_unit_test(test_unsupported_specs),
        cmocka_unit_test(test_rows_pattern_merges_messages),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
