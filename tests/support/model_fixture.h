/* A problem on a machine, for the tests of tools/model. */
#ifndef XCHG_TESTS_SUPPORT_MODEL_FIXTURE_H
#define XCHG_TESTS_SUPPORT_MODEL_FIXTURE_H

#include "tests/support/unit.h"

#include "common/workload/graphs.h"
#include "tools/model/cost/cost.h"

#include <math.h>

#define assert_within(expression, expected, tolerance)                                             \
    do {                                                                                           \
        double actual = (expression);                                                              \
        if (!(fabs(actual - (expected)) <= (tolerance)))                                           \
            fail_msg("%s: expected %g, got %g", #expression, (double)(expected), actual);          \
    } while (0)

struct fixture {
    struct machine machine;
    struct node_map node_map;
    struct named_graph graph;
    struct problem problem;
};

static inline struct fixture *fixture_create(const char *machine_name, enum collective collective,
                                             int rank_count, int ranks_per_node)
{
    struct error error;
    struct fixture *fixture = allocate_array(1, sizeof *fixture);
    assert_ok(find_machine(machine_name, &fixture->machine, &error), error);
    fixture->node_map = node_map_from_blocks(rank_count, ranks_per_node);
    fixture->problem = (struct problem){.collective = collective,
                                        .rank_count = rank_count,
                                        .node_map = &fixture->node_map,
                                        .lacks_shared_memory = fixture->machine.is_simulated};
    return fixture;
}

static inline void fixture_load_graph(struct fixture *fixture, const char *text)
{
    struct graph_request request = {.rank_count = fixture->problem.rank_count, .seed = 1};
    struct error error;
    assert_ok(graph_load(text, &request, &fixture->graph, &error), error);
    fixture->problem.graph = &fixture->graph.graph;
}

static inline void fixture_free(struct fixture *fixture)
{
    named_graph_free(&fixture->graph);
    node_map_free(&fixture->node_map);
    free(fixture);
}

static inline struct spec fixture_parse_spec(const struct fixture *fixture, const char *text)
{
    struct spec spec;
    struct error error;
    assert_ok(spec_parse(&spec, text, &fixture->problem, &error), error);
    return spec;
}

static inline struct cost *fixture_create_cost(const struct fixture *fixture, const char *spec_text,
                                               size_t message_budget)
{
    struct spec spec = fixture_parse_spec(fixture, spec_text);
    struct error error;
    struct planner planner = planner_open(&spec, &fixture->problem);
    struct cost *cost =
        cost_create(&planner, &(struct block_sizes){}, &fixture->machine, message_budget, &error);
    assert_ok(cost, error);
    planner_close(&planner);
    return cost;
}

static inline double predict_us_with_budget(const struct fixture *fixture, const char *spec_text,
                                            double block_bytes, size_t message_budget)
{
    struct cost *cost = fixture_create_cost(fixture, spec_text, message_budget);
    double us = cost_predict_us(cost, &fixture->machine, block_bytes);
    cost_free(cost);
    return us;
}

static inline double predict_us(const struct fixture *fixture, const char *spec_text,
                                double block_bytes)
{
    return predict_us_with_budget(fixture, spec_text, block_bytes, SMALL_MESSAGE_BUDGET);
}

#endif
