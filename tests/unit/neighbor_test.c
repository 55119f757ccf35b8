/* The neighborhood algorithms pass the checker on irregular graphs, and the reference counts hold.
 */
#include "tests/support/schedules.h"

#include "algorithms/patterns/agent_matching.h"
#include "algorithms/patterns/stride_tree.h"
#include "common/base/random.h"
#include "common/schedule/buffer_blocks.h"
#include "common/workload/graphs.h"

struct fixture {
    struct graph graph;
    struct node_map node_map;
    enum collective collective;
};

static struct fixture load_fixture(const char *graph, int rank_count, int ranks_per_node)
{
    struct named_graph loaded;
    struct error error;
    assert_ok(graph_load(graph, &(struct graph_request){.rank_count = rank_count, .seed = 1},
                         &loaded, &error),
              error);
    return (struct fixture){.collective = NEIGHBOR_ALLGATHER,
                            .graph = loaded.graph,
                            .node_map = node_map_from_blocks(rank_count, ranks_per_node)};
}

static void fixture_free(struct fixture *fixture)
{
    graph_free(&fixture->graph);
    node_map_free(&fixture->node_map);
}

static struct problem make_problem(const struct fixture *fixture)
{
    return (struct problem){.collective = fixture->collective,
                            .rank_count = fixture->graph.rank_count,
                            .node_map = &fixture->node_map,
                            .graph = &fixture->graph,

                            .lacks_neighbor_collectives = true};
}

/* Totals over all ranks. */
struct traffic {
    size_t remote_message_count, remote_block_count, local_message_count, local_block_count;
    size_t network_round_count, round_count, max_message_count;
    size_t messages_by_round[64];
};

static void add_rank_traffic(struct traffic *traffic, const struct problem *problem,
                             const struct schedule *schedule, uint64_t *network_round_mask)
{
    const int *node_by_rank = problem->node_map->node_by_rank;
    for (size_t m = 0; m < schedule->sends.messages.count; m++) {
        const struct message *message = &schedule->sends.messages.items[m];
        bool is_remote = node_by_rank[message->peer] != node_by_rank[problem->rank];
        *(is_remote ? &traffic->remote_message_count : &traffic->local_message_count) += 1;
        *(is_remote ? &traffic->remote_block_count : &traffic->local_block_count) += message->count;
        *network_round_mask |= (uint64_t)is_remote << message->round;
        traffic->messages_by_round[message->round]++;
    }
    traffic->max_message_count = MAX(traffic->max_message_count, schedule->sends.messages.count);
    traffic->round_count = (size_t)schedule->round_count;
}

static struct traffic measure_traffic(const char *text, const struct fixture *fixture)
{
    struct problem problem = make_problem(fixture);
    struct spec spec;
    struct error error;
    assert_ok(spec_parse(&spec, text, &problem, &error), error);
    assert_ok(spec_check(&spec, &problem, &error), error);
    struct planner planner = planner_open(&spec, &problem);
    struct schedule schedule = {};
    struct traffic traffic = {};
    uint64_t network_round_mask = 0;
    for (int rank = 0; rank < problem.rank_count; rank++) {
        planner_build(&planner, rank, &schedule);
        add_rank_traffic(&traffic, &planner.problem, &schedule, &network_round_mask);
    }
    traffic.network_round_count = (size_t)__builtin_popcountll(network_round_mask);
    schedule_free(&schedule);
    planner_close(&planner);
    return traffic;
}

