/* The cost model reproduces published counts, costs and hulls, and hand-computed times. */
#include "tests/support/model_fixture.h"

#include "tools/model/cost/flows.h"
#include "tools/model/fit.h"
#include "tools/model/lower_envelope.h"
#include "tools/model/schedule_stats.h"

static struct schedule_stats compute_stats(const struct fixture *fixture, const struct spec *spec,
                                           bool should_check)
{
    struct planner planner = planner_open(spec, &fixture->problem);
    struct schedule_stats stats =
        compute_schedule_stats(&planner, &(struct network){}, should_check);
    planner_close(&planner);
    return stats;
}

static void test_counts_match_published_values(void **)
{
    const struct {
        const char *spec;
        int rank_count, message_count, block_count;
    } cases[] = {
        {.spec = "bruck:radix=3", .rank_count = 11, .message_count = 5, .block_count = 15},
        {.spec = "bruck:radix=10", .rank_count = 100, .message_count = 18, .block_count = 180},
        {.spec = "bruck:radix=8", .rank_count = 64, .message_count = 14, .block_count = 112},
        {.spec = "multiphase:phases=4x4x4",
         .rank_count = 64,
         .message_count = 9,
         .block_count = 144},
        {.spec = "multiphase:phases=2x3x5",
         .rank_count = 30,
         .message_count = 7,
         .block_count = 59},
        {.spec = "bruck:radix=2000000000", .rank_count = 9, .message_count = 8, .block_count = 8},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct fixture *fixture = fixture_create("fattree", ALLTOALL, cases[i].rank_count, 4);
        struct spec spec = fixture_parse_spec(fixture, cases[i].spec);
        for (int should_check = 0; should_check < 2; should_check++) {
            struct schedule_stats stats = compute_stats(fixture, &spec, should_check);
            assert_int_equal(stats.check_result, should_check ? CHECK_PASSED : CHECK_SKIPPED);
            assert_int_equal(stats.max_message_count, cases[i].message_count);
            assert_within(stats.max_block_count, cases[i].block_count, 0);
        }
        fixture_free(fixture);
    }
}

static void build_empty_schedule(const struct problem *, struct schedule *)
{
}

static void test_invalid_schedule_fails_check(void **)
{
    struct fixture *fixture = fixture_create("fattree", ALLTOALL, 4, 2);
    struct spec spec = {
        .algorithm = &(struct algorithm){.name = "empty", .build_schedule = build_empty_schedule}};
    struct schedule_stats stats = compute_stats(fixture, &spec, true);
    assert_int_equal(stats.check_result, CHECK_FAILED);
    assert_non_null(strstr(stats.check_error.text, "never receives"));
    fixture_free(fixture);
}

static void build_unheld_block_schedule(const struct problem *problem, struct schedule *schedule)
{
    begin_round(schedule);
    int peer = problem->rank ^ 1;
    send_block(schedule, peer, make_block(peer, peer));
}

static void test_unchecked_invalid_schedule_has_no_cost(void **)
{
    struct fixture *fixture = fixture_create("fattree", ALLTOALL, 4, 2);
    struct spec spec = {.algorithm = &(struct algorithm){
                            .name = "invalid", .build_schedule = build_unheld_block_schedule}};
    struct planner planner = planner_open(&spec, &fixture->problem);
    struct error error;
    assert_fails_with(cost_create(&planner, &(struct block_sizes){}, &fixture->machine,
                                  SMALL_MESSAGE_BUDGET, &error),
                      error, "rank");
    planner_close(&planner);
    fixture_free(fixture);
}

static void test_machines_read_platform_files(void **)
{
    struct machine machine;
    struct error error;
    assert_ok(find_machine("FatTree", &machine, &error), error);
    assert_int_equal(machine.fabric.nodes_per_switch, 4);
    assert_int_equal(machine.fabric.spine_count, 4);
    assert_int_equal(machine.ranks_per_node, 32);
    assert_int_equal(machine.eager_limit, 8192);
    assert_within(machine.constants[INTRA_BANDWIDTH], 5, 0);
    assert_ok(find_machine("dragonfly", &machine, &error), error);
    assert_int_equal(machine.fabric.nodes_per_switch, 2);
    assert_int_equal(machine.fabric.routers_per_group, 4);
    assert_int_equal(machine.fabric.global_link_count, 2);
    assert_ok(find_machine("torus", &machine, &error), error);
    assert_int_equal(machine.fabric.min_node_count, 81);
    assert_ok(find_machine("ipsc860-bare", &machine, &error), error);
    assert_within(machine.constants[OVERHEAD], 88.7, 1e-9);
    assert_within(machine.constants[INTER_LATENCY], 10.3, 1e-9);
    assert_within(get_us_per_byte(&machine, INTER_BANDWIDTH), 0.394, 1e-4);
    assert_within(get_us_per_byte(&machine, COPY_BANDWIDTH), 0.54, 1e-4);
}

