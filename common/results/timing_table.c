/* Parses timings from a CSV. Columns are matched by name; unknown columns are ignored. */
#include "common/results/csv_reader.h"
#include "common/results/schema.h"
#include "common/results/timing_parser.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

constexpr int NO_CELL = -1;
constexpr int MAX_LINES_ABOVE_HEADER = 1000;

/* xchg_model's prediction, which stands in for a missing time. */
static const struct column model_column = {
    .name = "model_us", .type = COLUMN_REAL, .offset = offsetof(struct timing, time_us)};
static const struct column domain_column = {.name = PAPI_DOMAIN_COLUMN,
                                            .type = COLUMN_KEYWORD,
                                            .offset = offsetof(struct timing, papi_domain)};
static const struct column event_column = {.name = "event count", .type = COLUMN_REAL};

struct header {
    size_t cell_count;
    int cell_indices[TIMING_COLUMN_COUNT];
    int bytes_index, time_index, avg_index, model_index, domain_index;
    int event_count;
    int event_indices[MAX_CSV_CELLS];
    const char *event_names[MAX_CSV_CELLS];
};

/* A number such as 1,024, which is parsed after a later cell has shown the decimal mark. */
struct deferred_cell {
    const char *text;
    const struct column *column;
    size_t row_index;
    double *event_value; /* the destination if it is an event count, else null */
};

struct table_parser {
    struct timing_parser *parser;
    char separator;
    struct csv_record record;
    struct header header;
    char decimal_mark; /* 0 while unknown */
    long decimal_mark_line;
    ARRAY(struct deferred_cell) deferred_cells;
};

/* Ignores letter case, and accepts a blank or dash for an underscore. */
static bool matches_name(const char *cell, const char *name)
{
    for (; *name; cell++, name++)
        if (*name == '_' ? !*cell || !strchr("_ -", *cell) : tolower((unsigned char)*cell) != *name)
            return false;
    return !*cell;
}

static int find_cell(const struct csv_record *record, int first_index, const char *name)
{
    for (int i = first_index; name && (size_t)i < record->trimmed_count; i++)
        if (matches_name(record->cells[i], name))
            return i;
    return NO_CELL;
}

static bool is_header(const struct csv_record *record)
{
    return find_cell(record, 0, "algorithm") != NO_CELL &&
           (find_cell(record, 0, "bytes") != NO_CELL ||
            find_cell(record, 0, "bytes_per_peer") != NO_CELL);
}

bool is_table_header(char *line)
{
    struct text_file file = {.cursor = line};
    struct csv_record record;
    struct error ignored;
    return csv_read_record(&file, csv_detect_separator(&file), &record, &ignored) &&
           is_header(&record);
}

static int get_cell_index(const struct header *header, const char *column_name)
{
    for (int i = 0; i < TIMING_COLUMN_COUNT; i++)
        if (strcmp(timing_columns[i].name, column_name) == 0)
            return header->cell_indices[i];
    return NO_CELL;
}

/* Format 1 has no papi_domain column to mark where the events begin, so names decide too. */
static bool is_event_column(const struct header *header, const char *name, int index)
{
    for (int i = 0; i < TIMING_COLUMN_COUNT; i++)
        if (header->cell_indices[i] == index)
            return false;
    if (index == header->domain_index || !*name)
        return false;
    bool is_upper_case = !strpbrk(name, "abcdefghijklmnopqrstuvwxyz") && strpbrk(name, "_-:");
    return skip_prefix(name, "PAPI_") || strstr(name, "::") ||
           (header->domain_index != NO_CELL
                ? index > header->domain_index
                : is_upper_case && get_cell_index(header, "format") >= 0);
}

