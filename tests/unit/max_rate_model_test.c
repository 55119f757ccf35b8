/* The max-rate models give hand-computed times, and approximate the cost model. */
#include "tests/support/model_fixture.h"

#include "tools/model/max_rate_model.h"

static double predict_max_rate_us(const struct fixture *fixture, const char *spec_text,
                                  double density, enum max_rate_form form, double block_bytes)
{
    struct spec spec = fixture_parse_spec(fixture, spec_text);
    struct max_rate_model model = make_max_rate_model(&spec, &fixture->problem, density);
    return max_rate_model_predict_us(&model, form, &fixture->machine, block_bytes);
}

/* With these constants, 4 ranks that each send b blocks of 1000 bytes take 1 + 2b microseconds
 * between nodes, and 0.5 + 0.5b inside a node. */
static struct fixture *create_four_node_fixture()
{
    struct fixture *fixture = fixture_create("fattree", NEIGHBOR_ALLGATHER, 16, 4);
    fixture->machine = (struct machine){.constants = {[INTER_ALPHA] = 1,
                                                      [INTER_RANK_RATE] = 1,
                                                      [INTER_NODE_RATE] = 2,
                                                      [INTRA_ALPHA] = 0.5,
                                                      [INTRA_RANK_RATE] = 4,
                                                      [INTRA_NODE_RATE] = 8}};
    return fixture;
}

static void test_complete_graph_matches_hand_computed_times(void **)
{
    const struct {
        const char *spec;
        double corrected_us, printed_us;
    } cases[] = {
        {.spec = "naive", .corrected_us = 12 * 3 + 4 * 1, .printed_us = 12 * 5 + 4 * 1},
        {.spec = "halving:socket=2",
         .corrected_us = 3 + 5 + 2.5 + 2 * 4.5,
         .printed_us = 3 + 5 + 9 + 4.5 + 2 * 0.75},
        {.spec = "cascade:paths=2",
         .corrected_us = 2 * 3 + 5 + 2 * 4 * 1.5,
         .printed_us = 2 * (2 + 1) * 5 + 2 * 4 * 1.5},
    };
    struct fixture *fixture = create_four_node_fixture();
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        assert_within(predict_max_rate_us(fixture, cases[i].spec, 1, FORM_CORRECTED, 1000),
                      cases[i].corrected_us, 1e-9);
        assert_within(predict_max_rate_us(fixture, cases[i].spec, 1, FORM_AS_PRINTED, 1000),
                      cases[i].printed_us, 1e-9);
        assert_within(predict_max_rate_us(fixture, cases[i].spec, 0, FORM_CORRECTED, 1000), 0, 0);
    }
    fixture_free(fixture);
}

static void test_other_algorithms_have_no_model(void **)
{
    struct fixture *fixture = create_four_node_fixture();
    assert_true(isnan(predict_max_rate_us(fixture, "hierarchical", 1, FORM_CORRECTED, 8)));
    assert_true(isnan(predict_max_rate_us(fixture, "halving:forward=owed", 1, FORM_CORRECTED, 8)));
    assert_true(isnan(predict_max_rate_us(fixture, "cascade:pack=no", 1, FORM_CORRECTED, 8)));
    fixture->problem.collective = NEIGHBOR_ALLTOALL;
    assert_true(isnan(predict_max_rate_us(fixture, "naive", 1, FORM_CORRECTED, 8)));
    fixture_free(fixture);
}

static void test_corrected_models_approximate_cost_model(void **)
{
    const char *const specs[] = {"naive", "halving:socket=8", "cascade"};
    struct fixture *fixture = fixture_create("fattree", NEIGHBOR_ALLGATHER, 128, 16);
    fixture_load_graph(fixture, "random:0.2");
    derive_max_rate_constants(&fixture->machine);
    for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
        assert_within(log2(predict_max_rate_us(fixture, specs[i], 0.2, FORM_CORRECTED, 65536) /
                           predict_us(fixture, specs[i], 65536)),
                      0, 1);
    fixture_free(fixture);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_complete_graph_matches_hand_computed_times),
        cmocka_unit_test(test_other_algorithms_have_no_model),
        cmocka_unit_test(test_corrected_models_approximate_cost_model),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
