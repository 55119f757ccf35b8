/* The distributions and the file format of --counts. */
#include "tests/support/unit.h"

#include "common/base/memory.h"
#include "common/workload/counts.h"
#include "tests/support/fuzz.h"

#include <math.h>
#include <stdio.h>

constexpr int RANK_COUNT = 96;
constexpr int MAX_COUNT = 2000;

static struct counts parse_or_fail(const char *text, int rank_count, uint64_t seed)
{
    struct counts counts;
    struct error error;
    assert_ok(counts_parse(&counts, text, rank_count, seed, &error), error);
    return counts;
}

struct moments {
    double mean, deviation;
    int min, max, zero_count;
};

static struct moments compute_moments(const char *text, int max_count)
{
    struct counts counts = parse_or_fail(text, RANK_COUNT, 1);
    struct moments moments = {.min = max_count};
    double mean_square = 0;
    for (int cell = 0; cell < RANK_COUNT * RANK_COUNT; cell++) {
        int count = counts_get(&counts, cell / RANK_COUNT, cell % RANK_COUNT, max_count);
        moments.mean += (double)count / (RANK_COUNT * RANK_COUNT);
        mean_square += (double)count * count / (RANK_COUNT * RANK_COUNT);
        moments.min = MIN(moments.min, count);
        moments.max = MAX(moments.max, count);
        moments.zero_count += count == 0;
    }
    moments.deviation = sqrt(fmax(mean_square - moments.mean * moments.mean, 0));
    return moments;
}

static void test_distribution_moments(void **)
{
    assert_int_equal(compute_moments("equal", MAX_COUNT).min, MAX_COUNT);
    struct moments uniform = compute_moments("Uniform", 8);
    assert_true(uniform.min == 0 && uniform.max == 8 && fabs(uniform.mean - 4) < 0.1);
    struct moments normal = compute_moments("normal", MAX_COUNT);
    assert_true(fabs(normal.mean - 1000) < 10 && fabs(normal.deviation - 240) < 10);
    assert_int_equal(compute_moments("sparse", MAX_COUNT).zero_count,
                     RANK_COUNT * (RANK_COUNT - 10));
    assert_int_equal(compute_moments("fft", MAX_COUNT).zero_count,
                     RANK_COUNT * RANK_COUNT - 60 * 75);
    assert_int_equal(compute_moments("fft2", 64).min, 16);

    const char *const names[] = {"uniform", "normal", "powerlaw", "sparse", "fft", "fft2", "giant"};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        assert_int_equal(compute_moments(names[i], 1).max, 1);
        assert_true(compute_moments(names[i], INT32_MAX).min >= 0);
    }
}

static void test_powerlaw_row_is_a_permutation(void **)
{
    for (int rank_count = 1; rank_count <= 70; rank_count++) {
        struct counts counts = parse_or_fail("powerlaw", rank_count, 3);
        int64_t difference = 0;
        for (int j = 0; j < rank_count; j++)
            difference +=
                (int)(1e6 * pow(0.95, j)) - counts_get(&counts, rank_count / 2, j, 1000000);
        assert_int_equal(difference, 0);
    }
}

static void test_samples_depend_on_seed_and_origin(void **)
{
    const char *const names[] = {"uniform", "normal", "powerlaw", "sparse"};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        struct counts first = parse_or_fail(names[i], RANK_COUNT, 1);
        struct counts second = parse_or_fail(names[i], RANK_COUNT, 2);
        int seed_difference_count = 0;
        int origin_difference_count = 0;
        for (int destination = 0; destination < RANK_COUNT; destination++) {
            int count = counts_get(&first, 5, destination, MAX_COUNT);
            seed_difference_count += count != counts_get(&second, 5, destination, MAX_COUNT);
            origin_difference_count += count != counts_get(&first, 6, destination, MAX_COUNT);
        }
        assert_true(seed_difference_count >= 10 && origin_difference_count >= 10);
    }
}

/* The label of the result is not valid. */
static bool read_text(const char *text, bool is_per_rank, struct counts *counts,
                      struct error *error)
{
    char *option =
        string_format("file:%s", write_input_to_file((const uint8_t *)text, strlen(text)));
    bool ok = is_per_rank ? counts_parse_per_rank(counts, option, 3, 0, error)
                          : counts_parse(counts, option, 2, 0, error);
    free(option);
    return ok;
}

static void test_per_rank_distributions(void **)
{
    static const struct {
        const char *name;
        int expected_sum;
    } cases[] = {{.name = "equal", .expected_sum = RANK_COUNT * 640},
                 {.name = "giant", .expected_sum = 640 + (RANK_COUNT - 1) * 10},
                 {.name = "sparse", .expected_sum = 10 * 640},
                 {.name = "fft", .expected_sum = 75 * 640},
                 {.name = "fft2", .expected_sum = (RANK_COUNT - 1) * 640 + 160}};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct counts counts;
        struct error error;
        assert_ok(counts_parse_per_rank(&counts, cases[i].name, RANK_COUNT, 1, &error), error);
        int sum = 0;
        for (int rank = 0; rank < RANK_COUNT; rank++) {
            sum += counts_get(&counts, rank, 0, 640);
            assert_int_equal(counts_get(&counts, rank, 0, 640), counts_get(&counts, rank, 7, 640));
        }
        assert_int_equal(sum, cases[i].expected_sum);
    }
}

