/* The checker reports each kind of fault in a schedule. */
#include "tests/support/unit.h"

#include "algorithms/planner.h"
#include "common/schedule/buffer_blocks.h"

enum fault {
    NO_FAULT,
    MISSING_ROUND,
    MISSING_SEND,
    EARLY_FORWARD,
    DUPLICATE_BLOCK,
    LATE_RECEIVE,
    WRONG_SOURCE,
    INVALID_PEER,
    SEGMENTED,
};

/* A direct all-to-all among 4 ranks. */
static void build_faulty_alltoall(const struct problem *problem, struct schedule *schedule)
{
    enum fault fault = (enum fault)get_int_parameter(problem, "fault");
    int rank = problem->rank;
    schedule->segment_count = fault == SEGMENTED ? 2 : 1;
    for (int i = 1; i < (fault == MISSING_ROUND ? 3 : 4); i++) {
        int peer = rank ^ i;
        enum fault round_fault = rank == 0 && i == 3 ? fault : NO_FAULT;
        begin_round(schedule);
        if (round_fault == EARLY_FORWARD)
            send_block(schedule, peer, make_block(2, 3));
        if (round_fault != MISSING_SEND)
            send_block(schedule, round_fault == INVALID_PEER ? 4 : peer, make_block(rank, peer));
        if (round_fault == LATE_RECEIVE)
            begin_round(schedule);
        recv_block(schedule, round_fault == WRONG_SOURCE ? 1 : peer, make_block(peer, rank));
        if (round_fault == DUPLICATE_BLOCK)
            recv_block(schedule, peer, make_block(peer, rank));
    }
}

/* Transfers the blocks of two edges from rank 0 to rank 1. */
static void build_faulty_neighbor_alltoall(const struct problem *problem, struct schedule *schedule)
{
    enum fault fault = (enum fault)get_int_parameter(problem, "fault");
    int edge_count = fault == MISSING_SEND ? 1 : fault == EARLY_FORWARD ? 3 : 2;
    begin_round(schedule);
    for (int i = 0; i < edge_count; i++)
        (problem->rank == 0 ? send_block : recv_block)(
            schedule, 1 - problem->rank,
            make_edge_block(0, 1, fault == DUPLICATE_BLOCK ? 0 : i, problem->rank_count));
}

static bool check_with_fault(const struct problem *problem, enum fault fault, struct error *error)
{
    const struct algorithm algorithm = {
        .build_schedule = problem->graph ? build_faulty_neighbor_alltoall : build_faulty_alltoall};
    const struct spec spec = {.algorithm = &algorithm,
                              .values = {{.name = "fault", .number = (int)fault}},
                              .name = "faulty"};
    return spec_check(&spec, problem, error);
}

static void test_alltoall_faults(void **)
{
    const struct problem problem = {.collective = ALLTOALL, .rank_count = 4};
    const char *const expected_errors[] = {
        [MISSING_ROUND] = "never receives the block of rank 3",
        [MISSING_SEND] = "1 blocks destined for other ranks",
        [EARLY_FORWARD] = "does not hold",
        [DUPLICATE_BLOCK] = "is a duplicate",
        [LATE_RECEIVE] = "do not match",
        [WRONG_SOURCE] = "do not match",
        [INVALID_PEER] = "with rank 4",
        [SEGMENTED] = "2 segments per block",
    };
    struct error error;
    assert_ok(check_with_fault(&problem, NO_FAULT, &error), error);
    for (enum fault fault = MISSING_ROUND; fault < ARRAY_SIZE(expected_errors); fault++)
        assert_fails_with(check_with_fault(&problem, fault, &error), error, expected_errors[fault]);
}

static void test_repeated_edge_faults(void **)
{
    const struct edge edges[] = {{.source = 0, .destination = 1},
                                 {.source = 1, .destination = 1},
                                 {.source = 0, .destination = 1}};
    struct graph graph = graph_from_edges(2, edges, ARRAY_SIZE(edges));
    const struct problem problem = {
        .collective = NEIGHBOR_ALLTOALLV, .rank_count = 2, .graph = &graph};
    struct error error;
    assert_ok(check_with_fault(&problem, NO_FAULT, &error), error);
    assert_fails_with(check_with_fault(&problem, MISSING_SEND, &error), error, "other ranks");
    assert_fails_with(check_with_fault(&problem, EARLY_FORWARD, &error), error, "does not hold");
    assert_fails_with(check_with_fault(&problem, DUPLICATE_BLOCK, &error), error, "does not hold");
    graph_free(&graph);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_alltoall_faults),
        cmocka_unit_test(test_repeated_edge_faults),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
