/* Training, cross-validation and the Open MPI export. */
#include "tests/support/unit.h"
#include "tools/tune/cross_validation.h"
#include "tools/tune/loss_estimate.h"
#include "tools/tune/openmpi_export.h"
#include "tools/tune/predict.h"
#include "tools/tune/train_rules.h"

#include "algorithms/registry.h"

#include <ctype.h>

#define HEADER "algorithm,ranks,nodes,bytes,time_us"

struct fixture {
    struct training_data data;
    struct config_set set;
    struct rules rules;
};

static struct fixture *train_on_csv(const char *csv, enum collective collective)
{
    FILE *file = tmpfile();
    assert_ok(file, (struct error){.text = "tmpfile failed"});
    fputs(csv, file);
    fflush(file);
    struct string_list paths = {};
    string_list_add(&paths, "/dev/fd/%d", fileno(file));
    struct training_options options = {.defaults = {.benchmark = get_collective_name(collective)}};
    struct fixture *fixture = allocate_array(1, sizeof *fixture);
    struct error error;
    assert_ok(training_data_read(&fixture->data, &paths, &options, &error), error);
    fixture->set = config_set_create(&fixture->data, collective);
    train_rules(&fixture->set, nullptr, &fixture->rules);
    string_list_free(&paths);
    fclose(file);
    return fixture;
}

static void free_fixture(struct fixture *fixture)
{
    rules_free(&fixture->rules);
    config_set_free(&fixture->set);
    training_data_free(&fixture->data);
    free(fixture);
}

/* A zero node_count or density in `features` means 1. */
static void assert_prediction(const struct fixture *fixture, struct job_features features,
                              size_t block_bytes, const char *expected)
{
    features.collective = fixture->set.collective;
    features.node_count = MAX(features.node_count, 1);
    features.density = features.density > 0 ? features.density : 1;
    const struct rule *rule =
        find_size_rule(find_nearest_section(&fixture->rules, &features), block_bytes);
    struct problem problem = create_problem(&features);
    struct string_list names = list_supported_algorithms(&fixture->rules, rule, &problem);
    assert_true(names.count > 0);
    assert_string_equal(names.items[0], expected);
    string_list_free(&names);
    destroy_problem(&problem);
}

#define JOB(...) ((struct job_features){__VA_ARGS__})

static void test_switch_penalty_ignores_small_gains(void **)
{
    double losses[] = {0, 0.5, 0.02, 0, 0, 0.5, 0.5, 0};
    struct loss_table table = {.losses = losses, .size_count = 4, .column_count = 2};
    const struct {
        bool is_allowed[2];
        size_t expected[4];
    } cases[] = {
        {.is_allowed = {true, true}, .expected = {0, 0, 0, 1}},
        {.is_allowed = {false, true}, .expected = {1, 1, 1, 1}},
        {.is_allowed = {false, false}, .expected = {NO_INDEX, NO_INDEX, NO_INDEX, NO_INDEX}},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        size_t *selected = select_with_switch_penalty(&table, cases[i].is_allowed);
        assert_memory_equal(selected, cases[i].expected, sizeof cases[i].expected);
        free(selected);
    }
}

static void test_loss_is_interpolated_in_log_size(void **)
{
    struct loss_point points[] = {{.block_bytes = 4, .loss = 0.2},
                                  {.block_bytes = 64, .loss = 0.6},
                                  {.block_bytes = 128, .loss = 0}};
    struct loss_curve curve = {.points = {.items = points, .count = ARRAY_SIZE(points)}};
    assert_float_equal(interpolate_loss(&curve, 1), 0.2, 1e-6);
    assert_float_equal(interpolate_loss(&curve, 16), 0.4, 1e-6);
    assert_float_equal(interpolate_loss(&curve, 64), 0.6, 1e-6);
    assert_float_equal(interpolate_loss(&curve, 4096), 0, 1e-6);
}

static void test_threshold_is_geometric_mean_of_adjacent_sizes(void **)
{
    struct fixture *fixture =
        train_on_csv(HEADER "\na,2,1,8,1\nb,2,1,8,2\na,2,1,16,2\nb,2,1,16,1\n", ALLTOALL);
    assert_prediction(fixture, JOB(.rank_count = 2), 11, "a");
    assert_prediction(fixture, JOB(.rank_count = 2), 12, "b");
    free_fixture(fixture);
}

static void test_loss_trend_is_extrapolated_to_larger_rank_count(void **)
{
    struct fixture *fixture = train_on_csv(HEADER "\na,4,1,8,10\nb,4,1,8,16\na,8,1,8,10\n"
                                                  "b,8,1,8,13\na,16,1,8,10\nb,16,1,8,10.5\n",
                                           ALLTOALL);
    assert_prediction(fixture, JOB(.rank_count = 16), 8, "a");
    assert_prediction(fixture, JOB(.rank_count = 32), 8, "b");
    free_fixture(fixture);
}