static void test_reference_graph_counts(void **)
{
    const struct {
        const char *spec;
        struct traffic expected;
    } cases[] = {
        {.spec = "naive",
         .expected = {.remote_message_count = 17190,
                      .remote_block_count = 17190,
                      .local_message_count = 2413,
                      .local_block_count = 2413,
                      .network_round_count = 1,
                      .round_count = 1}},
        {.spec = "halving:socket=16",
         .expected = {.remote_message_count = 833,
                      .remote_block_count = 1882,
                      .local_message_count = 4276,
                      .local_block_count = 20379,
                      .network_round_count = 4,
                      .round_count = 5}},
    };
    struct fixture fixture = load_fixture("random:0.3", 256, 32);
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct traffic traffic = measure_traffic(cases[i].spec, &fixture);
        assert_int_equal(traffic.remote_message_count, cases[i].expected.remote_message_count);
        assert_int_equal(traffic.remote_block_count, cases[i].expected.remote_block_count);
        assert_int_equal(traffic.local_message_count, cases[i].expected.local_message_count);
        assert_int_equal(traffic.local_block_count, cases[i].expected.local_block_count);
        assert_int_equal(traffic.network_round_count, cases[i].expected.network_round_count);
        assert_int_equal(traffic.round_count, cases[i].expected.round_count);
    }
    const size_t expected_by_round[] = {256, 256, 252, 232, 4113};
    struct traffic halving = measure_traffic("halving:socket=16", &fixture);
    assert_memory_equal(halving.messages_by_round, expected_by_round, sizeof expected_by_round);

    /* Each block enters each other node once, in log2(256) messages a rank. */
    struct traffic hierarchical = measure_traffic("hierarchical:inner=2:outer=2", &fixture);
    assert_int_equal(hierarchical.remote_block_count, 1792);
    assert_int_equal(hierarchical.max_message_count, 8);
    fixture_free(&fixture);
}

static void test_moore_grid_counts(void **)
{
    const struct {
        const char *graph;
        int rank_count, ranks_per_node;
        const char *spec;
        size_t message_count, block_count;
    } cases[] = {
        {.graph = "moore:2:2",
         .rank_count = 256,
         .ranks_per_node = 32,
         .spec = "naive",
         .message_count = 3840,
         .block_count = 3840},
        {.graph = "moore:2:2",
         .rank_count = 256,
         .ranks_per_node = 32,
         .spec = "halving:socket=16",
         .message_count = 512,
         .block_count = 896},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct fixture fixture =
            load_fixture(cases[i].graph, cases[i].rank_count, cases[i].ranks_per_node);
        struct traffic traffic = measure_traffic(cases[i].spec, &fixture);
        assert_int_equal(traffic.remote_message_count, cases[i].message_count);
        assert_int_equal(traffic.remote_block_count, cases[i].block_count);
        fixture_free(&fixture);
    }
    struct fixture fixture = load_fixture("moore:2:2", 256, 32);
    assert_int_equal(measure_traffic("halving:socket=16:forward=owed", &fixture).remote_block_count,
                     640);
    fixture_free(&fixture);
}

static void test_hierarchical_relays_only_if_fewer_messages(void **)
{
    struct fixture ring = load_fixture("moore:1:1", 64, 8);
    assert_int_equal(measure_traffic("hierarchical", &ring).round_count, 1);
    assert_int_equal(measure_traffic("hierarchical", &ring).max_message_count, 2);
    assert_in_range(measure_traffic("hierarchical:relays=always", &ring).round_count, 2, 4);
    assert_int_equal(measure_traffic("hierarchical:pack=no", &ring).round_count, 1);
    fixture_free(&ring);
    struct fixture grid = load_fixture("moore:2:2", 256, 32);
    assert_in_range(measure_traffic("hierarchical", &grid).max_message_count, 5,
                    7); /* for 24 neighbors */
    assert_int_equal(measure_traffic("hierarchical:pack=no", &grid).remote_message_count,
                     512); /* of 3840 */
    fixture_free(&grid);
}

static void test_full_stride_tree_depth(void **)
{
    for (int radix = 2; radix <= 5; radix++) {
        for (int size = 1, capacity = 1, digit_count = 0; size <= 130; size++) {
            if (size > capacity) {
                capacity *= radix;
                digit_count++;
            }
            struct stride_tree tree = stride_tree_create(size);
            for (int offset = 0; offset < size; offset++)
                tree.edges[offset].is_target = true;
            stride_tree_build(&tree, radix);
            assert_int_equal(tree.round_count, digit_count);
            free(tree.edges);
        }
    }
}

static int draw_below(uint64_t *seed, int limit)
{
    return (int)(random_next(seed) % (uint64_t)limit);
}

/* With self edges, repeated edges, hubs and isolated ranks, on shuffled and unequal nodes. */
static struct fixture create_irregular_fixture(uint64_t *seed, int rank_count, int edge_count)
{
    struct edge *edges = allocate_array((size_t)edge_count, sizeof *edges);
    int *labels = allocate_array((size_t)rank_count, sizeof *labels);
    int node_count = 1 + draw_below(seed, MIN(rank_count, 13));
    for (int i = 0; i < edge_count; i++)
        edges[i] = (struct edge){.source = draw_below(seed, 1 + draw_below(seed, rank_count)),
                                 .destination = draw_below(seed, rank_count)};
    for (int rank = 0; rank < rank_count; rank++)
        labels[rank] = node_count % 3 == 0 ? rank % node_count
                                           : draw_below(seed, 1 + draw_below(seed, node_count));
    struct fixture fixture = {.graph = graph_from_edges(rank_count, edges, (size_t)edge_count),
                              .node_map = node_map_from_labels(rank_count, labels)};
    free(edges);
    free(labels);
    return fixture;
}

