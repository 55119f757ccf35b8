/* The readers of Matrix Market files, edge lists and decimal numbers. */
#include "tests/support/unit.h"

#include "common/base/random.h"
#include "common/sparse/decimal.h"
#include "common/sparse/matrix_file.h"
#include "common/sparse/matrix_loader.h"
#include "tests/support/fuzz.h"

#include <math.h>

#define BANNER "%%MatrixMarket matrix "
#define GENERAL BANNER "coordinate real general\n"

static bool read_text(const char *text, enum matrix_use use, struct csr *matrix,
                      struct error *error)
{
    return matrix_file_read(write_input_to_file((const uint8_t *)text, strlen(text)), use, matrix,
                            &(long){0}, error);
}

/* `expected` is the shape, then each entry as row,column=value. */
static void assert_matrix_text(const char *text, enum matrix_use use, const char *expected)
{
    struct csr matrix;
    struct error error;
    char listing[512] = "";
    assert_ok(read_text(text, use, &matrix, &error), error);
    string_append(listing, sizeof listing, "%dx%d", matrix.row_count, matrix.column_count);
    for (int i = 0; i < matrix.row_count; i++)
        for (size_t j = matrix.offsets[i]; j < matrix.offsets[i + 1]; j++)
            string_append(listing, sizeof listing, " %d,%d=%g", i + 1, matrix.indices[j] + 1,
                          matrix.values[j]);
    csr_free(&matrix);
    assert_string_equal(listing, expected);
}

static void test_storage_forms_are_expanded(void **)
{
    assert_matrix_text(GENERAL "2 3 4\n2 3 5\n2 1 0\n1 2 1\n1 2 2\n", AS_NUMBERS,
                       "2x3 1,2=3 2,1=0 2,3=5");
    assert_matrix_text(BANNER "coordinate pattern symmetric\n3 3 3\n2 1\n2 3\n3 3\n", AS_NUMBERS,
                       "3x3 1,2=1 2,1=1 2,3=1 3,2=1 3,3=1");
    assert_matrix_text(BANNER "coordinate integer skew-symmetric\n2 2 1\n2 1 7\n", AS_NUMBERS,
                       "2x2 1,2=-7 2,1=7");
    assert_matrix_text(BANNER "coordinate complex hermitian\n2 2 1\n2 1 3 4\n", AS_GRAPH,
                       "2x2 1,2=3 2,1=3");
    assert_matrix_text(BANNER "array real general\n2 2\n1\n0\n3\n4\n", AS_NUMBERS,
                       "2x2 1,1=1 1,2=3 2,1=0 2,2=4");
    assert_matrix_text(BANNER "array real general\n2 2\n1\n0\n3\n0\n", AS_GRAPH, "2x2 1,1=1 1,2=3");
    assert_matrix_text(BANNER "array real symmetric\n2 2\n1\n2\n3\n", AS_NUMBERS,
                       "2x2 1,1=1 1,2=2 2,1=2 2,2=3");
    assert_matrix_text(BANNER "array real skew-symmetric\n3 3\n1\n2\n3\n", AS_NUMBERS,
                       "3x3 1,2=-1 1,3=-2 2,1=1 2,3=-3 3,1=2 3,2=3");
    assert_matrix_text(GENERAL "0 0 0\n", AS_NUMBERS, "0x0");
}

static void test_format_variants(void **)
{
    static const char *const texts[] = {
        "\xEF\xBB\xBF%%matrixmarket MATRIX Coordinate REAL General\r\n2 2 2\r\n1 1 150\r\n2 1 -.5",
        "My matrix\n\n%MatrixMarket matrix coordinate double general\r2 2 2\r1 1 1.5D+2\r2 1 "
        "-5d-1\r",
        GENERAL "%\n\n  2\t2\t2\t\n\n+1\t1\t+150.\n% between\n002 1 -0.50 % after\n\n\n",
        GENERAL "2,2,2\n1,1,1.5e2\n,,\n2;1;-0.5;\n",
    };
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
        assert_matrix_text(texts[i], AS_NUMBERS, "2x2 1,1=150 2,1=-0.5");
}

static void test_edge_lists(void **)
{
    assert_matrix_text("# Nodes: 4 Edges: 4\n# FromNodeId\tToNodeId\n0\t7\n7\t30\n30\t7\n30\t512\n",
                       AS_GRAPH, "513x513 1,8=1 8,31=1 31,8=1 31,513=1");
    assert_matrix_text("weight,dst,src\n2.5,1,0\n", AS_NUMBERS, "2x2 1,2=2.5");
    assert_matrix_text("source,target,weight\n0,1,2.5\n1,0,-3\n", AS_NUMBERS, "2x2 1,2=2.5 2,1=-3");
    assert_matrix_text("0 1 {'color': 'red', 'weight': 2.5}\n1 0 {}\n", AS_NUMBERS,
                       "2x2 1,2=2.5 2,1=1");
    assert_matrix_text("% directed weighted\n0 1 4\n0 1 3\n", AS_NUMBERS, "2x2 1,2=7");
    assert_matrix_text("568770231 12\n12 214328887\n", AS_GRAPH, "3x3 1,2=1 3,1=1");
}

