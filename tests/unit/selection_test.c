/* Rule lookup, and the candidates of `auto`. */
#include "algorithms/registry.h"
#include "common/selection/candidates.h"
#include "common/selection/rules.h"
#include "tests/support/unit.h"

#include <fenv.h>

struct lookup_result {
    enum rule_lookup status;
    struct spec spec;
    struct size_range range;
    struct error error;
};

/* Looks up a job of 8 ranks on 2 nodes in the rules with the given sections. */
static struct lookup_result look_up_rule(const char *sections, enum collective collective,
                                         size_t block_bytes, double density)
{
    struct lookup_result result = {};
    struct rules rules;
    char *text = string_format("xchg-rules 1\n%s\nend\n", sections);
    assert_ok(rules_parse(&rules, "site.rules", text, &result.error), result.error);
    struct node_map node_map = node_map_from_blocks(8, 4);
    struct problem problem = {.collective = collective, .rank_count = 8, .node_map = &node_map};
    result.status = find_rule(&rules, &problem, block_bytes, density, &result.spec, &result.range,
                              &result.error);
    node_map_free(&node_map);
    rules_free(&rules);
    free(text);
    return result;
}

static void test_lookup_returns_first_supported_spec_and_size_range(void **)
{
    const char *sections = "alltoall ranks=8 nodes=2\n0 shm > bruck:radix=3\n"
                           "9 vendor:algorithm=pairwise > linear:batch=*\n1K shm";
    const struct {
        const char *name;
        struct size_range range;
    } cases[] = {
        {.name = "bruck:radix=3", .range = {.min = 0, .max = 8}},
        {.name = "linear:batch=7:window=1", .range = {.min = 9, .max = 1023}},
        {.name = "vendor", .range = {.min = 1024, .max = SIZE_MAX}},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        for (int is_upper_end = 0; is_upper_end <= 1; is_upper_end++) {
            size_t block_bytes = is_upper_end ? cases[i].range.max : cases[i].range.min;
            struct lookup_result result = look_up_rule(sections, ALLTOALL, block_bytes, 1);
            assert_int_equal(result.status, RULE_FOUND);
            assert_string_equal(result.spec.name, cases[i].name);
            assert_memory_equal(&result.range, &cases[i].range, sizeof result.range);
        }
    }
    assert_int_equal(look_up_rule(sections, ALLGATHER, 8, 1).status, RULE_NONE);
}

static void test_nearest_section_prefers_same_clock_and_network(void **)
{
    const char *sections = "alltoall ranks=8 nodes=2 simulated\n0 bruck:radix=2\n"
                           "alltoall ranks=8 nodes=1\n0 bruck:radix=3\n"
                           "alltoall ranks=64 nodes=16\n0 bruck:radix=4\n"
                           "alltoall ranks=256 nodes=64\n0 bruck:radix=5";
    assert_string_equal(look_up_rule(sections, ALLTOALL, 8, 1).spec.name, "bruck:radix=4");
}

static void test_invalid_rule_is_reported_from_any_section(void **)
{
    const char *sections = "alltoall ranks=8 nodes=2\n0 pairwise\nalltoall ranks=4096\n0 brock\n"
                           "allgather ranks=8\n0 ring > auto\nalltoallv ranks=8\n0 pairwise";
    struct lookup_result result = look_up_rule(sections, ALLTOALL, 8, 1);
    assert_int_equal(result.status, RULE_INVALID);
    assert_non_null(strstr(result.error.text, "site.rules: line 5: unknown algorithm 'brock'"));
    result = look_up_rule(sections, ALLGATHER, 8, 1);
    assert_int_equal(result.status, RULE_INVALID);
    assert_non_null(strstr(result.error.text, "line 7: a rule cannot name auto"));
    assert_int_equal(look_up_rule(sections, ALLTOALLV, 8, 1).status, RULE_FOUND);
}

static void test_extreme_densities_raise_no_floating_point_exception(void **)
{
    const char *sections = "alltoallv ranks=8 nodes=2\n0 twophase\n"
                           "alltoallv ranks=8 nodes=2 density=0\n0 pairwise";
    feclearexcept(FE_ALL_EXCEPT);
    assert_string_equal(look_up_rule(sections, ALLTOALLV, 0, 0).spec.name, "pairwise");
    assert_string_equal(look_up_rule(sections, ALLTOALLV, 8, 1).spec.name, "twophase");
    double density = 0;
    struct error error;
    assert_false(parse_density("1e999", &density, &error));
    assert_false(parse_density("nan", &density, &error));
    assert_true(parse_density("1e-999", &density, &error));
    assert_int_equal(fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT), 0);
}