static void test_bokhari_model_matches_formula(void **)
{
    struct fixture *fixture = fixture_create("ipsc860", ALLTOALL, 128, 1);
    assert_within(predict_us(fixture, "standard", 40), 35150.8, 0.05);
    assert_within(predict_us(fixture, "multiphase:phases=4x4x8", 40), 18954.9, 0.05);
    assert_within(predict_us(fixture, "multiphase:phases=8x16", 40), 16097.3, 0.05);
    assert_within(predict_us(fixture, "direct", 40), 34822.8, 0.05);
    fixture_free(fixture);
}

static void test_hull_contains_only_equipartitions(void **)
{
    for (int dimension_count = 2; dimension_count <= 12; dimension_count++) {
        struct fixture *fixture = fixture_create("ipsc860", ALLTOALL, 1 << dimension_count, 1);
        struct spec_list specs = {};
        struct error error;
        assert_ok(specs_add(&specs, "multiphase:phases=all", &fixture->problem, &error), error);
        struct cost *costs[77]; /* the number of partitions of 12 */
        for (size_t i = 0; i < specs.count; i++)
            costs[i] = fixture_create_cost(fixture, specs.items[i].name, 1);
        struct lower_envelope envelope =
            compute_lower_envelope(costs, specs.count, &fixture->machine, 1 << 20);
        for (size_t i = 0; i < envelope.count; i++) {
            struct problem problem = {.values = specs.items[envelope.items[i].cost_index].values};
            struct shape phases = get_shape_parameter(&problem, "phases");
            assert_true(phases.extents[phases.count - 1] <= 2 * phases.extents[0]);
            assert_true((phases.count == 1) == (i == envelope.count - 1));
        }
        for (size_t i = 0; i < specs.count; i++)
            cost_free(costs[i]);
        free(envelope.items);
        specs_free(&specs);
        fixture_free(fixture);
    }
}

static void test_two_ranks_match_hand_computed_times(void **)
{
    struct fixture *fixture = fixture_create("fattree", ALLTOALL, 2, 1);
    /* Eager: overhead and copy at both ends, two links, and the data with its envelope. */
    assert_within(predict_us(fixture, "pairwise", 1000), 2 * 0.4 + 0.2 + 1016 / 12500.0, 1e-6);
    /* Rendezvous: three times the overhead and latency, and no copy. */
    assert_within(predict_us(fixture, "pairwise", 1e4), 2 * 0.9 + 0.6 + 10016 / 12500.0, 1e-6);
    fixture_free(fixture);
}

static void test_large_blocks_reach_link_bandwidth_bound(void **)
{
    for (int rank_count = 64; rank_count <= 1 << 16; rank_count *= 32) {
        struct fixture *fixture = fixture_create("fattree", ALLTOALL, rank_count, 16);
        double bound_us = 16 * (rank_count - 16) * 1e6 / 12500;
        assert_within(predict_us(fixture, "linear", 1e6) / bound_us, 1.02, 0.021);
        fixture_free(fixture);
    }
}

/* On one node of 16 ranks, an MPI all-to-all copies 256 blocks. */
static void test_large_blocks_reach_memory_bandwidth_bound(void **)
{
    const char *const machine_names[] = {"cluster", "fattree"};
    for (size_t i = 0; i < ARRAY_SIZE(machine_names); i++) {
        struct fixture *fixture = fixture_create(machine_names[i], ALLTOALL, 16, 16);
        double unbounded_us = predict_us(fixture, "pairwise", 1e6);
        fixture->machine.constants[MEMORY_BANDWIDTH] = 1e6;
        assert_within(predict_us(fixture, "pairwise", 1e6) / unbounded_us, 1, 0.001);
        fixture->machine.constants[MEMORY_BANDWIDTH] = 20;
        double bound_us = 256 * 1e6 / 20e3;
        assert_true(bound_us > 3 * unbounded_us);
        assert_within(predict_us(fixture, "pairwise", 1e6) / bound_us, 1.025, 0.0251);
        assert_within(predict_us_with_budget(fixture, "pairwise", 1e6, 100) / bound_us, 1, 0.1);
        fixture_free(fixture);
    }
}

