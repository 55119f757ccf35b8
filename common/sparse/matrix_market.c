#include "common/sparse/matrix_market.h"

#include "common/sparse/decimal.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum field { REAL, INTEGER, COMPLEX, PATTERN };
enum symmetry { GENERAL, SYMMETRIC, SKEW, HERMITIAN };

struct reader {
    struct text_file *file;
    enum matrix_use use;
    bool is_array;
    enum field field;
    enum symmetry symmetry;
    int row_count, column_count;
    size_t declared_count;
    long size_line;
    struct entry_list entries;
    long triangle_lines[2]; /* line numbers of the first entries below and above the diagonal */
};

static bool is_separator(char c)
{
    return c == ' ' || c == '\t' || c == ',' || c == ';' || c == '"';
}

static bool is_line_end(const char *text)
{
    return !*text || *text == '%' || (*text == '#' && starts_comment(text));
}

static char *skip_separators(char *text)
{
    while (is_separator(*text))
        text++;
    return text;
}

static char *read_data_line(struct text_file *file)
{
    for (char *line; (line = text_file_read_line(file));) {
        line = skip_separators(line);
        if (!is_line_end(line))
            return line;
    }
    return nullptr;
}

/* Sets `choice` to the index of the next field among the comma-separated `choices`. */
static bool parse_keyword(char **rest, const char *choices, int *choice, struct error *error)
{
    const char *keyword = read_next_field(rest);
    struct string_list names = string_split(choices, ",");
    *choice = -1;
    for (size_t i = 0; keyword && i < names.count; i++)
        if (strcasecmp(keyword, names.items[i]) == 0)
            *choice = (int)i;
    string_list_free(&names);
    return *choice >= 0 || FAIL(error, "the header has '%.40s', expected one of: %s",
                                keyword ? keyword : "", choices);
}

/* Returns the text after "%%MatrixMarket" if `line` starts with it, otherwise null. */
static const char *skip_banner_prefix(const char *line)
{
    line += strspn(line, " \t\"");
    return *line == '%' ? skip_prefix(line + strspn(line, "% "), "MatrixMarket") : nullptr;
}

/* Titles may precede the banner, but rows of numbers may not. */
static bool has_banner(const char *text)
{
    for (; *text; text += strspn(text, "\r\n")) {
        if (skip_banner_prefix(text))
            return true;
        text += strspn(text, " \t");
        size_t length = strcspn(text, "\r\n");
        if (is_digit(*text) && strspn(text, "0123456789 \t") == length)
            return false;
        text += length;
    }
    return false;
}

bool is_matrix_market_file(const struct text_file *file)
{
    const char *extension = strrchr(file->path, '.');
    return (extension && strcasecmp(extension, ".mtx") == 0) || has_banner(file->cursor);
}

/* Returns the rest of the banner after "%%MatrixMarket", or null. */
static char *find_banner(struct text_file *file)
{
    if (!has_banner(file->cursor))
        return nullptr;
    for (char *line; (line = text_file_read_line(file));) {
        const char *rest = skip_banner_prefix(line);
        if (rest)
            return line + (rest - line);
    }
    return nullptr;
}

static bool read_banner(struct reader *reader, struct error *error)
{
    char *rest = find_banner(reader->file);
    int object = 0;
    int format = 0;
    int field = 0;
    int symmetry = 0;
    if (!rest)
        return FAIL(error, MISSING_BANNER_MESSAGE);
    if (!parse_keyword(&rest, "matrix", &object, error) ||
        !parse_keyword(&rest, "coordinate, array", &format, error) ||
        !parse_keyword(&rest, "real, integer, complex, pattern, double", &field, error) ||
        !parse_keyword(&rest, "general, symmetric, skew-symmetric, hermitian", &symmetry, error))
        return false;
    reader->is_array = format == 1;
    reader->field = field > PATTERN ? REAL : (enum field)field;
    reader->symmetry = (enum symmetry)symmetry;
    if (reader->field == COMPLEX && reader->use == AS_NUMBERS)
        return FAIL(error, "the values are complex, but a product requires real values");
    return !(reader->is_array && field == PATTERN) || FAIL(error, "an array cannot be a pattern");
}