static void test_all_algorithms_on_irregular_graphs(void **)
{
    const struct {
        enum collective collective;
        const char *text;
    } sweeps[] = {
        {.collective = NEIGHBOR_ALLGATHER, .text = "naive"},
        {.collective = NEIGHBOR_ALLGATHER, .text = "halving:socket=all:forward=all"},
        {.collective = NEIGHBOR_ALLGATHERV, .text = "cascade:paths=2,4,6,2000000000:pack=all"},
        {.collective = NEIGHBOR_ALLGATHER,
         .text = "hierarchical:inner=all:outer=all:pack=all:relays=all"},
        {.collective = NEIGHBOR_ALLTOALL, .text = "naive"},
        {.collective = NEIGHBOR_ALLTOALLV,
         .text = "hierarchical:inner=2,3,99:outer=2,99:via=all:relays=all"},
    };
    uint64_t seed = 5;
    for (int trial = 0; trial < 180; trial++) {
        int rank_count = 1 + trial % 45;
        int max_edge_count = trial % 2 ? 2 * rank_count * rank_count : 3 * rank_count;
        struct fixture fixture = create_irregular_fixture(
            &seed, rank_count, trial % 29 ? draw_below(&seed, max_edge_count) : 0);
        for (size_t i = 0; i < ARRAY_SIZE(sweeps); i++) {
            fixture.collective = sweeps[i].collective;
            struct problem problem = make_problem(&fixture);
            struct spec_list specs = {};
            struct error error;
            assert_ok(specs_add(&specs, sweeps[i].text, &problem, &error), error);
            for (size_t draw = 0; draw < MIN(specs.count, 3); draw++) {
                const struct spec *spec = &specs.items[draw_below(&seed, (int)specs.count)];
                assert_ok(spec_check(spec, &problem, &error), error);
            }
            specs_free(&specs);
        }
        fixture_free(&fixture);
    }
}

static void test_cascade_enters_each_node_once(void **)
{
    struct fixture fixture = load_fixture("random:0.3", 256, 32);
    const char *const specs[] = {"cascade:paths=8", "cascade:paths=4", "cascade:paths=2"};
    for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
        struct traffic traffic = measure_traffic(specs[i], &fixture);
        assert_int_equal(traffic.remote_block_count, 256 * 7);
        assert_int_equal(traffic.network_round_count, 1 << i);
        assert_int_equal(traffic.round_count, traffic.network_round_count + 1);
    }
    fixture_free(&fixture);
}

/* Nodes of 2 ranks. Ranks 0 and 1 send to rank 2, which forwards both blocks in one message to rank
 * 5, the destination of both, rather than to rank 4. */
static void test_cascade_selects_downstream_by_score(void **)
{
    const struct edge edges[] = {{.source = 0, .destination = 2},
                                 {.source = 1, .destination = 2},
                                 {.source = 0, .destination = 4},
                                 {.source = 0, .destination = 5},
                                 {.source = 1, .destination = 5}};
    struct fixture fixture = {.graph = graph_from_edges(8, edges, ARRAY_SIZE(edges)),
                              .node_map = node_map_from_blocks(8, 2),
                              .collective = NEIGHBOR_ALLGATHER};
    struct problem problem = make_problem(&fixture);
    problem.rank = 5;
    struct schedule schedule = build_test_schedule("cascade:paths=2", &problem);
    assert_int_equal(schedule.recvs.messages.count, 1);
    assert_int_equal(schedule.recvs.messages.items[0].peer, 2);
    assert_int_equal(schedule.recvs.messages.items[0].round, 1);
    assert_int_equal(schedule.recvs.messages.items[0].count, 2);
    assert_int_equal(schedule.sends.messages.count, 1);
    assert_int_equal(schedule.sends.messages.items[0].peer, 4);
    schedule_free(&schedule);
    fixture_free(&fixture);
}