static void test_per_rank_file_is_a_row_or_a_column(void **)
{
    const char *const texts[] = {"8,0,1K\n", "bytes\n8\n0\n1024\n", ",0\n0,8\n1,0\n2,1024\n",
                                 "rank,bytes\n0,8\n1,0\n2,1024\n"};
    struct counts counts;
    struct error error;
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
        assert_ok(read_text(texts[i], true, &counts, &error), error);
        assert_memory_equal(counts.table, ((int[]){8, 0, 1024}), 3 * sizeof(int));
        assert_int_equal(counts_get(&counts, 2, 1, 0), 1024);
        counts_free(&counts);
    }
    assert_fails_with(read_text("8\n16\n", true, &counts, &error), error, ":2: expected 3 rows");
    counts_free(&counts);
}

static void test_table_format_variants(void **)
{
    const int expected[] = {0, 1024, 7, 30};
    const char *const texts[] = {
        "0,1024\n7,30\n",
        "0\t1024\r\n7\t30",
        "\357\273\2770;1024;\r7;30;\r;;\r",
        "# two ranks\n\n  0   1K # a comment\n\n7 30\n\n",
        "Bytes of run 3\nto0,to1\n\"0\",\"1024\"\n\"7\",\"30\"\n",
        "0.000e+00 1.024e+03\n7.0 30.00\n",
        ",0,1\n0,0,1024\n1,7,30\n", /* pandas, with its index */
        "0,1\n0,1024\n7,30\n",      /* pandas, index=False */
        "rank\t0\t1\n0\t0.0\t1024.0\n1\t7.0\t30.0\n",
        ",to0,to1\nfrom0,0,1024\nfrom1,7,30\n",
    };
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
        struct counts counts;
        struct error error;
        assert_ok(read_text(texts[i], false, &counts, &error), error);
        assert_memory_equal(counts.table, expected, sizeof expected);
        assert_int_equal(counts.max_count, 1024);
        assert_int_equal(counts_get(&counts, 1, 0, 0), 7);
        counts_free(&counts);
    }
}

static void test_table_errors_name_the_line(void **)
{
    const char *const cases[][2] = {
        {"1 2\n3\n", ":2: expected 2 counts per row for 2 ranks, got 1"},
        {"# c\n1 2 3\n", ":2: expected 2 counts per row for 2 ranks, got 3"},
        {"1 2\n", ":1: expected 2 rows of counts for 2 ranks, got 1"},
        {"", ":1: expected 2 rows of counts for 2 ranks, got 0"},
        {"1 2\n3 4\n\n5 6\n", ":4: expected 2 rows of counts for 2 ranks, got more"},
        {"-1 2\n3 4\n", ":1: the count -1 is negative"},
        {"1 2\nx 4\n", ":2: 'x' is not a count"},
        {"NaN 2\n3 4\n", ":1: 'NaN' is not a count"},
        {"1 2.5\n3 4\n", ":1: the count 2.5 is not an integer"},
        {"#N/A,2\n1,2\n3,4\n", ":1: '#N/A' is not a count"},
        {"1,2\n3,#DIV/0!\n", ":2: '#DIV/0!' is not a count"},
        {",0,1\n0,8,16\n5,32,8\n", ":3: expected 2 counts per row"},
        {",0,1,2\n0,1,2,3\n1,4,5,6\n2,7,8,9\n", ":1: expected 2 counts per row"},
        {"<html>\n</html>\n", "unknown file format"},
        {"1;2.000\n3;4\n", ":1: '2.000' is ambiguous"},
        {"1 2G\n3 4\n", ":1: the count 2G is above MPI's int limit"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct counts counts;
        struct error error;
        assert_fails_with(read_text(cases[i][0], false, &counts, &error), error, cases[i][1]);
        counts_free(&counts);
    }
}

static void test_table_round_trip(void **)
{
    const size_t table[] = {1, 2, 3, 0, 0, 0, 7, INT32_MAX, 9};
    struct error error;
    char file_option[] = "file:/tmp/xchg-counts-XXXXXX";
    close(mkstemp(file_option + strlen("file:")));
    assert_ok(counts_write(counts_get_path(file_option), 3, table, &error), error);
    struct counts counts = parse_or_fail(file_option, 3, 0);
    unlink(counts_get_path(file_option));
    for (size_t i = 0; i < ARRAY_SIZE(table); i++)
        assert_int_equal(counts.table[i], table[i]);
    counts_free(&counts);
    assert_fails_with(counts_write("/dev/full", 3, table, &error), error, "No space left");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_distribution_moments),
        cmocka_unit_test(test_powerlaw_row_is_a_permutation),
        cmocka_unit_test(test_samples_depend_on_seed_and_origin),
        cmocka_unit_test(test_per_rank_distributions),
        cmocka_unit_test(test_per_rank_file_is_a_row_or_a_column),
        cmocka_unit_test(test_table_format_variants),
        cmocka_unit_test(test_table_errors_name_the_line),
        cmocka_unit_test(test_table_round_trip),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