static bool reject_field(const char *text, const char *name, const char *expected,
                         struct error *error)
{
    if (is_line_end(text))
        return FAIL(error, "the %s is missing; is the file truncated?", name);
    return FAIL(error, "the %s, '%.*s', is not %s", name, (int)MIN(strcspn(text, " \t"), 40), text,
                expected);
}

/* scan_count and scan_value advance `*text` to the next field. */
static inline bool scan_count(char **text, const char *name, size_t min, size_t max, size_t *count,
                              struct error *error)
{
    char *start = *text + (**text == '+');
    char *end = start;
    size_t number = 0;
    for (; is_digit(*end) && number <= SIZE_MAX / 16; end++)
        number = 10 * number + (size_t)(*end - '0');
    if (end > start && (number < min || number > max))
        return FAIL(error, "the %s, %.*s, is outside %zu to %zu", name,
                    (int)MIN(strspn(start, "0123456789"), 40), start, min, max);
    if (end == start || !(is_separator(*end) || is_line_end(end)))
        return reject_field(*text, name, "a non-negative integer", error);
    *count = number;
    *text = skip_separators(end);
    return true;
}

static bool scan_value(char **text, const char *name, double *value, struct error *error)
{
    char *end = scan_decimal(*text, value);
    if (!end || !(is_separator(*end) || is_line_end(end)) || !isfinite(*value))
        return reject_field(*text, name, "a finite number", error);
    *text = skip_separators(end);
    return true;
}

static bool expect_end(const char *text, struct error *error)
{
    return is_line_end(text) ||
           FAIL(error, "unexpected '%.40s' after the last field%s", text,
                text[-1] == ',' ? "; write decimals with a point, and no commas in numbers" : "");
}

static size_t count_array_entries(enum symmetry symmetry, size_t row_count, size_t column_count)
{
    if (symmetry == GENERAL)
        return row_count * column_count;
    return row_count * (row_count + 1) / 2 - (symmetry == SKEW ? row_count : 0);
}

static bool read_size(struct reader *reader, struct error *error)
{
    char *text = read_data_line(reader->file);
    size_t row_count = 0;
    size_t column_count = 0;
    if (!text)
        return FAIL(error, "the file ends before the matrix's size");
    if (!scan_count(&text, "number of rows", 0, INT_MAX - 1, &row_count, error) ||
        !scan_count(&text, "number of columns", 0, INT_MAX - 1, &column_count, error))
        return false;
    if (reader->is_array)
        reader->declared_count = count_array_entries(reader->symmetry, row_count, column_count);
    else if (!scan_count(&text, "number of entries", 0, SIZE_MAX / 16, &reader->declared_count,
                         error))
        return false;
    if (reader->symmetry != GENERAL && row_count != column_count)
        return FAIL(error, "a symmetric matrix must be square, not %zu by %zu", row_count,
                    column_count);
    size_t max_order = get_max_matrix_order(reader->declared_count);
    if (MAX(row_count, column_count) > max_order)
        return FAIL(error, "%zu by %zu is above the limit of %zu rows or columns for %zu entries",
                    row_count, column_count, max_order, reader->declared_count);
    reader->row_count = (int)row_count;
    reader->column_count = (int)column_count;
    reader->size_line = reader->file->line_number;
    return expect_end(text, error);
}

/* Arrays are in column-major order; symmetric ones store only the lower triangle. */
static void advance_array_position(const struct reader *reader, struct entry *entry)
{
    if (++entry->row < reader->row_count)
        return;
    entry->column++;
    entry->row = reader->symmetry == GENERAL ? 0 : entry->column + (reader->symmetry == SKEW);
}

static bool scan_coordinates(const struct reader *reader, char **text, struct entry *entry,
                             struct error *error)
{
    size_t row = 0;
    size_t column = 0;
    if (!scan_count(text, "row", 1, (size_t)reader->row_count, &row, error) ||
        !scan_count(text, "column", 1, (size_t)reader->column_count, &column, error))
        return false;
    entry->row = (int)row - 1;
    entry->column = (int)column - 1;
    return true;
}