static void test_sample_approximates_all_ranks(void **)
{
    const char *specs[] = {"pairwise", "linear:batch=8", "bruck:radix=4", "hierarchical",
                           "hierarchical:leaders=2"};
    struct fixture *fixture = fixture_create("fattree", ALLTOALL, 96, 16);
    for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
        for (int bytes = 8; bytes < 10000; bytes *= 32) {
            double exact_us =
                predict_us_with_budget(fixture, specs[i], bytes, DEFAULT_MESSAGE_BUDGET);
            assert_within(predict_us_with_budget(fixture, specs[i], bytes, 2000) / exact_us, 1,
                          0.15);
            assert_within(predict_us_with_budget(fixture, specs[i], bytes, 100) / exact_us, 1,
                          0.35);
        }
    }
    fixture_free(fixture);
}

static void test_forwarding_on_graph_replays_all_ranks(void **)
{
    struct fixture *fixture = fixture_create("cluster", NEIGHBOR_ALLGATHER, 240, 12);
    fixture_load_graph(fixture, "random:0.1");
    assert_within(predict_us_with_budget(fixture, "cascade", 65536, 1000),
                  predict_us_with_budget(fixture, "cascade", 65536, DEFAULT_MESSAGE_BUDGET), 0);
    fixture_free(fixture);
}

static void test_shared_memory_is_faster_on_real_node(void **)
{
    for (int rank_count = 2; rank_count <= 32; rank_count *= 4) {
        struct fixture *fixture = fixture_create("cluster", ALLTOALL, rank_count, rank_count);
        for (int bytes = 8; bytes <= 1 << 20; bytes *= 8)
            assert_true(predict_us(fixture, "shm", bytes) < predict_us(fixture, "linear", bytes));
        fixture_free(fixture);
    }
}

static void test_separate_headers_cost_messages(void **)
{
    struct fixture *fixture = fixture_create("fattree", ALLTOALLV, 16, 16);
    /* Three of the four rounds send a header, after an allreduce of four steps. */
    double extra_us = predict_us(fixture, "tuna:radix=2:lengths=apart", 1) -
                      predict_us(fixture, "tuna:radix=2:lengths=inline", 1);
    assert_within(extra_us, 3 * 0.6 + 4 * 0.7, 0.4);
    fixture_free(fixture);
}

static struct trace_stats get_trace_stats(const struct fixture *fixture, const char *spec_text,
                                          size_t message_budget)
{
    struct cost *cost = fixture_create_cost(fixture, spec_text, message_budget);
    struct trace_stats stats = cost_get_trace_stats(cost);
    cost_free(cost);
    return stats;
}

static void test_staging_memory_counts_forwarded_blocks(void **)
{
    struct fixture *fixture = fixture_create("fattree", ALLTOALL, 16, 4);
    assert_within(get_trace_stats(fixture, "pairwise", SMALL_MESSAGE_BUDGET).max_staging_volume, 0,
                  0);
    /* Each of four rounds receives 8 blocks, and packs at most 8. */
    struct trace_stats stats = get_trace_stats(fixture, "bruck:radix=2", SMALL_MESSAGE_BUDGET);
    assert_true(8 <= stats.mean_staging_volume &&
                stats.mean_staging_volume <= stats.max_staging_volume &&
                stats.max_staging_volume <= 5 * 8);
    assert_true(isnan(get_trace_stats(fixture, "bruck:radix=2", 1).max_staging_volume));
    fixture_free(fixture);
}

static void test_forwarded_blocks_are_released_after_last_send(void **)
{
    struct fixture *fixture = fixture_create("fattree", ALLGATHER, 16, 4);
    /* A ring holds the block that it is sending and the one that it is receiving. */
    assert_within(get_trace_stats(fixture, "ring", SMALL_MESSAGE_BUDGET).mean_forwarded_volume, 2,
                  0);
    /* Doubling accumulates the blocks of the first three rounds. */
    assert_within(
        get_trace_stats(fixture, "bruck:radix=2", SMALL_MESSAGE_BUDGET).mean_forwarded_volume,
        1 + 2 + 4, 0);
    fixture_free(fixture);
}

