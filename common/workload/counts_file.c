#include "common/workload/counts_file.h"

#include "common/base/output_file.h"
#include "common/base/table_heading.h"
#include "common/base/text.h"
#include "common/base/text_file.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

struct table_line {
    char *text;
    long number;
};

struct table_reader {
    struct text_file file;
    ARRAY(struct table_line) lines; /* below the titles and named headers */
    bool has_header;
    size_t row_count, column_count; /* expected */
};

/* Whether `text`, such as 1.000, is a different integer in locales that group digits with '.'. */
static bool may_have_thousands_separator(const char *text)
{
    size_t digit_count = strspn(text, "0123456789");
    const char *rest = text + digit_count;
    return digit_count >= 1 && digit_count <= 3 && *text != '0' && *rest == '.' &&
           strspn(rest + 1, "0123456789") == 3 && !rest[4];
}

/* Accepts a size such as 512 or 4K, or an integer in floating-point notation such as 5.12e+02. */
static bool parse_count(const char *text, int *count, struct error *error)
{
    size_t size = 0;
    double number = 0;
    if (parse_size(text, &size, error))
        number = (double)size;
    else if (!parse_double(text, &number, error))
        return FAIL(error, "'%.40s' is not a count of bytes", text);
    if (number < 0)
        return FAIL(error, "the count %s is negative", text);
    if (may_have_thousands_separator(text))
        return FAIL(error, "'%s' is ambiguous: write the count without a decimal point", text);
    if (number != floor(number))
        return FAIL(error, "the count %s is not an integer", text);
    if (number > INT_MAX)
        return FAIL(error, "the count %s is above MPI's int limit of %d", text, INT_MAX);
    *count = (int)number;
    return true;
}

static bool is_index_field(const char *field, size_t index)
{
    char *end = nullptr;
    return strtod(field, &end) == (double)index && !*end;
}

/* Whether `line` holds pandas' default column labels, 0 to column_count - 1, after an optional name
 * of the index column. */
static bool is_index_header(const char *line, size_t column_count)
{
    char *copy = string_format("%s", line);
    char *rest = copy;
    char *field = read_next_field(&rest);
    size_t column = 0;
    if (field && is_label_field(field))
        field = read_next_field(&rest);
    for (; field && is_index_field(field, column); column++)
        field = read_next_field(&rest);
    free(copy);
    return !field && column == column_count;
}

/* Stops two lines after the expected end, which suffices to distinguish a header from an extra row.
 */
static void read_lines(struct table_reader *reader)
{
    for (char *text; reader->lines.count < reader->row_count + 2 &&
                     (text = text_file_read_entry(&reader->file));) {
        if (reader->lines.count == 0 && is_table_heading(text, reader->column_count))
            reader->has_header = true;
        else
            APPEND(reader->lines,
                   (struct table_line){.text = text, .number = reader->file.line_number});
    }
}

static size_t count_fields(const char *line)
{
    char *copy = string_format("%s", line);
    size_t field_count = 0;
    for (char *rest = copy; read_next_field(&rest);)
        field_count++;
    free(copy);
    return field_count;
}

/* Below a header, a row may start with a label: a name, or the index of the row. */
static bool read_row(const struct table_reader *reader, char *line, size_t row,
                     struct counts *counts, struct error *error)
{
    size_t column_count = reader->column_count;
    bool may_have_label = reader->has_header && count_fields(line) == column_count + 1;
    char *field = read_next_field(&line);
    if (may_have_label && (is_label_field(field) || is_index_field(field, row)))
        field = read_next_field(&line);
    size_t column = 0;
    for (; field; field = read_next_field(&line), column++) {
        int count = 0;
        if (!parse_count(field, &count, error))
            return false;
        if (column < column_count)
            counts->table[row * column_count + column] = count;
        counts->max_count = MAX(counts->max_count, count);
    }
    return column == column_count ||
           FAIL(error, "expected %zu counts per row for %d ranks, got %zu", column_count,
                counts->rank_count, column);
}

static bool read_rows(struct table_reader *reader, struct counts *counts, struct error *error)
{
    const struct table_line *lines = reader->lines.items;
    size_t line_count = reader->lines.count;
    if (line_count == reader->row_count + 1 && is_index_header(lines->text, reader->column_count)) {
        reader->has_header = true;
        lines++;
        line_count--;
    }
    for (size_t row = 0; row < line_count; row++) {
        reader->file.line_number = lines[row].number;
        if (row == reader->row_count)
            return FAIL(error, "expected %zu rows of counts for %d ranks, got more", row,
                        counts->rank_count);
        if (!read_row(reader, lines[row].text, row, counts, error))
            return false;
    }
    if (line_count == 0 && reader->has_header)
        return FAIL(error, "unknown file format: expected a table of byte counts");
    return line_count == reader->row_count ||
           FAIL(error, "expected %zu rows of counts for %d ranks, got %zu", reader->row_count,
                counts->rank_count, line_count);
}

static bool read_table(struct table_reader *reader, struct counts *counts, struct error *error)
{
    size_t rank_count = (size_t)counts->rank_count;
    reader->row_count = rank_count;
    reader->column_count = counts->is_per_rank ? 1 : rank_count;
    read_lines(reader);
    if (counts->is_per_rank && reader->lines.count == 1) {
        reader->row_count = 1;
        reader->column_count = rank_count;
    }
    counts->table = allocate_array(counts_get_table_size(counts), sizeof *counts->table);
    return read_rows(reader, counts, error) || FAIL_AT(error, &reader->file);
}

bool counts_read(struct counts *counts, const char *path, struct error *error)
{
    if (!counts->is_per_rank && counts->rank_count > MAX_COUNTS_FILE_RANKS)
        return FAIL(error, "%s: a counts file is limited to %d ranks", path, MAX_COUNTS_FILE_RANKS);
    struct table_reader reader = {};
    bool ok = text_file_open(&reader.file, path, MAX_COUNTS_FILE_BYTES, error) &&
              read_table(&reader, counts, error);
    text_file_close(&reader.file);
    free(reader.lines.items);
    return ok;
}

bool counts_write(const char *path, int rank_count, const size_t *table, struct error *error)
{
    struct output_file file;
    if (!output_file_open(&file, path, error))
        return false;
    fprintf(file.stream, "# Bytes that each of %d ranks (row) sends to each (column)\n",
            rank_count);
    for (int origin = 0; origin < rank_count; origin++)
        for (int destination = 0; destination < rank_count; destination++)
            fprintf(file.stream, "%zu%c", *table++, destination + 1 < rank_count ? ',' : '\n');
    return output_file_commit(&file, error);
}
