#include "tests/support/unit.h"

#include "tests/support/timings.h"

#define TITLE "# OSU MPI All-to-All Personalized Exchange Latency Test v7.5\n"
#define SIZES "# Size       Avg Latency(us)\n"
#define IMB_HEADER "#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]"
#define NCCL_HEADER "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n"

static void test_tables_of_one_log_stay_separate(void **)
{
    assert_ok(
        parse_text("== Nodes = 2\n== Processes = 64\n" TITLE SIZES "1  2.50\nsrun: 3 tasks\n"
                   "64 processes killed\n2  3.50\n"
                   "# OSU MPI Bandwidth Test v5.9\n# Size  Bandwidth (MB/s)\n4  900.00\n"
                   "Tasks:8# OSU MPI-CUDA Neighborhood Allgather Latency Test\n"
                   "# Datatype: MPI_INT.\n"
                   "# Size Avg Latency(us) Min Latency(us) Max Latency(us) Iterations Validation "
                   "P50 Tail Lat(us) Transmit Size\n"
                   "4 2.00 1.00 3.00 100 Fail 1.90 4\n"),
        error);
    assert_int_equal(set.count, 3);
    assert_int_equal(set.skipped_table_count, 1);
    const struct timing *row = &set.items[1];
    assert_string_equal(row->benchmark, "alltoall");
    assert_true(row->bytes == 2 && row->avg_us == 3.5 && isnan(row->time_us));
    assert_true(row->rank_count == 64 && row->node_count == 2 &&
                row->validation == VALIDATION_NOT_RUN);
    row++;
    assert_string_equal(row->benchmark, "neighbor_allgather");
    assert_string_equal(row->variant, "MPI_INT");
    assert_string_equal(row->memory, "cuda");
    assert_true(row->rank_count == 8 && row->max_us == 3 && row->validation == VALIDATION_FAILED);
}

static void test_interrupted_tables_keep_their_valid_rows(void **)
{
    assert_ok(parse_text("0: " TITLE "0: " SIZES "0: 1  2.50\n0: 2  12"), error);
    assert_true(set.count == 1 && set.items->avg_us == 2.5);
    assert_ok(
        parse_text(TITLE SIZES "1\u00A02.50\n# a note\n2  3.50\n#bytes MB/s\n1  80.0\n4  90.0\n"),
        error);
    assert_true(set.count == 2 && set.items[1].avg_us == 3.5);
    assert_ok(parse_text(TITLE SIZES "1  2.50\nDATA VALIDATION ERROR: wrong at message size 2\n"),
              error);
    assert_true(set.count == 2 && set.items[1].bytes == 2 && !timing_is_usable(&set.items[1]));
}

static void test_any_line_prefix_is_skipped(void **)
{
    /* The prefix of the header and first row, and that of the second row. */
    static const char *const prefixes[][2] = {
        {"Tue Mar  9 23:59:59 2027[1,0]<stdout>:", "Wed Mar 10 00:00:00 2027[1,0]<stdout>:"},
        {"[job-7@1,0]<stdout>: ", "[job-7@1,0]<stdout>: "},
        {"2027-03-01T10:00:00.5Z ", "2027-03-01T10:00:01Z "},
        {"[    9.950] ", "[10000.125] "},
        {"1804000000 ", "1804000001 "},
        {"1804000000.25 ", "1804000001.75 "},
        {"node7: ", "node12: "},
        {"  0: ", "  0: "},
        {"#12 3.456 ", "#12 10.01 "},
        {"> ", "> "},
        {"", "srun: job step 7 created"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
        for (int mark_offset = 0; mark_offset <= 2; mark_offset += 2) {
            const char *first = prefixes[i][0];
            char *text =
                string_format("%s%s%s%s%s4   3.10\n%s8   3.90\n", first, &TITLE[mark_offset], first,
                              &SIZES[mark_offset], first, prefixes[i][1]);
            assert_ok(parse_text(text), error);
            free(text);
            assert_int_equal(set.count, 2);
            assert_true(set.items[0].bytes == 4 && set.items[0].avg_us == 3.1);
            assert_true(set.items[1].bytes == 8 && set.items[1].avg_us == 3.9);
            assert_int_equal(set.unread_row_count, 0);
        }
    }
}

static void test_unread_rows_are_counted(void **)
{
    static const char *const lines[] = {"64 3.5x", "64 3.50 7.00",  "warning: x 64 3.50",
                                        "2",       "64 time-out.;", "# a comment\n1 9.00"};
    for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
        char *text = string_format(TITLE SIZES "1 2.50\n%s\n", lines[i]);
        assert_ok(parse_text(text), error);
        free(text);
        assert_int_equal(set.count, 1);
        assert_int_equal(set.unread_row_count, 1);
    }
}