static bool parse_header(struct table_parser *table, struct error *error)
{
    const struct csv_record *record = &table->record;
    struct header *header = &table->header;
    header->cell_count = record->trimmed_count;
    for (int i = 0; i < TIMING_COLUMN_COUNT; i++) {
        const struct column *column = &timing_columns[i];
        int index = find_cell(record, 0, column->name);
        if (index != NO_CELL && find_cell(record, index + 1, column->name) != NO_CELL)
            return FAIL(error, "two columns are named %s", column->name);
        header->cell_indices[i] = index != NO_CELL ? index : find_cell(record, 0, column->alias);
    }
    header->bytes_index = get_cell_index(header, "bytes");
    header->time_index = get_cell_index(header, "time_us");
    header->avg_index = get_cell_index(header, "avg_us");
    header->model_index = find_cell(record, 0, model_column.name);
    header->domain_index = find_cell(record, 0, domain_column.name);
    header->event_count = 0;
    for (int i = 0; (size_t)i < header->cell_count; i++) {
        if (is_event_column(header, record->cells[i], i)) {
            header->event_indices[header->event_count] = i;
            header->event_names[header->event_count++] =
                timings_intern_string(table->parser->set, record->cells[i]);
        }
    }
    if (header->time_index == NO_CELL && header->avg_index == NO_CELL &&
        header->model_index == NO_CELL)
        return FAIL(error, "no time column: expected time_us, median_us, avg_us or model_us");
    return get_cell_index(header, "benchmark") != NO_CELL ||
           *table->parser->default_row.benchmark ||
           FAIL(error, "no benchmark column; name the benchmark with --benchmark");
}

/* Skips title lines, which need not be valid CSV. */
static bool find_header(struct table_parser *table, struct error *error)
{
    struct text_file *file = &table->parser->file;
    while (*file->cursor && file->line_number < MAX_LINES_ABOVE_HEADER) {
        table->separator = csv_detect_separator(file);
        struct text_file line = {.cursor = text_file_read_line(file)};
        if (csv_read_record(&line, table->separator, &table->record, error) &&
            is_header(&table->record))
            return parse_header(table, error) || FAIL_AT(error, file);
    }
    return FAIL(error, "%s: %s", file->path,
                file->line_number == 0
                    ? "the file is empty"
                    : "unknown file format: expected a table of OSU, IMB-MPI1 or nccl-tests, or a "
                      "CSV with the columns algorithm and bytes");
}

/* Returns null for an absent or empty cell, or a missing value of R, pandas or a spreadsheet. */
static char *get_number_cell(const struct csv_record *record, int index)
{
    if (index == NO_CELL || (size_t)index >= record->trimmed_count)
        return nullptr;
    char *cell = record->cells[index];
    bool is_missing =
        !*cell ||
        (!isdigit((unsigned char)*cell) &&
         (matches_name(cell, "na") || matches_name(cell, "n/a") || matches_name(cell, "nan")));
    return is_missing ? nullptr : cell;
}

static bool parse_number(const char *text, const struct column *column, char decimal_mark,
                         void *field, struct error *error)
{
    double value = 0;
    if (!csv_parse_number(text, decimal_mark, &value, error))
        return false;
    if (value < 0)
        return FAIL(error, "%s is negative", text);
    if (column->type == COLUMN_REAL) {
        *(double *)field = value;
        return value <= 0x1p63 || FAIL(error, "%s is too large", text);
    }
    if (value > (column->type == COLUMN_BYTES ? 0x1p53 : INT_MAX))
        return FAIL(error, "%s is too large", text);
    if (column->type == COLUMN_BYTES && strpbrk(text, "eE"))
        return FAIL(error, "%s may have been rounded; write all its digits", text);
    if (value != floor(value))
        return FAIL(error, "%s is not an integer", text);
    if (column->type == COLUMN_VERSION && value > TIMING_FORMAT_VERSION)
        return FAIL(error, "%s is from a later release; this release reads formats up to %d", text,
                    TIMING_FORMAT_VERSION);
    if (column->type == COLUMN_BYTES)
        *(size_t *)field = (size_t)value;
    else if (column->type != COLUMN_COUNT || value > 0)
        *(int *)field = (int)value;
    return true;
}

static bool store_number(const struct table_parser *table, const struct deferred_cell *cell,
                         struct error *error)
{
    char *row = (char *)&table->parser->set->items[cell->row_index];
    void *field = cell->event_value ? (void *)cell->event_value : row + cell->column->offset;
    return parse_number(cell->text, cell->column, table->decimal_mark, field, error) ||
           FAIL_IN(error, "%s", cell->column->name);
}