static void test_noise_between_equal_algorithms_gives_one_rule(void **)
{
    char csv[1024] = HEADER "\n";
    for (int i = 1; i <= 6; i++)
        string_append(csv, sizeof csv, "shm,2,1,%d,10.%d\nhierarchical:inner=2,2,1,%d,10.15\n",
                      1 << i, i % 2 * 3, 1 << i);
    struct fixture *fixture = train_on_csv(csv, ALLTOALL);
    assert_int_equal(fixture->rules.sections.items[0].rules.count, 1);
    assert_string_equal(fixture->rules.sections.items[0].rules.items[0].patterns.items[0], "shm");
    free_fixture(fixture);
}

static void test_held_out_rank_count_does_not_inform_its_prediction(void **)
{
    struct fixture *fixture =
        train_on_csv(HEADER "\na,2,1,8,1\nb,2,1,8,2\na,4,1,8,3\nb,4,1,8,1\n", ALLTOALL);
    struct validation validation = cross_validate(&fixture->set, "a");
    assert_float_equal(get_mean_regret(&validation.total.rules), sqrt(2 * 3), 1e-6);
    assert_float_equal(get_mean_regret(&validation.total.vendor), sqrt(3), 1e-6);
    assert_string_equal(validation.best_single_pattern, "b");
    assert_prediction(fixture, JOB(.rank_count = 2), 8, "a");
    assert_prediction(fixture, JOB(.rank_count = 4), 8, "b");
    free(validation.groups.items);
    free_fixture(fixture);
}

static void test_every_collective_separates_densities_and_ignores_failed_rows(void **)
{
    const char *csv = HEADER ",workload,density,valid\n"
                             "a,8,2,8,1,,1,pass\nb,8,2,8,2,,1,pass\nc,8,2,8,0.1,,1,fail\n"
                             "a,8,2,8,2,sparse,0.1,pass\nb,8,2,8,1,sparse,0.1,pass\n";
    for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
        struct fixture *fixture = train_on_csv(csv, collective);
        assert_prediction(fixture, JOB(.rank_count = 8, .node_count = 2), 8, "a");
        assert_prediction(fixture, JOB(.rank_count = 8, .node_count = 2, .density = 0.2), 8, "b");
        free_fixture(fixture);
    }
}

/* `a` is faster than `b` in each pool, but its pooled median, 100, exceeds that of `b`, 56. */
static void test_libraries_platforms_and_seeds_are_not_pooled(void **)
{
    const char *columns[] = {"mpi", "platform", "seed"};
    for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
        char *csv = string_format(HEADER ",%s\na,2,1,8,1,1\nb,2,1,8,2,1\n"
                                         "a,2,1,8,100,2\na,2,1,8,100,2\nb,2,1,8,110,2\n",
                                  columns[i]);
        struct fixture *fixture = train_on_csv(csv, ALLTOALL);
        assert_int_equal(fixture->set.sample_count, 2);
        assert_prediction(fixture, JOB(.rank_count = 2), 8, "a");
        free_fixture(fixture);
        free(csv);
    }
}

static void test_neighborhood_density_ignores_count_distribution(void **)
{
    struct fixture *fixture =
        train_on_csv(HEADER ",workload,density\na,8,2,8,1,random:0.5+sparse,0.06\n"
                            "b,8,2,8,2,random:0.5+sparse,0.06\n",
                     NEIGHBOR_ALLTOALLV);
    assert_float_equal(fixture->rules.sections.items[0].features.density, 0.5, 1e-6);
    free_fixture(fixture);
}

static void test_other_modes_are_used_only_without_blocking_rows(void **)
{
#define PERSISTENT_ROWS HEADER ",mode\na,2,1,8,9,persistent\nb,2,1,8,1,persistent\n"
    struct fixture *fixture =
        train_on_csv(PERSISTENT_ROWS "a,2,1,8,10,blocking\nb,2,1,8,11,blocking\n", ALLTOALL);
    assert_prediction(fixture, JOB(.rank_count = 2), 8, "a");
    free_fixture(fixture);
    fixture = train_on_csv(PERSISTENT_ROWS, ALLTOALL);
    assert_prediction(fixture, JOB(.rank_count = 2), 8, "b");
    free_fixture(fixture);
}

static void test_cascade_rows_of_version_1_are_excluded(void **)
{
    struct fixture *fixture =
        train_on_csv(HEADER ",format\ncascade:paths=2:lanes=1:inner=4,8,2,8,1,1\n"
                            "naive,8,2,8,2,1\nvendor,8,2,8,3,1\n",
                     NEIGHBOR_ALLGATHER);
    assert_prediction(fixture, JOB(.rank_count = 8, .node_count = 2), 8, "naive");
    free_fixture(fixture);
}

static void test_power_of_two_limit_is_inferred_for_foreign_algorithm(void **)
{
    struct fixture *fixture =
        train_on_csv(HEADER "\na,8,1,8,2\na,12,1,8,2\na,64,1,8,2\nb,8,1,8,3\nb,12,1,8,3\n"
                            "b,64,1,8,3\nBine #2,8,1,8,1\nBine #2,64,1,8,1\n",
                     ALLTOALL);
    assert_prediction(fixture, JOB(.rank_count = 64), 8, "Bine _2");
    assert_prediction(fixture, JOB(.rank_count = 63), 8, "a");
    free_fixture(fixture);
}