static bool store_entry(struct reader *reader, struct entry entry, struct error *error)
{
    APPEND(reader->entries, entry);
    if (reader->symmetry == GENERAL)
        return true;
    if (entry.row == entry.column)
        return reader->symmetry != SKEW || entry.value == 0 ||
               FAIL(error, "a skew-symmetric matrix has only zeros on its diagonal");
    long *triangle_line = &reader->triangle_lines[entry.row < entry.column];
    if (!*triangle_line)
        *triangle_line = reader->file->line_number;
    APPEND(reader->entries,
           (struct entry){.row = entry.column,
                          .column = entry.row,
                          .value = reader->symmetry == SKEW ? -entry.value : entry.value});
    return true;
}

static bool read_entry(struct reader *reader, char *text, struct entry *entry, struct error *error)
{
    double imaginary = 0;
    if (reader->is_array)
        advance_array_position(reader, entry);
    else if (!scan_coordinates(reader, &text, entry, error))
        return false;
    if ((reader->field != PATTERN && !scan_value(&text, "value", &entry->value, error)) ||
        (reader->field == COMPLEX && !scan_value(&text, "imaginary part", &imaginary, error)) ||
        !expect_end(text, error))
        return false;
    bool is_omitted =
        reader->use == AS_GRAPH && reader->is_array && entry->value == 0 && imaginary == 0;
    return is_omitted || store_entry(reader, *entry, error);
}

/* Allocates by the entries read, since the declared count is untrusted. */
static bool read_entries(struct reader *reader, struct error *error)
{
    struct entry entry = {.row = reader->symmetry == SKEW ? 0 : -1, .value = 1};
    for (size_t count = 0; count < reader->declared_count; count++) {
        char *text = read_data_line(reader->file);
        if (!text)
            return FAIL(error, "the file ends after %zu of the %zu entries that line %ld declares",
                        count, reader->declared_count, reader->size_line);
        if (!read_entry(reader, text, &entry, error))
            return false;
    }
    return !read_data_line(reader->file) ||
           FAIL(error, "there are more than the %zu entries that line %ld declares",
                reader->declared_count, reader->size_line);
}

/* Rejects a symmetric file that lists both (i, j) and (j, i), whose value is ambiguous. */
static bool check_one_triangle(struct reader *reader, struct error *error)
{
    if (reader->use == AS_GRAPH || !reader->triangle_lines[0] || !reader->triangle_lines[1])
        return true;
    struct entry_list off_diagonal = {};
    for (size_t i = 0; i < reader->entries.count; i++)
        if (reader->entries.items[i].row != reader->entries.items[i].column)
            APPEND(off_diagonal, reader->entries.items[i++]);
    struct csr matrix = csr_from_entries(reader->row_count, reader->column_count, &off_diagonal);
    bool ok = true;
    for (const struct entry *e = off_diagonal.items;
         ok && e < off_diagonal.items + off_diagonal.count; e++)
        ok = !csr_has_entry(&matrix, e->column, e->row) ||
             FAIL(error,
                  "a symmetric file must list one triangle, but has both (%d, %d) and (%d, %d); "
                  "declare it 'general'",
                  e->row + 1, e->column + 1, e->column + 1, e->row + 1);
    csr_free(&matrix);
    free(off_diagonal.items);
    reader->file->line_number = MAX(reader->triangle_lines[0], reader->triangle_lines[1]);
    return ok;
}

bool matrix_market_read(struct text_file *file, enum matrix_use use, struct csr *matrix,
                        long *size_line, struct error *error)
{
    struct reader reader = {.file = file, .use = use};
    bool ok = (read_banner(&reader, error) && read_size(&reader, error) &&
               read_entries(&reader, error) && check_one_triangle(&reader, error)) ||
              FAIL_AT(error, file);
    text_file_close(file);
    if (ok)
        *matrix = csr_from_entries(reader.row_count, reader.column_count, &reader.entries);
    free(reader.entries.items);
    *size_line = reader.size_line;
    return ok;
}