static void test_invalid_logs_report_their_cause(void **)
{
    static const char *const cases[][2] = {
        {TITLE SIZES, "no rows"},
        {SIZES "1 2.00\n", "no title"},
        {TITLE SIZES "1 2.00\n2 -nan\n", ":4: the row for 2 bytes does not match"},
        {TITLE SIZES "1 2.00\n64 2.00 Fail\n", ":4: the row for 64 bytes does not match"},
        {NCCL_HEADER "64 4 float none -1 2.5 0 0 N/A 2.5 0 0 N/A\n", "--benchmark"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        assert_fails_with(parse_text(cases[i][0]), error, cases[i][1]);
}

static void assert_title(const char *preamble, const char *title, const char *benchmark,
                         const char *mode)
{
    bool is_nonblocking = strcmp(mode, "nonblocking") == 0;
    char *text = string_format(
        "%s\n# OSU MPI %s Latency Test v7.5\n%s", preamble, title,
        is_nonblocking
            ? "# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait\n\n"
              "# Size Overall(us) Compute(us) Pure Comm.(us) Overlap(%)\n4 9.0 8.0 2.5 60\n"
            : SIZES "4 2.5\n");
    assert_ok(parse_text(text), error);
    free(text);
    assert_string_equal(set.items->benchmark, benchmark);
    assert_string_equal(set.items->mode, mode);
    assert_true(set.items->avg_us == 2.5);
}

static void test_all_25_osu_titles_are_recognized(void **)
{
    /* The benchmark, its blocking title, and its non-blocking title. */
    static const char *const programs[][3] = {
        {"alltoall", "All-to-All Personalized Exchange", "All-to-All"},
        {"alltoallv", "All-to-Allv Personalized Exchange", "All-to-Allv Personalized Exchange"},
        {"alltoallw", "All-to-Allw Personalized Exchange", "All-to-Allw Personalized Exchange"},
        {"allgather", "Allgather", "Allgather"},
        {"allgatherv", "Allgatherv", "Allgatherv"},
        {"neighbor_allgather", "Neighborhood Allgather", "Neighborhood Allgather"},
        {"neighbor_allgatherv", "Neighborhood Allgatherv", "Neighborhood Allgatherv"},
        {"neighbor_alltoall", "Neighborhood Alltoall", "Neighborhood Alltoall"},
        {"neighbor_alltoallv", "Neighborhood All-to-Allv", "Neighborhood Alltoallv"},
        {"neighbor_alltoallw", "All-to-Allw Personalized Exchange", "Neighborhood Alltoallw"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(programs); i++) {
        const char *benchmark = programs[i][0];
        bool is_neighborhood = skip_prefix(benchmark, "neighbor") != nullptr;
        const char *preamble =
            is_neighborhood ? "Time took to create topology graph:13.44 us.\n" : "";
        char *nonblocking = string_format("Non-blocking %s", programs[i][2]);
        char *persistent = string_format("%s Persistent", programs[i][1]);
        assert_title(preamble, programs[i][1], benchmark, "blocking");
        assert_title(preamble, nonblocking, benchmark, "nonblocking");
        if (!is_neighborhood)
            assert_title(preamble, persistent, benchmark, "persistent");
        free(nonblocking);
        free(persistent);
    }
}

static void test_conditions_and_events_of_own_logs_are_read(void **)
{
    assert_ok(parse_text("# OSU-style MPI-CUDA MANAGED Allgather Latency Test v2.0 (xchg)\n"
                         "# Platform: torus\n# Start: clock\n"
                         "# PAPI events: mean per call and rank, counted in user+kernel mode\n"
                         "# Size Avg Latency(us) Validation perf::TASK-CLOCK cycles\n"
                         "4 2.50 Pass 700.00 9.00\n"),
              error);
    const struct timing *row = set.items;
    assert_string_equal(row->benchmark, "allgather");
    assert_string_equal(row->memory, "managed");
    assert_string_equal(row->platform, "torus");
    assert_string_equal(row->start, "clock");
    assert_string_equal(row->papi_domain, "user+kernel");
    assert_true(timing_get_event_count(row, "cycles") == 9);
}

static void test_imb_defects_and_barrier_tables(void **)
{
    assert_ok(parse_text("# Benchmarking Barrier\n# #processes = 8\n"
                         "#repetitions t_min[usec] t_max[usec] t_avg[usec]\n1000 1.0 2.0 1.5\n"
                         "# Benchmarking Alltoallv\n# #processes = 4\n" IMB_HEADER " defects\n"
                         "8 1000 1.0 2.0 1.5 0.00\n16 1000 1.0 2.0 1.5 3.00\n"),
              error);
    assert_int_equal(set.count, 2);
    assert_int_equal(set.skipped_table_count, 1);
    assert_true(set.items[0].rank_count == 4 && set.items[0].validation == VALIDATION_PASSED);
    assert_true(set.items[1].validation == VALIDATION_FAILED);
}

static void test_nccl_collectives_are_identified(void **)
{
    assert_ok(parse_text(NCCL_HEADER "64 4 float none -1 2.5 0 0 0 2.0 0 0 0\n" NCCL_HEADER
                                     "64 16 float sum -1 2.5 0 0 0 2.0 0 0 0\n"
                                     "# Out of bounds values : 0 OK\n"
                                     "# Collective test starting: alltoall_perf\n" NCCL_HEADER
                                     "64 4 double none -1 2.5 0 0 N/A 2.0 0 0 N/A\n"
                                     "128 8 double none -1 1.2e+07 0 0 7 2.0 0 0 N/A\n"),
              error);
    assert_int_equal(set.count, 3);
    const struct timing *row = set.items;
    assert_string_equal(row[0].benchmark, "allgather");
    assert_string_equal(row[1].benchmark, "alltoall");
    assert_true(row[0].bytes == 16 && row[0].rank_count == 4 && row[0].avg_us == 2.5);
    assert_true(row[1].bytes == 32 && row[1].rank_count == 2);
    assert_true(row[2].validation == VALIDATION_FAILED && row[2].avg_us == 1.2e7);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_tables_of_one_log_stay_separate),
        cmocka_unit_test(test_interrupted_tables_keep_their_valid_rows),
        cmocka_unit_test(test_any_line_prefix_is_skipped),
        cmocka_unit_test(test_unread_rows_are_counted),
        cmocka_unit_test(test_invalid_logs_report_their_cause),
        cmocka_unit_test(test_all_25_osu_titles_are_recognized),
        cmocka_unit_test(test_conditions_and_events_of_own_logs_are_read),
        cmocka_unit_test(test_imb_defects_and_barrier_tables),
        cmocka_unit_test(test_nccl_collectives_are_identified),
    };
    return cmocka_run_group_tests(tests, nullptr, free_set);
}