/* Checks the exported numbers, separated by single spaces, and that each warning contains the
 * corresponding field of `expected_warnings`, a list separated by '|'. */
static void assert_export(const char *sections, int major_version, const char *expected_numbers,
                          const char *expected_warnings)
{
    char *input = string_format("xchg-rules 1\n%s\nend", sections);
    struct rules rules;
    struct error error;
    assert_ok(rules_parse(&rules, "in", input, &error), error);
    char output[2048] = "";
    FILE *stream = fmemopen(output, sizeof output, "w");
    struct string_list warnings = {};
    assert_ok(export_openmpi_rules(&rules, major_version, stream, &warnings, &error), error);
    fclose(stream);

    char numbers[sizeof output] = "";
    for (char *rest = output, *line; (line = strsep(&rest, "\n"));)
        if (isdigit((unsigned char)*line))
            string_append(numbers, sizeof numbers, "%s", strsep(&line, "#"));
    assert_string_equal(string_trim(numbers), expected_numbers);
    struct string_list expected = string_split(expected_warnings, "|");
    assert_int_equal(warnings.count, *expected_warnings ? expected.count : 0);
    for (size_t i = 0; i < warnings.count; i++)
        if (!strstr(warnings.items[i], expected.items[i]))
            fail_msg("'%s' does not contain '%s'", warnings.items[i], expected.items[i]);
    string_list_free(&expected);
    string_list_free(&warnings);
    rules_free(&rules);
    free(input);
}

static void test_export_limits_two_proc_to_two_ranks(void **)
{
    assert_export("allgather ranks=2\n0 vendor:algorithm=two_proc > vendor:algorithm=ring", 5,
                  "1 0 2 2 1 0 6 2 0 3 1 0 4 2 0", "");
}

static void test_export_selects_sparbit_from_version_5(void **)
{
    const char *sections =
        "allgather ranks=4\n0 vendor:algorithm=sparbit > vendor:algorithm=bruck\n"
        "allgatherv ranks=4 density=0.5\n0 ring\n100 sparbit > bruck";
    assert_export(sections, 5, "2 0 1 4 1 0 7 2 0 1 1 4 2 0 3 2 0 50 6 2 0",
                  "allgather sparbit fails before Open MPI 5|allgatherv sparbit fails");
    assert_export(sections, 4, "2 0 1 4 1 0 2 2 0 1 1 4 2 0 3 2 0 50 2 2 0",
                  "in:3: the allgather choice vendor:algorithm=sparbit is not exported|"
                  "in:6: the allgatherv choice sparbit is not exported");
}

static void test_export_reports_every_dropped_choice(void **)
{
    assert_export("alltoall ranks=4\n0 shm > pairwise\n8 shm > linear\n"
                  "64 bruck > vendor:algorithm=linear_sync\n"
                  "alltoall ranks=4 nodes=2\n0 pairwise\n"
                  "alltoallv ranks=4\n0 linear\n4 pairwise\n"
                  "neighbor_alltoall ranks=4\n0 vendor\n8 naive",
                  5, "2 3 1 4 3 0 2 2 0 32 1 2 0 256 4 2 0 4 1 4 1 0 2 2 0",
                  "in:3: the alltoall choice shm is not exported|"
                  "in:5: the alltoall choice bruck is replaced|"
                  "in:7: the alltoall choice pairwise is not exported everywhere|"
                  "in:9: the alltoallv choice linear is not exported everywhere|"
                  "in:13: the neighbor_alltoall choice naive is not exported");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_switch_penalty_ignores_small_gains),
        cmocka_unit_test(test_loss_is_interpolated_in_log_size),
        cmocka_unit_test(test_threshold_is_geometric_mean_of_adjacent_sizes),
        cmocka_unit_test(test_loss_trend_is_extrapolated_to_larger_rank_count),
        cmocka_unit_test(test_noise_between_equal_algorithms_gives_one_rule),
        cmocka_unit_test(test_held_out_rank_count_does_not_inform_its_prediction),
        cmocka_unit_test(test_every_collective_separates_densities_and_ignores_failed_rows),
        cmocka_unit_test(test_libraries_platforms_and_seeds_are_not_pooled),
        cmocka_unit_test(test_neighborhood_density_ignores_count_distribution),
        cmocka_unit_test(test_other_modes_are_used_only_without_blocking_rows),
        cmocka_unit_test(test_cascade_rows_of_version_1_are_excluded),
        cmocka_unit_test(test_power_of_two_limit_is_inferred_for_foreign_algorithm),
        cmocka_unit_test(test_export_limits_two_proc_to_two_ranks),
        cmocka_unit_test(test_export_selects_sparbit_from_version_5),
        cmocka_unit_test(test_export_reports_every_dropped_choice),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
