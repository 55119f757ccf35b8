#include "tests/support/unit.h"

#include "common/base/random.h"
#include "common/results/csv_reader.h"
#include "tests/support/timings.h"

#include <stdio.h>

#define HEADER "benchmark,algorithm,bytes,time_us\n"

static void test_spreadsheet_variants_parse_identically(void **)
{
    static const char *const files[] = {
        HEADER "alltoall,vendor,2048,1234.5\n",
        "```csv\n" HEADER "alltoall,vendor,2048,1234.5\n```\n",
        HEADER "alltoall,vendor,\"2,048\",\"1,234.50\"",
        HEADER "alltoall,vendor,2.048,\"1234,5\"\n",
        HEADER "alltoall , \"vendor\" , 2048.0 , 1.2345E+03,,\n,,,\n",
        "\xEF\xBB\xBFTime us;Bytes;ALGORITHM;Benchmark\r\n\r\n1.234,5;2.048;vendor;Alltoall\r\n",
        "sep=;\nThe \"big, run\n;;\nbenchmark;algorithm;bytes;time_us\ralltoall;vendor;2 "
        "048;1234,5\r",
        "note\tbenchmark\talgorithm\tbytes_per_peer\tmedian_us\n"
        "\"# Size\n# OSU\"\talltoall\tvendor\t2048\t1'234.5\n",
        "bytes,algorithm,avg_us,benchmark\n" HEADER "alltoall,vendor,2048,1234.5\n",
    };
    for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
        assert_ok(parse_text(files[i]), error);
        assert_int_equal(set.count, 1);
        assert_string_equal(set.items->benchmark, "alltoall");
        assert_string_equal(set.items->algorithm, "vendor");
        assert_int_equal(set.items->bytes, 2048);
        assert_true(set.items->time_us == 1234.5);
    }
}

static void test_later_row_determines_decimal_mark(void **)
{
    assert_ok(parse_text("benchmark;algorithm;bytes;time_us\na;b;1;1,250\na;b;2;0,5\n"), error);
    assert_true(set.items->time_us == 1.25);
    assert_ok(parse_text("benchmark;algorithm;bytes;time_us\na;b;1;1,250\na;b;2;0.5\n"), error);
    assert_true(set.items->time_us == 1250);
}

static void test_formula_escape_is_removed(void **)
{
    assert_ok(parse_text("host,mpi," HEADER "\"'=A1,\"\"x\"\"\",'tis,a,b,1,1\n"), error);
    assert_string_equal(set.items->host, "=A1,\"x\"");
    assert_string_equal(set.items->mpi, "'tis");
}