/* Link 0 carries routes 0 and 1. Link 1 carries route 1, and route 2 with a multiplicity of 2. */
static void test_link_sharing_is_max_min_fair(void **)
{
    struct route routes[] = {{.first_hop = 0, .hop_count = 1, .length = 1},
                             {.first_hop = 1, .hop_count = 2, .length = 2},
                             {.first_hop = 3, .hop_count = 1, .length = 1}};
    struct hop hops[] = {{.link = 0, .load_factor = 1},
                         {.link = 0, .load_factor = 1},
                         {.link = 1, .load_factor = 1},
                         {.link = 1, .load_factor = 1}};
    struct routing_table table = {.routes = {.items = routes, .count = ARRAY_SIZE(routes)},
                                  .hops = {.items = hops, .count = ARRAY_SIZE(hops)},
                                  .link_count = 2};
    struct flow_network *network = flow_network_create(&table, false);
    for (int route = 0; route < 3; route++) {
        struct flow flow = {
            .message = route, .route = route, .transfer_us = 6, .multiplicity = route == 2 ? 2 : 1};
        flow_network_add_flow(network, flow, 0);
    }
    double completion_times[3] = {};
    struct message_index_list completed = {};
    for (double time = 0; (time = flow_network_get_next_step_time(network)) < INFINITY;) {
        flow_network_run_step(network, &completed);
        for (size_t i = 0; i < completed.count; i++)
            completion_times[completed.items[i]] = time;
    }
    assert_within(completion_times[0], 9, 1e-6);
    assert_within(completion_times[1], 18, 1e-6);
    assert_within(completion_times[2], 18, 1e-6);
    free(completed.items);
    flow_network_free(network);
}

static void test_fit_recovers_slow_network(void **)
{
    struct fixture *fixture = fixture_create("fattree", ALLTOALL, 12, 3);
    struct machine expected = fixture->machine;
    expected.constants[INTER_LATENCY] = 8;
    expected.constants[INTER_BANDWIDTH] = 0.12;
    expected.constants[OVERHEAD] = 2;
    struct cost *costs[] = {fixture_create_cost(fixture, "pairwise", SMALL_MESSAGE_BUDGET),
                            fixture_create_cost(fixture, "linear", SMALL_MESSAGE_BUDGET),
                            fixture_create_cost(fixture, "bruck", SMALL_MESSAGE_BUDGET)};
    struct observation_list observations = {};
    for (int bytes = 1; bytes <= 1 << 15; bytes *= 32)
        for (size_t i = 0; i < ARRAY_SIZE(costs); i++)
            APPEND(observations,
                   (struct observation){.cost = costs[i],
                                        .block_bytes = bytes,
                                        .us = cost_predict_us(costs[i], &expected, bytes)});
    struct constant_set free_constants = {};
    for (enum constant constant = 0; constant < CONSTANT_COUNT; constant++)
        free_constants.contains[constant] = constant != COPY_BANDWIDTH;
    struct fit_result fit = fit_constants(&fixture->machine, free_constants, &observations);
    const double *constants = fixture->machine.constants;
    assert_within(constants[INTER_LATENCY], 8, 0.4);
    assert_within(constants[INTER_BANDWIDTH], 0.12, 0.006);
    assert_within(constants[OVERHEAD], 2, 0.1);
    assert_within(constants[COPY_BANDWIDTH], 10, 0);
    assert_true(isinf(constants[MEMORY_BANDWIDTH]));
    assert_within(fit.influence[SHM_LATENCY], 0, 0);
    assert_within(fit.median_error, 0, 0.01);
    free(observations.items);
    for (size_t i = 0; i < ARRAY_SIZE(costs); i++)
        cost_free(costs[i]);
    fixture_free(fixture);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_counts_match_published_values),
        cmocka_unit_test(test_invalid_schedule_fails_check),
        cmocka_unit_test(test_unchecked_invalid_schedule_has_no_cost),
        cmocka_unit_test(test_machines_read_platform_files),
        cmocka_unit_test(test_bokhari_model_matches_formula),
        cmocka_unit_test(test_hull_contains_only_equipartitions),
        cmocka_unit_test(test_two_ranks_match_hand_computed_times),
        cmocka_unit_test(test_large_blocks_reach_link_bandwidth_bound),
        cmocka_unit_test(test_large_blocks_reach_memory_bandwidth_bound),
        cmocka_unit_test(test_sample_approximates_all_ranks),
        cmocka_unit_test(test_forwarding_on_graph_replays_all_ranks),
        cmocka_unit_test(test_shared_memory_is_faster_on_real_node),
        cmocka_unit_test(test_separate_headers_cost_messages),
        cmocka_unit_test(test_staging_memory_counts_forwarded_blocks),
        cmocka_unit_test(test_forwarded_blocks_are_released_after_last_send),
        cmocka_unit_test(test_link_sharing_is_max_min_fair),
        cmocka_unit_test(test_fit_recovers_slow_network),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