static void test_alltoall_aggregation(void **)
{
    struct fixture fixture = load_fixture("random:0.3", 256, 32);
    fixture.collective = NEIGHBOR_ALLTOALLV;
    struct traffic leaders = measure_traffic("hierarchical:via=leaders", &fixture);
    assert_int_equal(leaders.remote_message_count, 8 * 7);
    assert_int_equal(leaders.remote_block_count, 17190);
    assert_int_equal(measure_traffic("hierarchical:inner=2:outer=2", &fixture).max_message_count,
                     8);
    fixture_free(&fixture);
}

/* In a periodic dimension of 2 ranks, send block 0 arrives as receive block 1. */
static void test_naive_matches_cartesian_edges(void **)
{
    const int peers[] = {1, 1, -1, -1};
    const struct neighbors neighbors = {.count = 4, .ranks = peers};
    struct problem problem = {
        .collective = NEIGHBOR_ALLTOALL,
        .rank_count = 2,
        .neighborhood = {.sources = neighbors, .destinations = neighbors, .is_cartesian = true}};
    struct schedule schedule = build_test_schedule("naive", &problem);
    struct block *recv_blocks = list_recv_blocks(&problem);
    assert_int_equal(schedule.recvs.messages.count, 2);
    assert_int_equal(schedule.recvs.blocks.items[0].part, make_edge_block(1, 0, 0, 2).part);
    assert_int_equal(schedule.recvs.blocks.items[0].part, recv_blocks[1].part);
    free(recv_blocks);
    schedule_free(&schedule);
}

static bool has_edge(const struct graph *graph, int source, int destination)
{
    struct neighbors out = get_adjacent_ranks(&graph->out, source);
    for (int i = 0; i < out.count; i++)
        if (out.ranks[i] == destination)
            return true;
    return false;
}

static int count_shared_destinations(const struct graph *graph, int rank, int agent,
                                     struct range far)
{
    int weight = 0;
    for (int other = far.first; other < far.end; other++)
        weight += has_edge(graph, rank, other) && has_edge(graph, agent, other);
    return weight;
}

/* Compares with a brute-force greedy matching, on both sparse and dense graphs. */
static void test_greedy_agent_matching(void **)
{
    constexpr int RANK_COUNT = 75;
    constexpr int HALF = 38;
    const struct range origins = {.first = 0, .end = HALF};
    const struct range targets = {.first = HALF, .end = RANK_COUNT};
    uint64_t seed = 9;
    for (int edge_count = 60; edge_count < 2000; edge_count *= 2) {
        struct fixture fixture = create_irregular_fixture(&seed, RANK_COUNT, edge_count);
        struct matcher *matcher = matcher_create(&fixture.graph);
        int agents[RANK_COUNT];
        int weights[HALF][RANK_COUNT];
        bool matched[RANK_COUNT] = {false};
        match_agents(matcher, origins, targets, agents);
        for (int pair = 0; pair < HALF * RANK_COUNT; pair++)
            weights[pair / RANK_COUNT][pair % RANK_COUNT] = count_shared_destinations(
                &fixture.graph, pair / RANK_COUNT, pair % RANK_COUNT, targets);
        for (int weight = RANK_COUNT; weight > 0; weight--) {
            for (int pair = 0; pair < HALF * RANK_COUNT; pair++) {
                int rank = pair / RANK_COUNT;
                int agent = pair % RANK_COUNT;
                if (agent < HALF || matched[rank] || matched[agent] ||
                    weights[rank][agent] < weight)
                    continue;
                assert_int_equal(agents[rank], agent);
                matched[rank] = matched[agent] = true;
            }
        }
        for (int rank = 0; rank < HALF; rank++)
            assert_true(matched[rank] == (agents[rank] != NO_AGENT));
        matcher_free(matcher);
        fixture_free(&fixture);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_reference_graph_counts),
        cmocka_unit_test(test_moore_grid_counts),
        cmocka_unit_test(test_hierarchical_relays_only_if_fewer_messages),
        cmocka_unit_test(test_full_stride_tree_depth),
        cmocka_unit_test(test_all_algorithms_on_irregular_graphs),
        cmocka_unit_test(test_cascade_enters_each_node_once),
        cmocka_unit_test(test_cascade_selects_downstream_by_score),
        cmocka_unit_test(test_alltoall_aggregation),
        cmocka_unit_test(test_naive_matches_cartesian_edges),
        cmocka_unit_test(test_greedy_agent_matching),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
