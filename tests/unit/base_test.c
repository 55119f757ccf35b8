#include "tests/support/unit.h"

#include "common/base/statistics.h"
#include "common/base/text_file.h"

#include <locale.h>

static void test_size_ranges_follow_osu_syntax(void **)
{
    const struct {
        const char *text;
        size_t min, max;
    } cases[] = {{.text = "64", .min = 1, .max = 64},
                 {.text = ":4k", .min = 1, .max = 4096},
                 {.text = "8:", .min = 8, .max = 1 << 20},
                 {.text = "0:3", .min = 1, .max = 3},
                 {.text = "1KiB:2MB", .min = 1024, .max = 2 << 20},
                 {.text = "3G:3G", .min = 3UL << 30, .max = 3UL << 30}};
    struct error error;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct size_range range = {.min = 1, .max = 1 << 20};
        assert_ok(parse_size_range(cases[i].text, &range, &error), error);
        assert_int_equal(range.min, cases[i].min);
        assert_int_equal(range.max, cases[i].max);
    }
    const char *const invalid_cases[][2] = {
        {"8:4", "above"},     {"0", "above"},   {"1.5K", "not a size"},       {"-1", "not a size"},
        {"1:2:3", "MIN:MAX"}, {":", "MIN:MAX"}, {"99999999999G", "overflows"}};
    for (size_t i = 0; i < ARRAY_SIZE(invalid_cases); i++)
        assert_fails_with(parse_size_range(invalid_cases[i][0],
                                           &(struct size_range){.min = 1, .max = 1 << 20}, &error),
                          error, invalid_cases[i][1]);
}

static void test_median_intervals_match_sign_test_tables(void **)
{
    double values[100];
    for (int i = 0; i < 100; i++)
        values[i] = i + 1;
    const int cases[][3] = {{1, 1, 1}, {5, 1, 5}, {8, 1, 8}, {9, 2, 8}, {20, 6, 15}, {100, 40, 61}};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct interval interval = compute_median_interval(values, (size_t)cases[i][0]);
        assert_int_equal(interval.low, cases[i][1]);
        assert_int_equal(interval.high, cases[i][2]);
    }
    assert_true(compute_median(values, 4) == 2.5);
    assert_int_equal(compute_percentile(values, 100, 99), 99);
    assert_int_equal(compute_percentile(values, 3, 1), 1);
}

/* tests/cli/parsers.bats also runs this in a locale with a decimal comma. */
static void test_numbers_ignore_locale(void **)
{
    struct error error;
    double value = 0;
    const char decimal_point = *localeconv()->decimal_point;
    assert_ok(parse_double("1.5", &value, &error), error);
    assert_true(value == 1.5);
    assert_fails_with(parse_double("1,5", &value, &error), error, "not a number");
    assert_string_equal(format_size(1536).text, "1.5 KiB");
    char *text = string_format("%g", 0.25);
    assert_string_equal(text, "0.25");
    free(text);
    assert_int_equal(*localeconv()->decimal_point, decimal_point);
}

static void test_spreadsheet_errors_are_not_comments(void **)
{
    char data[] = "# heading\n1,#N/A # note\n#DIV/0!\n";
    struct text_file file = {.cursor = data};
    assert_string_equal(text_file_read_entry(&file), "1,#N/A");
    assert_string_equal(text_file_read_entry(&file), "#DIV/0!");
    assert_int_equal(file.line_number, 3);
}

int main()
{
    setlocale(LC_ALL, "");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_size_ranges_follow_osu_syntax),
        cmocka_unit_test(test_median_intervals_match_sign_test_tables),
        cmocka_unit_test(test_numbers_ignore_locale),
        cmocka_unit_test(test_spreadsheet_errors_are_not_comments),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