static bool parse_number_cell(struct table_parser *table, int index, const struct column *column,
                              double *event_value, struct error *error)
{
    struct deferred_cell cell = {.text = get_number_cell(&table->record, index),
                                 .column = column,
                                 .row_index = table->parser->set->count - 1,
                                 .event_value = event_value};
    if (!cell.text)
        return true;
    char mark = csv_detect_decimal_mark(cell.text);
    if (!table->decimal_mark && !mark && strpbrk(cell.text, ".,")) {
        APPEND(table->deferred_cells, cell);
        return true;
    }
    if (!store_number(table, &cell, error))
        return false;
    if (!table->decimal_mark) {
        table->decimal_mark = mark;
        table->decimal_mark_line = table->parser->file.line_number;
    }
    return !mark || mark == table->decimal_mark ||
           FAIL(error, "'%s' has a different decimal mark than the numbers on line %ld", cell.text,
                table->decimal_mark_line);
}

static bool parse_text_cell(struct table_parser *table, int index, const struct column *column,
                            struct timing *row, struct error *error)
{
    if (index == NO_CELL || (size_t)index >= table->record.count)
        return true;
    char *cell = table->record.cells[index];
    /* An empty workload is the uniform one, so it overrides the default. */
    if (!*cell && column->offset != offsetof(struct timing, workload))
        return true;
    if (column->type == COLUMN_VALIDATION) {
        row->validation = matches_name(cell, "pass") ? VALIDATION_PASSED : VALIDATION_FAILED;
        return row->validation == VALIDATION_PASSED || matches_name(cell, "fail") ||
               FAIL(error, "valid: '%s' is not pass or fail", cell);
    }
    if (column->type == COLUMN_KEYWORD)
        convert_to_lower_case(cell);
    /* Most cells repeat the previous row's, which saves the lookup. */
    struct timings *set = table->parser->set;
    const char *text = get_column_text(row > set->items ? row - 1 : row, column);
    text = strcmp(text, cell) == 0 ? text : timings_intern_string(set, cell);
    memcpy((char *)row + column->offset, (const void *)&text, sizeof text);
    return true;
}

static bool parse_events(struct table_parser *table, struct timing *row, struct error *error)
{
    const struct header *header = &table->header;
    struct event_count *events = nullptr;
    for (int i = 0; i < header->event_count; i++) {
        /* A column that a user appended, such as notes, is not an event. */
        const char *cell = get_number_cell(&table->record, header->event_indices[i]);
        if (!cell || !isdigit((unsigned char)*cell) || cell[strspn(cell, "0123456789.,' eE+-")] ||
            (strchr(cell, '-') && !strpbrk(cell, "eE")))
            continue;
        if (!events)
            row->events = events = timings_allocate_events(table->parser->set, header->event_count);
        struct event_count *event = &events[row->event_count++];
        event->event = header->event_names[i];
        if (!parse_number_cell(table, header->event_indices[i], &event_column, &event->value,
                               error))
            return false;
    }
    return parse_text_cell(table, header->domain_index, &domain_column, row, error);
}

static bool parse_row(struct table_parser *table, struct error *error)
{
    const struct header *header = &table->header;
    const struct csv_record *record = &table->record;
    if (record->trimmed_count > header->cell_count)
        return FAIL(error, "%zu cells under a header of %zu; is a separator not quoted?",
                    record->trimmed_count, header->cell_count);
    if (record->count < header->cell_count && !record->has_line_end)
        return FAIL(error, "the last row is truncated after %zu of %zu cells", record->count,
                    header->cell_count);
    if (!get_number_cell(record, header->bytes_index))
        return FAIL(error, "the row has no bytes");
    if (!append_parsed_row(table->parser, &table->parser->default_row, error))
        return false;
    struct timing *row = &table->parser->set->items[table->parser->set->count - 1];
    for (int i = 0; i < TIMING_COLUMN_COUNT; i++) {
        const struct column *column = &timing_columns[i];
        int index = column->type == COLUMN_BANDWIDTH ? NO_CELL : header->cell_indices[i];
        if (!(is_text_column(column) ? parse_text_cell(table, index, column, row, error)
                                     : parse_number_cell(table, index, column, nullptr, error)))
            return false;
    }
    if (!*row->benchmark || !*row->algorithm)
        return FAIL(error, "the row has no %s", *row->benchmark ? "algorithm" : "benchmark");
    if (get_number_cell(record, header->time_index) || get_number_cell(record, header->avg_index))
        return parse_events(table, row, error);
    if (!get_number_cell(record, header->model_index))
        return row->validation == VALIDATION_FAILED || FAIL(error, "the row has no time");
    row->clock = "modelled";
    return parse_number_cell(table, header->model_index, &model_column, nullptr, error);
}

