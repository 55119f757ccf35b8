#include "common/sparse/edge_list.h"

#include "common/base/table_heading.h"
#include "common/sparse/decimal.h"

#include <limits.h>
#include <math.h>
#include <string.h>

constexpr int MAX_FIELDS = 32;
constexpr int NO_COLUMN = -1;

struct edge_columns {
    int source, destination, weight;
    int count;
};

struct edge_reader {
    const char *formats;
    bool has_header, has_unnamed_first_column;
    struct edge_columns columns; /* of the last heading, until the first edge sets them */
    size_t edge_count;           /* read so far */
};

static bool parse_finite_number(char *text, double *value)
{
    char *end = scan_decimal(text, value);
    return end && !*end && isfinite(*value);
}

/* Spreadsheets and NumPy may write 3 as 3.0 or 3e+00. */
static bool parse_vertex(char *text, int64_t *vertex, struct error *error)
{
    double number = 0;
    if (!parse_finite_number(text, &number) || number < 0 || number >= 0x1p53 ||
        number != floor(number))
        return FAIL(error, "'%.40s' is not a vertex number, an integer from 0 to 2^53 - 1", text);
    *vertex = (int64_t)number;
    return true;
}

/* Removes NetworkX's attribute dictionary from `line`, and reads its 'weight' if it has one. */
static bool parse_attributes(char *line, double *weight, struct error *error)
{
    static const char key[] = "'weight':";
    char *attributes = strchr(line, '{');
    if (!attributes)
        return true;
    *attributes++ = '\0';
    char *value = strstr(attributes, key);
    if (!value)
        return true;
    value += strlen(key);
    value += strspn(value, " ");
    return (scan_decimal(value, weight) && isfinite(*weight)) ||
           FAIL(error, "the weight '%.*s' is not a finite number", (int)strcspn(value, ",}"),
                value);
}

/* Stores the first MAX_FIELDS fields, and returns the number of all. */
static int split_fields(char *line, char *fields[static MAX_FIELDS])
{
    int field_count = 0;
    for (char *field; field_count < INT_MAX && (field = read_next_field(&line)); field_count++)
        if (field_count < MAX_FIELDS)
            fields[field_count] = field;
    return field_count;
}

/* Returns the index of the first field that is one of the comma-separated `names`. */
static int find_column(char *const *fields, int field_count, const char *names)
{
    struct string_list list = string_split(names, ",");
    int column = NO_COLUMN;
    for (int i = 0; column == NO_COLUMN && i < MIN(field_count, MAX_FIELDS - 1); i++)
        for (size_t j = 0; j < list.count; j++)
            if (strcasecmp(fields[i], list.items[j]) == 0)
                column = i;
    string_list_free(&list);
    return column;
}

static bool has_named_columns(const struct edge_reader *reader)
{
    return reader->has_header && reader->columns.source != NO_COLUMN &&
           reader->columns.destination != NO_COLUMN;
}

/* Returns false if `line`, just read from `file`, is not a title or a header. pandas writes an
 * unnamed index column as an empty first cell, and unnamed data columns as 0 and 1. */
static bool read_heading(struct edge_reader *reader, char *line, const struct text_file *file)
{
    bool follows_tab = line > file->data && line[-1] == '\t'; /* `line` is trimmed */
    bool starts_empty = follows_tab || *line == ',' || *line == ';' || skip_prefix(line, "\"\"");
    bool has_default_labels = !reader->has_header && is_digit(*file->cursor) &&
                              (strcmp(line, ",0,1") == 0 || strcmp(line, ",0,1,2") == 0);
    if (!has_default_labels && !is_table_heading(line, 2))
        return false;
    char *fields[MAX_FIELDS];
    int count = split_fields(line, fields);
    reader->has_header = true;
    reader->has_unnamed_first_column = starts_empty;
    reader->columns = (struct edge_columns){
        .source = find_column(fields, count, "source,src,from,FromNodeId"),
        .destination = find_column(fields, count, "destination,dest,dst,target,to,ToNodeId"),
        .weight = find_column(fields, count, "weight,value"),
        .count = count};
    return true;
}

/* Decides the columns from the header and the first edge, which has `field_count` fields. */
static struct edge_columns select_columns(const struct edge_reader *reader, int field_count)
{
    struct edge_columns header = reader->columns;
    int first =
        reader->has_unnamed_first_column && header.count >= 2 && field_count == header.count + 1;
    if (has_named_columns(reader) && field_count == header.count + first)
        return (struct edge_columns){.source = first + header.source,
                                     .destination = first + header.destination,
                                     .weight = header.weight == NO_COLUMN ? NO_COLUMN
                                                                          : first + header.weight,
                                     .count = field_count};
    bool has_weight = field_count == first + 3 && !has_named_columns(reader);
    return (struct edge_columns){.source = first,
                                 .destination = first + 1,
                                 .weight = has_weight ? first + 2 : NO_COLUMN,
                                 .count = first + 2 + has_weight};
}

static bool parse_edge(struct edge_reader *reader, char *line, struct listed_edge *edge,
                       struct error *error)
{
    *edge = (struct listed_edge){.weight = 1};
    if (!parse_attributes(line, &edge->weight, error))
        return false;
    char *fields[MAX_FIELDS];
    int field_count = split_fields(line, fields);
    if (reader->edge_count == 0)
        reader->columns = select_columns(reader, field_count);
    const struct edge_columns *columns = &reader->columns;
    if (field_count != columns->count)
        return FAIL(error, "expected %d fields per edge, got %d", columns->count, field_count);
    if (!parse_vertex(fields[columns->source], &edge->source, error) ||
        !parse_vertex(fields[columns->destination], &edge->destination, error))
        return false;
    if (columns->weight == NO_COLUMN)
        return true;
    char *weight = fields[columns->weight];
    edge->has_ambiguous_weight =
        reader->edge_count == 0 && !reader->has_header && !strpbrk(weight, ".eE");
    return parse_finite_number(weight, &edge->weight) ||
           FAIL(error, "the weight '%.40s' is not a finite number", weight);
}

static bool read_edges(struct edge_reader *reader, struct text_file *file, edge_visitor *visit,
                       void *context, struct error *error)
{
    for (char *line; (line = text_file_read_entry(file));) {
        if (*line == '%' || (reader->edge_count == 0 && read_heading(reader, line, file)))
            continue;
        /* A '#' that is not a comment is a spreadsheet's error value. */
        bool is_known_format =
            reader->edge_count > 0 || has_named_columns(reader) || strchr(line, '#');
        struct listed_edge edge;
        if (!parse_edge(reader, line, &edge, error))
            return !is_known_format &&
                   FAIL_IN(error, "unknown file format, expected %s", reader->formats);
        if (!visit(context, &edge, error))
            return false;
        reader->edge_count++;
    }
    if (reader->edge_count > 0 || !reader->has_header)
        return true;
    if (has_named_columns(reader))
        return FAIL(error, "the file has a header but no edges");
    return FAIL(error, "unknown file format, expected %s: no line is an edge", reader->formats);
}

bool edge_list_read(struct text_file *file, const char *formats, edge_visitor *visit, void *context,
                    struct error *error)
{
    struct edge_reader reader = {.formats = formats};
    return read_edges(&reader, file, visit, context, error) || FAIL_AT(error, file);
}