static void test_invalid_files_report_their_cause(void **)
{
    static const char *const cases[][2] = {
        {"", "empty"},
        {"a,b\n1,2\n", "unknown file format"},
        {HEADER, "no rows"},
        {"algorithm,bytes,time_us\nb,1,1\n", "no benchmark column"},
        {"benchmark,algorithm,bytes\na,b,1\n", "no time column"},
        {"bytes," HEADER, "two columns are named bytes"},
        {HEADER "a,b,1,1,5\n", ":2: 5 cells under a header of 4"},
        {HEADER "a,b,1,1\na,b,2", ":3: the last row is truncated"},
        {HEADER "a,b,1,\n", ":2: the row has no time"},
        {HEADER "a,b,1,-1\n", "negative"},
        {HEADER "a,b,1,inf\n", "not a number"},
        {HEADER "a,b,1,1.2.3\n", "not a number"},
        {HEADER "a,b,1.5,1\n", "not an integer"},
        {HEADER "a,b,1.05E+06,1\n", "rounded"},
        {HEADER "a,\"b,1,1\n", ":2: a closing quote is missing"},
        {HEADER "a,b,1,1.5\na,b,1,\"1,5\"\n",
         "a different decimal mark than the numbers on line 2"},
        {"benchmark;algorithm;bytes;time_us\na;b;1;1,250\n", "is ambiguous"},
        {"format," HEADER "3,a,b,1,1\n", "later release"},
        {"valid," HEADER "maybe,a,b,1,1\n", "not pass or fail"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        assert_fails_with(parse_text(cases[i][0]), error, cases[i][1]);
}

static void test_repetitions_merge_into_median_and_interval(void **)
{
    assert_ok(parse_text("valid,ranks," HEADER ",2,a,b,1,9\n,2,a,b,1,1\n,4,a,b,1,7\n,2,a,b,1,2\n"
                         ",2,a,b,2,5\nfail,2,a,b,2,5\n,2,a,b,4,5\n,2,a,b,4,0\n,2,a,b,4,5\n"),
              error);
    timings_merge(&set, MERGE_ACROSS_FILES);
    assert_int_equal(set.count, 4);
    const struct timing *row = set.items;
    assert_true(row->launch_count == 3 && row->time_us == 2 && row->low_us == 1 &&
                row->high_us == 9);
    assert_false(timing_is_usable(&row[1]) || timing_is_usable(&row[2]));
    assert_true(row[3].rank_count == 4 && isnan(row[3].low_us));
}

static void test_short_decimals_equal_strtod(void **)
{
    uint64_t state = 1;
    for (int i = 0; i < 10000; i++) {
        char text[32];
        snprintf(text, sizeof text, "%.*f", i % 10, random_unit(&state) * pow(10, i % 7));
        double value = 0;
        assert_ok(csv_parse_number(text, '.', &value, &error), error);
        assert_true(value == strtod(text, nullptr));
    }
}

static void test_rows_of_different_pools_never_merge(void **)
{
    static const char *const columns[][3] = {
        {"mpi", "MPICH", "Open MPI"},
        {"platform", "torus", "fattree"},
        {"seed", "0", "1"},
        {"seed", "", "0"},
        {"mode", "", "nonblocking"},
        {"mode", "nonblocking", "persistent"},
        {"memory", "host", "cuda"},
        {"start", "", "clock"},
        {"clock", "real", "simulated"},
        {"variant", "", "shared-buffers"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
        const char *const *column = columns[i];
        char *text = string_format("%s," HEADER "%s,a,b,1,1\n%s,a,b,1,50\n%s,a,b,1,3\n", column[0],
                                   column[1], column[2], column[1]);
        assert_ok(parse_text(text), error);
        free(text);
        timings_merge(&set, MERGE_ACROSS_FILES);
        assert_int_equal(set.count, 2);
        assert_true(set.items[0].time_us * set.items[1].time_us == 2 * 50);
    }
}

static void test_format_1_rows_are_migrated(void **)
{
    assert_ok(parse_text("format,variant,chosen," HEADER
                         "1,MPI_INT shared-buffers,,a,cascade:paths=2,1,1\n"
                         "1,,cascade,a,auto,1,1\n2,,,a,cascade:paths=2,1,1\n"),
              error);
    const struct timing *row = set.items;
    assert_string_equal(row->mode, "blocking");
    assert_string_equal(row->start, "barrier");
    assert_string_equal(row->memory, "shared");
    assert_string_equal(row->variant, "MPI_INT");
    assert_string_equal(row[0].algorithm, "cascade_v1:paths=2");
    assert_string_equal(row[1].chosen, "cascade_v1");
    assert_string_equal(row[2].algorithm, "cascade:paths=2");
}

static void test_event_columns_are_read_and_merged(void **)
{
    assert_ok(
        parse_text("benchmark,algorithm,bytes,time_us,p50_us,papi_domain,cycles,perf::X,note\n"
                   "a,b,1,1,7,user,10,0,2027-01-05\na,b,1,1,7,user,30,0,rerun\n"
                   "a,b,1,1,7,user+kernel,900,5,\n"),
        error);
    timings_merge(&set, MERGE_ACROSS_FILES);
    assert_int_equal(set.items->event_count, 2);
    assert_true(timing_get_event_count(set.items, "cycles") == 20);
    assert_true(timing_get_event_count(set.items, "PERF::x") == 0);
    assert_ok(parse_text("format,benchmark,algorithm,bytes,time_us,gflops,PAPI_TOT_INS,TASK-CLOCK\n"
                         "1,a,b,1,1,2,3,4\n"),
              error);
    assert_int_equal(set.items->event_count, 2);
    assert_string_equal(set.items->papi_domain, "user");
}

static void test_bus_bandwidth_follows_nccl_tests(void **)
{
    assert_ok(parse_text("ranks,density," HEADER "4,,alltoall,b,1000,2\n4,0.5,alltoallv,b,1000,2\n"
                         "4,,fft,b,1000,2\n"),
              error);
    assert_true(compute_bus_bandwidth(&set.items[0], 2) == 1.5);
    assert_true(compute_bus_bandwidth(&set.items[1], 2) == 0.75);
    assert_true(isnan(compute_bus_bandwidth(&set.items[2], 2)));
}

static void test_third_party_tables_parse(void **)
{
    static const struct {
        const char *machine;
        double first_us;
    } tables[] = {{.machine = "dane", .first_us = 177.1278},
                  {.machine = "fugaku", .first_us = 18.755},
                  {.machine = "quartz", .first_us = 22.40658}};
    const char *data = getenv("XCHG_DATA");
    if (!data || access(data, R_OK) != 0)
        skip();
    for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
        size_t first = set.count;
        char *path = string_format("%s/cluster_timings/%s_alltoall.csv", data, tables[i].machine);
        assert_ok(
            timings_read(&set, path, &(struct timing_defaults){.benchmark = "alltoall"}, &error),
            error);
        assert_true(set.count > first + 100 && set.items[first].time_us == tables[i].first_us);
        free(path);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_spreadsheet_variants_parse_identically),
        cmocka_unit_test(test_later_row_determines_decimal_mark),
        cmocka_unit_test(test_formula_escape_is_removed),
        cmocka_unit_test(test_invalid_files_report_their_cause),
        cmocka_unit_test(test_repetitions_merge_into_median_and_interval),
        cmocka_unit_test(test_short_decimals_equal_strtod),
        cmocka_unit_test(test_rows_of_different_pools_never_merge),
        cmocka_unit_test(test_format_1_rows_are_migrated),
        cmocka_unit_test(test_event_columns_are_read_and_merged),
        cmocka_unit_test(test_bus_bandwidth_follows_nccl_tests),
        cmocka_unit_test_setup(test_third_party_tables_parse, free_set),
    };
    return cmocka_run_group_tests(tests, nullptr, free_set);
}