/* A Markdown code fence counts as a comment. */
static bool is_blank_or_comment(const struct csv_record *record)
{
    return record->trimmed_count == 0 ||
           (record->trimmed_count == 1 &&
            (starts_comment(record->cells[0]) || skip_prefix(record->cells[0], "```")));
}

/* The header may repeat, as in concatenated files. */
static bool parse_rows(struct table_parser *table, struct error *error)
{
    struct text_file *file = &table->parser->file;
    struct csv_record *record = &table->record;
    while (*file->cursor) {
        bool ok = csv_read_record(file, table->separator, record, error);
        if (ok && is_header(record))
            ok = parse_header(table, error);
        else if (ok && !is_blank_or_comment(record))
            ok = parse_row(table, error);
        if (!ok)
            return FAIL_AT(error, file);
    }
    return true;
}

static bool parse_deferred_cells(struct table_parser *table, struct error *error)
{
    if (!table->decimal_mark && table->separator == ',')
        table->decimal_mark = '.';
    for (size_t i = 0; i < table->deferred_cells.count; i++) {
        const struct deferred_cell *cell = &table->deferred_cells.items[i];
        const struct timing *row = &table->parser->set->items[cell->row_index];
        if (!store_number(table, cell, error))
            return FAIL_IN(error, "%s:%ld", row->path, row->line_number);
    }
    return true;
}

/* In format 1, `cascade` names a different algorithm, whose rows must not be pooled with it. */
static const char *rename_old_cascade(struct timings *set, const char *spec)
{
    const char *parameters = skip_prefix(spec, "cascade");
    if (!parameters || (*parameters && *parameters != ':'))
        return spec;
    char *renamed = string_format("cascade_v1%s", parameters);
    spec = timings_intern_string(set, renamed);
    free(renamed);
    return spec;
}

/* Format 1 records the memory type as the last word of `variant`. */
static void move_memory_from_variant(struct timings *set, struct timing *row)
{
    static const char *const memory_by_word[][2] = {
        {"shared-buffers", "shared"}, {"cuda", "cuda"}, {"managed", "managed"}};
    const char *blank = strrchr(row->variant, ' ');
    for (size_t i = 0; i < ARRAY_SIZE(memory_by_word); i++) {
        if (strcmp(blank ? blank + 1 : row->variant, memory_by_word[i][0]) == 0) {
            char *variant =
                string_format("%.*s", blank ? (int)(blank - row->variant) : 0, row->variant);
            row->memory = memory_by_word[i][1];
            row->variant = timings_intern_string(set, variant);
            free(variant);
            return;
        }
    }
}

static void migrate_row(struct timings *set, struct timing *row)
{
    if (*row->variant)
        move_memory_from_variant(set, row);
    if (row->format_version != 1)
        return;
    row->algorithm = rename_old_cascade(set, row->algorithm);
    row->chosen = rename_old_cascade(set, row->chosen);
    if (row->event_count > 0)
        row->papi_domain = "user";
}

bool read_timing_table(struct timing_parser *parser, struct error *error)
{
    struct timings *set = parser->set;
    size_t first_row = set->count;
    struct table_parser table = {.parser = parser};
    bool ok = find_header(&table, error) && parse_rows(&table, error) &&
              parse_deferred_cells(&table, error);
    free(table.deferred_cells.items);
    for (size_t i = first_row; ok && i < set->count; i++)
        migrate_row(set, &set->items[i]);
    return ok && (set->count > first_row ||
                  FAIL(error, "%s: no rows below the header", parser->file.path));
}