static void test_cascade_rules_of_version_1_are_migrated(void **)
{
    const char *sections = "neighbor_allgather ranks=8 nodes=2\n"
                           "0 cascade:paths=4:lanes=2:inner=* > naive\n"
                           "64 Cascade : Inner = 3\n"
                           "128 hierarchical:inner=3";
    struct lookup_result result = look_up_rule(sections, NEIGHBOR_ALLGATHER, 8, 0.3);
    assert_int_equal(result.status, RULE_FOUND);
    assert_non_null(skip_prefix(result.spec.name, "cascade:paths=4"));
    assert_null(strstr(result.spec.name, "lanes=2"));
    result = look_up_rule(sections, NEIGHBOR_ALLGATHER, 64, 0.3);
    assert_string_equal(result.spec.algorithm->name, "cascade");
    assert_null(strstr(result.spec.name, "inner=3"));
    result = look_up_rule(sections, NEIGHBOR_ALLGATHER, 128, 0.3);
    assert_non_null(skip_prefix(result.spec.name, "hierarchical:inner=3"));
}

static void test_malformed_rules_are_rejected_with_line_number(void **)
{
    const struct {
        const char *text, *message;
    } cases[] = {
        {.text = "", .message = "in:1: not a rules file"},
        {.text = "xchg-rules 2\nend", .message = "in:1: rules of version 2"},
        {.text = "xchg-rules 1\n0 shm\nend", .message = "in:2: a rule before the first section"},
        {.text = "xchg-rules 1\nalltoall ranks=2\nend", .message = "in:3: the previous section"},
        {.text = "xchg-rules 1\nalltoall ranks=2 nodes=3", .message = "in:2: a section needs"},
        {.text = "xchg-rules 1\nalltoall ranks=2\n8 shm", .message = "in:3: a section's sizes"},
        {.text = "xchg-rules 1\nalltoall ranks=2\n0 shm >", .message = "in:3: an algorithm's name"},
        {.text = "xchg-rules 1\nalltoall ranks=2\n0 shm", .message = "in:3: the file is truncated"},
        {.text = "\xEF\xBB\xBFxchg-rules 1\r\nend\r\nend", .message = "in:3: text after 'end'"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct rules rules;
        struct error error;
        assert_fails_with(rules_parse(&rules, "in", cases[i].text, &error), error,
                          cases[i].message);
        rules_free(&rules);
    }
}

static void check_candidates(struct problem problem, size_t block_bytes, double density)
{
    struct spec_list candidates = list_candidates(&problem, block_bytes, density);
    problem.rank = problem.rank_count - 1;
    struct spec_list last_rank_candidates = list_candidates(&problem, block_bytes, density);
    assert_in_range(candidates.count, 1, MAX_CANDIDATES);
    assert_int_equal(candidates.count, last_rank_candidates.count);
    struct spec baseline = get_baseline_spec(&problem);
    int baseline_count = 0;
    for (size_t i = 0; i < candidates.count; i++) {
        assert_string_equal(candidates.items[i].name, last_rank_candidates.items[i].name);
        baseline_count += strcmp(candidates.items[i].name, baseline.name) == 0;
    }
    assert_int_equal(baseline_count, 1);
    if (problem.node_map->node_count == 1 && !problem.lacks_shared_memory)
        assert_string_equal(candidates.items[0].algorithm->name, "shm");
    specs_free(&candidates);
    specs_free(&last_rank_candidates);
}

static void test_candidates_include_baseline_and_agree_across_ranks(void **)
{
    const struct {
        int rank_count, ranks_per_node;
    } layouts[] = {
        {.rank_count = 2, .ranks_per_node = 2},  {.rank_count = 2, .ranks_per_node = 1},
        {.rank_count = 7, .ranks_per_node = 3},  {.rank_count = 64, .ranks_per_node = 64},
        {.rank_count = 64, .ranks_per_node = 1}, {.rank_count = 600, .ranks_per_node = 60},
    };
    for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
        struct node_map node_map =
            node_map_from_blocks(layouts[i].rank_count, layouts[i].ranks_per_node);
        for (int variant = 0; variant < 2 * COLLECTIVE_COUNT; variant++) {
            struct problem problem = {.collective = variant / 2,
                                      .rank_count = layouts[i].rank_count,
                                      .node_map = &node_map,
                                      .lacks_shared_memory = variant % 2,
                                      .lacks_neighbor_collectives = variant % 2};
            check_candidates(problem, 0, 0);
            for (size_t block_bytes = 8; block_bytes <= 1 << 24; block_bytes *= 8)
                check_candidates(problem, block_bytes, 0.3);
        }
        node_map_free(&node_map);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_lookup_returns_first_supported_spec_and_size_range),
        cmocka_unit_test(test_nearest_section_prefers_same_clock_and_network),
        cmocka_unit_test(test_invalid_rule_is_reported_from_any_section),
        cmocka_unit_test(test_extreme_densities_raise_no_floating_point_exception),
        cmocka_unit_test(test_cascade_rules_of_version_1_are_migrated),
        cmocka_unit_test(test_malformed_rules_are_rejected_with_line_number),
        cmocka_unit_test(test_candidates_include_baseline_and_agree_across_ranks),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
