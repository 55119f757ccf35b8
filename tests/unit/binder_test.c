/* The programs that the binders produce for the published algorithms. */
#include "tests/support/schedules.h"

#include "common/schedule/program.h"

struct stats {
    size_t message_count, header_count; /* sent */
    size_t slots, scratch;
};

static struct program bind_program(const struct problem *problem, const struct schedule *schedule,
                                   bool is_variable)
{
    struct program program;
    struct error error;
    struct bind_options options = {.is_variable = is_variable};
    assert_ok(program_bind(&program, problem, schedule, options, &error), error);
    return program;
}

static struct stats get_variable_stats(const char *text, int rank_count, int ranks_per_node)
{
    struct node_map node_map = node_map_from_blocks(rank_count, ranks_per_node);
    struct problem problem = make_test_problem(ALLTOALLV, &node_map, rank_count / 3);
    struct schedule schedule = build_test_schedule(text, &problem);
    struct program program = bind_program(&problem, &schedule, true);

    struct stats stats = {.slots = program.recv_staging_blocks,
                          .scratch = program.peak_scratch_blocks};
    for (size_t i = 0; i < program.transfers.count; i++) {
        const struct transfer *message = &program.transfers.items[i];
        stats.message_count += message->is_send;
        stats.header_count += message->is_send && message->header_entry_count > 0;
    }
    program_free(&program);
    schedule_free(&schedule);
    node_map_free(&node_map);
    return stats;
}

static struct stats get_tuna_stats(int rank_count, int radix)
{
    char text[32] = "";
    string_append(text, sizeof text, "tuna:radix=%d", radix);
    return get_variable_stats(text, rank_count, rank_count);
}

static void test_tuna_holding_slots(void **)
{
    for (int rank_count = 2; rank_count <= 48; rank_count++) {
        for (int radix = 2; radix <= rank_count; radix++) {
            struct stats stats = get_tuna_stats(rank_count, radix);
            assert_in_range(stats.slots, radix < rank_count - 1,
                            (size_t)rank_count - stats.message_count - 1);
        }
    }
    const int published[][4] = {/* P, r, K, H */
                                {11, 3, 5, 5},
                                {64, 2, 6, 57},
                                {100, 10, 18, 81},
                                {1000, 32, 62, 937},
                                {1024, 2, 10, 1013}};
    for (size_t i = 0; i < ARRAY_SIZE(published); i++) {
        struct stats stats = get_tuna_stats(published[i][0], published[i][1]);
        assert_int_equal(stats.message_count, published[i][2]);
        assert_in_range(stats.slots, published[i][3] / 2, published[i][3]);
    }
}

static void test_only_forwarded_blocks_need_headers(void **)
{
    struct stats linear = get_variable_stats("linear:batch=8", 100, 10);
    assert_int_equal(linear.message_count, 99);
    assert_int_equal(linear.header_count + linear.scratch, 0);
    assert_int_equal(get_variable_stats("twophase", 64, 64).header_count, 5);
    assert_int_equal(get_tuna_stats(64, 8).header_count, 7);

    struct stats coalesced = get_variable_stats("hierarchical:radix=4", 256, 32);
    struct stats staggered = get_variable_stats("hierarchical:radix=4:form=staggered", 256, 32);
    assert_int_equal(coalesced.message_count, 7 + 7);
    assert_int_equal(staggered.message_count, 7 + 32 * 7);
    assert_int_equal(coalesced.header_count, 7);
    assert_int_equal(staggered.header_count, 7);
}

static struct program bind_algorithm(enum collective collective, const char *text, int rank_count,
                                     int rank)
{
    struct problem problem = {.collective = collective, .rank_count = rank_count, .rank = rank};
    struct schedule schedule = build_test_schedule(text, &problem);
    struct program program = bind_program(&problem, &schedule, false);
    schedule_free(&schedule);
    return program;
}

static void test_copies_are_avoided_and_folded(void **)
{
    struct program pairwise = bind_algorithm(ALLTOALL, "pairwise", 100, 33);
    assert_int_equal(pairwise.peak_scratch_blocks, 0);
    assert_int_equal(pairwise.copies.count, 1);
    program_free(&pairwise);

    struct program bruck = bind_algorithm(ALLTOALL, "bruck", 1024, 341); /* packs 5120 blocks */
    assert_in_range(bruck.copies.count, 10, 100);
    program_free(&bruck);
}

static void test_torus_needs_no_packing_or_round_waits(void **)
{
    for (int rank = 0; rank < 9; rank++) {
        struct program program = bind_algorithm(ALLGATHER, "torus", 81, rank);
        assert_int_equal(program.peak_scratch_blocks, 0);
        size_t multi_wait_count = 0;
        for (size_t i = 0; i < program.ops.count; i++)
            multi_wait_count +=
                program.ops.items[i].kind == OP_WAIT && program.ops.items[i].count > 1;
        assert_int_equal(multi_wait_count, 1);
        program_free(&program);
    }
}

static void assert_send_is_rejected(int peer, struct block block, const char *expected)
{
    struct problem problem = {.collective = ALLTOALL, .rank_count = 4};
    struct schedule schedule = {};
    struct program program;
    struct error error;
    schedule_reset(&schedule);
    begin_round(&schedule);
    send_block(&schedule, peer, block);
    schedule_finish(&schedule);
    assert_fails_with(program_bind(&program, &problem, &schedule, (struct bind_options){}, &error),
                      error, expected);
    program_free(&program);
    schedule_free(&schedule);
}

static void test_invalid_schedules_are_rejected(void **)
{
    assert_send_is_rejected(4, make_block(0, 1), "peer 4");
    assert_send_is_rejected(-2, make_block(0, 1), "peer -2");
    assert_send_is_rejected(1, make_block(2, 1), "neither owns nor receives");
    assert_send_is_rejected(1, make_block(0, 9), "neither owns nor receives");
}

/* Each block that rank 1 of a chain forwards arrives one round before it leaves. */
static void test_forwarding_alternates_two_buffers(void **)
{
    constexpr int ROUND_COUNT = 20;
    struct problem problem = {.collective = NEIGHBOR_ALLGATHER, .rank_count = 64, .rank = 1};
    struct schedule schedule = {};
    schedule_reset(&schedule);
    for (int round = 0; round <= ROUND_COUNT; round++) {
        begin_round(&schedule);
        if (round < ROUND_COUNT)
            recv_block(&schedule, 0, make_gather_block(10 + round));
        if (round > 0)
            send_block(&schedule, 2, make_gather_block(9 + round));
    }
    schedule_finish(&schedule);
    struct program program = bind_program(&problem, &schedule, false);
    assert_int_equal(program.peak_scratch_blocks, 2);
    program_free(&program);
    schedule_free(&schedule);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_tuna_holding_slots),
        cmocka_unit_test(test_only_forwarded_blocks_need_headers),
        cmocka_unit_test(test_invalid_schedules_are_rejected),
        cmocka_unit_test(test_forwarding_alternates_two_buffers),
        cmocka_unit_test(test_copies_are_avoided_and_folded),
        cmocka_unit_test(test_torus_needs_no_packing_or_round_waits),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