static void test_errors_name_line_and_cause(void **)
{
    static const char *const cases[][2] = {
        {"", ":1: the file has no Matrix Market header and no edges"},
        {"<graphml>\n</graphml>\n", "unknown file format, expected Matrix Market or an edge list"},
        {"title\n 5 1 1 3 0\n", ":2: unknown file format"},
        {"0 1\n#N/A 2\n", ":2: '#N/A' is not a vertex number"},
        {"0 1 {'weight': nan}\n", "the weight 'nan'"},
        {"0 1\n568770231 12\n", "vertex 568770231 is above the limit"},
        {"0 1\n5687702310 12\n", ":2: vertex 5687702310 is above the limit"},
        {GENERAL "2 2 1\n#N/A 1 1\n1 1 1\n", ":3: the row, '#N/A'"},
        {"2 2 1\n1 1 1\n", ":1: no header"},
        {BANNER "coordinate quaternion general\n", ":1: the header has 'quaternion'"},
        {BANNER "coordinate complex general\n1 1 1\n1 1 1 1\n", ":1: the values are complex"},
        {GENERAL, ":1: the file ends before"},
        {GENERAL "2 2\n", ":2: the number of entries is missing"},
        {GENERAL "-2 2 1\n", ":2: the number of rows, '-2'"},
        {GENERAL "99999999999999999999999 2 1\n", ":2: the number of rows, 9999"},
        {GENERAL "2000000000 2000000000 1\n1 1 1\n", ":2: 2000000000 by 2000000000 is above"},
        {GENERAL "2000000000 2000000000 99999999999999\n1 1 1\n", ":3: the file ends after 1 of"},
        {BANNER "array real general\n2000000 2000000\n1\n", ":3: the file ends after 1 of"},
        {GENERAL "2 2 1\n1 1 1\n2 2 1\n", ":4: there are more than the 1 entries"},
        {GENERAL "2 2 1\n0 1 1\n", ":3: the row, 0, is outside 1 to 2"},
        {GENERAL "2 2 1\n1 3 1\n", ":3: the column, 3, is outside 1 to 2"},
        {GENERAL "2 2 1\n1 1.5 1\n", ":3: the column, '1.5'"},
        {GENERAL "2 2 1\n1 1", ":3: the value is missing"},
        {GENERAL "2 2 1\n1 1 1e", ":3: the value, '1e'"},
        {GENERAL "2 2 1\n1 1 nan\n", ":3: the value, 'nan'"},
        {GENERAL "2 2 1\n1 1 1e999\n", ":3: the value, '1e999'"},
        {GENERAL "2 2 2\n1 1 1e308\n1 1 1e308\n", "the entries at (1, 1) overflow"},
        {GENERAL "2 2 1\n1 1 1,5\n", "write decimals with a point"},
        {BANNER "coordinate real symmetric\n2 3 0\n", ":2: a symmetric matrix must be square"},
        {BANNER "coordinate real symmetric\n2 2 2\n2 1 5\n1 2 5\n",
         ":4: a symmetric file must list one"},
        {BANNER "coordinate real skew-symmetric\n2 2 1\n1 1 5\n", ":3: a skew-symmetric matrix"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct csr matrix;
        struct error error;
        assert_fails_with(read_text(cases[i][0], AS_NUMBERS, &matrix, &error), error, cases[i][1]);
    }
}

static void assert_scan_matches_strtod(char *text)
{
    double expected = strtod(text, nullptr);
    double value = 0;
    assert_ptr_equal(scan_decimal(text, &value), text + strlen(text));
    if (value != expected)
        fail_msg("%s reads as %.17g", text, value);
}

/* Double rounding fails for numbers near the midpoint of two doubles. */
static void test_decimal_rounding_matches_strtod(void **)
{
    uint64_t seed = 1;
    for (int i = 0; i < 40000; i++) {
        char text[128];
        double value = ldexp(random_unit(&seed) - 0.5, (int)(random_next(&seed) % 240) - 120);
        long double midpoint = ((long double)value + nextafter(value, 0)) / 2;
        snprintf(text, sizeof text, i % 2 ? "%.*e" : "%.*f", i / 2 % 24, value);
        assert_scan_matches_strtod(text);
        snprintf(text, sizeof text, "%.18Le", midpoint);
        assert_scan_matches_strtod(text);
    }
}

static void test_reference_files(void **)
{
    const char *data = getenv("XCHG_DATA");
    char *path = string_format("%s/mm_forms/expected.tsv", data ? data : "");
    FILE *table = fopen(path, "r");
    free(path);
    if (!table) {
        skip();
        return;
    }
    int line_count = 0;
    for (char line[256]; fgets(line, sizeof line, table); line_count++) {
        if (line_count == 0)
            continue;
        struct string_list cells = string_split(line, "\t");
        struct named_matrix matrix;
        struct error error;
        path = string_format("%s/mm_forms/%s.mtx", data, cells.items[0]);
        assert_ok(matrix_load(path, AS_GRAPH, 1, &matrix, &error), error);
        double sum = 0;
        for (size_t j = 0; j < csr_get_entry_count(&matrix.csr); j++)
            sum += matrix.csr.values[j];
        const double actual[] = {matrix.csr.row_count, matrix.csr.column_count,
                                 (double)csr_get_entry_count(&matrix.csr), sum};
        for (size_t i = 0; i < ARRAY_SIZE(actual); i++)
            assert_true(fabs(actual[i] - strtod(cells.items[i + 1], nullptr)) < 1e-9);
        assert_string_equal(matrix.name.text, cells.items[0]);
        csr_free(&matrix.csr);
        string_list_free(&cells);
        free(path);
    }
    fclose(table);
    assert_true(line_count > 10);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_storage_forms_are_expanded),
        cmocka_unit_test(test_format_variants),
        cmocka_unit_test(test_edge_lists),
        cmocka_unit_test(test_errors_name_line_and_cause),
        cmocka_unit_test(test_decimal_rounding_matches_strtod),
        cmocka_unit_test(test_reference_files),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
