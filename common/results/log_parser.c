#include "common/results/log_parser.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const struct log_format *const formats[] = {&nccl_log_format, &imb_log_format,
                                                   &osu_log_format};
static const char blanks[] = " \t";
static const char digits[] = "0123456789";

void begin_benchmark(struct log_parser *log, const char *benchmark)
{
    log->table = (struct log_table){};
    log->next_row = log->parser->default_row;
    log->next_row.benchmark = timings_intern_string(log->parser->set, benchmark);
    log->next_row.algorithm = "vendor";
    log->next_row.clock = "real";
}

char *find_comment(const char *line, const char *word)
{
    for (char *mark = strchr(line, '#'); mark; mark = strchr(mark + 1, '#')) {
        char *start = mark + 1 + strspn(mark + 1, blanks);
        if (skip_prefix(start, word))
            return start + strlen(word);
    }
    return nullptr;
}

bool split_log_fields(const char *text, struct log_fields *fields)
{
    fields->count = 0;
    for (text += strspn(text, blanks); *text; text += strspn(text, blanks)) {
        size_t length = strcspn(text, blanks);
        if (fields->count == MAX_LOG_FIELDS || length >= MAX_LOG_FIELD_LENGTH)
            return false;
        memcpy(fields->items[fields->count], text, length);
        fields->items[fields->count++][length] = '\0';
        text += length;
    }
    return true;
}

bool parse_log_number(const char *text, double *value)
{
    if (!isdigit((unsigned char)*text) || text[strspn(text, "0123456789.,eE+-")])
        return false;
    char number[MAX_LOG_FIELD_LENGTH];
    snprintf(number, sizeof number, "%s", text);
    char *comma = strchr(number, ',');
    if (comma)
        *comma = '.';
    struct error ignored;
    return parse_double(number, value, &ignored);
}

bool parse_log_integer(const char *text, size_t *value)
{
    constexpr size_t MAX_DIGITS = 15;
    size_t length = strspn(text, digits);
    *value = strtoull(text, nullptr, 10);
    return length > 0 && length <= MAX_DIGITS && !text[length];
}

static bool parse_field(enum log_column column, const char *text, struct log_row *row)
{
    struct timing *timing = &row->timing;
    double value = 0;
    switch (column) {
    case LOG_SIZE:
        return parse_log_integer(text, &row->size);
    case LOG_AVG:
        return parse_log_number(text, &timing->avg_us);
    case LOG_MIN:
        return parse_log_number(text, &timing->min_us);
    case LOG_MAX:
        return parse_log_number(text, &timing->max_us);
    case LOG_OVERLAP:
        return parse_log_number(text, &timing->overlap_percent);
    case LOG_EVENT:
        return parse_log_number(text, &row->event_values[timing->event_count++]);
    case LOG_VALIDATION:
        timing->validation = strcasecmp(text, "Pass") == 0 ? VALIDATION_PASSED : VALIDATION_FAILED;
        return timing->validation == VALIDATION_PASSED || strcasecmp(text, "Fail") == 0;
    default:
        if (!parse_log_number(text, &value))
            return false;
        if (column == LOG_ITERATIONS)
            timing->iteration_count = (int)fmin(value, INT_MAX);
        if (column == LOG_DEFECTS)
            timing->validation = value > 0 ? VALIDATION_FAILED : VALIDATION_PASSED;
        return true;
    }
}

bool parse_column_row(const struct log_parser *log, const struct log_fields *fields,
                      struct log_row *row)
{
    if (fields->count != log->table.column_count)
        return false;
    for (int i = 0; i < fields->count; i++)
        if (!parse_field(log->table.columns[i], fields->items[i], row))
            return false;
    row->timing.bytes = row->size;
    return true;
}

/* Sets `count` from "WORD = 8" or "WORD:8". */
static void parse_labeled_count(const char *line, const char *word, int *count)
{
    const char *start = strcasestr(line, word);
    if (!start || (start > line && (isalnum((unsigned char)start[-1]) || start[-1] == '_')))
        return;
    const char *sign = start + strlen(word);
    sign += strspn(sign, blanks);
    if (*sign != '=' && *sign != ':')
        return;
    char *end = nullptr;
    long value = strtol(sign + 1, &end, 10);
    if (value > 0 && value <= INT_MAX && *end != '-' && *end != '.')
        *count = (int)value;
}

/* Job scripts commonly print the job's size above the benchmark's output. */
static void parse_job_size(struct log_parser *log, const char *line)
{
    static const char *const rank_words[] = {"processes", "tasks", "ntasks", "ranks"};
    for (size_t i = 0; i < ARRAY_SIZE(rank_words); i++)
        parse_labeled_count(line, rank_words[i], &log->rank_count);
    parse_labeled_count(line, "nodes", &log->node_count);
}

static const char *skip_alphanumerics(const char *text)
{
    while (isalnum((unsigned char)*text))
        text++;
    return text;
}

/* Times, ranks and hosts change from line to line, so the prefix matches by structure: the same
 * punctuation between any words or numbers. Returns null if `line` does not match. */
static const char *skip_line_prefix(const char *line, const char *prefix)
{
    for (;;) {
        prefix += strspn(prefix, blanks);
        line += strspn(line, blanks);
        if (!*prefix)
            return line;
        if (isalnum((unsigned char)*prefix) && isalnum((unsigned char)*line)) {
            prefix = skip_alphanumerics(prefix);
            line = skip_alphanumerics(line);
        } else if (*prefix++ != *line++) {
            return nullptr;
        }
    }
}

static bool parse_row_text(const struct log_parser *log, const char *text, struct log_row *row)
{
    struct log_fields fields;
    if (!split_log_fields(text, &fields))
        return false;
    row->timing = log->next_row;
    row->is_omitted = false;
    return log->table.format->parse_row(log, &fields, row);
}

/* Finds a row at the end of `text`, after other output or a prefix of unknown structure. */
static bool parse_trailing_row(const struct log_parser *log, const char *text, struct log_row *row)
{
    for (const char *c = text; (c = strpbrk(c, digits)); c += strspn(c, "0123456789.,"))
        if (strpbrk(c, ".,") && parse_row_text(log, c, row))
            return true;
    return false;
}

static bool is_next_size(const struct log_table *table, size_t size)
{
    return table->has_rows && size > 0 && size == 2 * table->last_size;
}

static bool add_row(struct log_parser *log, struct log_row *row, struct error *error)
{
    struct timing *timing = &row->timing;
    log->table.has_rows = true;
    log->table.last_size = row->size;
    if (row->is_omitted || (row->size == 0 && log->table.format->omits_zero_size))
        return true;
    if (!*timing->benchmark)
        return FAIL(error, "%s; name the benchmark with --benchmark",
                    log->table.format->no_benchmark_error);
    if (timing->event_count > 0)
        timing->events = timings_allocate_events(log->parser->set, timing->event_count);
    for (int i = 0; i < timing->event_count; i++)
        timing->events[i] =
            (struct event_count){.event = log->table.event_names[i], .value = row->event_values[i]};
    return append_parsed_row(log->parser, timing, error);
}

/* Without -c, this line is OSU's only report of a validation failure. */
static bool add_validation_error(struct log_parser *log, const char *line, struct error *error)
{
    const char *size = strstr(line, "message size ");
    struct log_row row = {.timing = log->next_row, .size = log->table.last_size};
    if (size)
        row.size = strtoull(size + strlen("message size "), nullptr, 10);
    row.timing.bytes = row.size;
    row.timing.validation = VALIDATION_FAILED;
    struct timings *set = log->parser->set;
    if (!log->table.has_rows || set->count == 0 || set->items[set->count - 1].bytes != row.size)
        return add_row(log, &row, error);
    set->items[set->count - 1].validation = VALIDATION_FAILED;
    return true;
}

static void report_unread_row(const struct log_parser *log, const char *reason)
{
    struct timings *set = log->parser->set;
    if (set->unread_row_count++ < MAX_UNREAD_ROW_WARNINGS)
        log_message("%s:%ld: warning: %s", log->parser->file.path, log->parser->file.line_number,
                    reason);
}

/* A line that does not parse is unrelated output, unless it starts like a row: with an integer that
 * is the next size or is followed by a number. */
static bool check_unparsed_line(struct log_parser *log, const char *text, struct error *error)
{
    size_t size_length = strspn(text, digits);
    const char *rest = text + size_length + strspn(text + size_length, blanks);
    if (size_length == 0 || (*rest && rest == text + size_length))
        return true;
    size_t size = strtoull(text, nullptr, 10);
    rest += *rest == '-';
    bool has_number =
        isdigit((unsigned char)*rest) || skip_prefix(rest, "nan") || skip_prefix(rest, "inf");
    bool is_next = is_next_size(&log->table, size);
    if (has_number && (is_next || strstr(rest, "Fail")))
        return FAIL(error, "the row for %zu bytes does not match its table's header", size);
    if (has_number || is_next || !*rest || skip_prefix(rest, "time-out") ||
        skip_prefix(rest, "out-of-mem"))
        report_unread_row(log, "skipped a row that does not match its table's header");
    return true;
}

/* `is_unterminated` is set if the file ends in this line, possibly in the middle of a number. */
static bool parse_table_line(struct log_parser *log, const char *line, bool is_unterminated,
                             struct error *error)
{
    if (strstr(line, "DATA VALIDATION ERROR"))
        return add_validation_error(log, line, error);
    struct log_table *table = &log->table;
    const char *after_prefix = skip_line_prefix(line, table->line_prefix);
    const char *text = after_prefix ? after_prefix : line;
    struct log_row row;
    bool is_row = parse_row_text(log, text, &row) || parse_row_text(log, line, &row);
    if (is_unterminated && isdigit((unsigned char)*text) && !(is_row && strpbrk(text, ".,"))) {
        report_unread_row(log, "skipped the last row, which is truncated");
        return true;
    }
    if (!is_row && *text == '#') {
        table->follows_comment = table->has_rows;
        return true;
    }
    if (!is_row && !parse_trailing_row(log, text, &row))
        return check_unparsed_line(log, text, error);
    bool is_increasing = !table->has_rows || row.size > table->last_size;
    if (!is_row && !is_next_size(table, row.size) && (after_prefix || !is_increasing) &&
        row.timing.validation != VALIDATION_FAILED) {
        report_unread_row(log, "skipped a row that follows other text on its line");
        return true;
    }
    if (table->follows_comment && !is_increasing) {
        report_unread_row(log, "skipped a table without a known header");
        table->format = nullptr;
        return true;
    }
    return add_row(log, &row, error);
}

static void begin_table(struct log_parser *log, const struct log_format *format, char *line,
                        char *header)
{
    char *prefix = string_format("%.*s", (int)(header - line), line);
    log->table = (struct log_table){.line_prefix = timings_intern_string(log->parser->set, prefix),
                                    .format = format};
    free(prefix);
    log->next_row.rank_count = log->rank_count;
    log->next_row.node_count = log->node_count;
    if (!format->parse_header(log, header)) {
        log->table.format = nullptr;
        log->parser->set->skipped_table_count++;
    }
}

static bool parse_line(struct log_parser *log, char *line, bool is_unterminated,
                       struct error *error)
{
    replace_no_break_spaces(line);
    line = string_trim(line);
    if (strpbrk(line, ":="))
        parse_job_size(log, line);
    bool is_numeric = !line[strspn(line, "0123456789., \t")];
    for (size_t i = 0; !is_numeric && i < ARRAY_SIZE(formats); i++) {
        const char *header = formats[i]->find_header(line);
        if (header)
            begin_table(log, formats[i], line, line + (header - line));
        if (header || formats[i]->parse_metadata(log, line))
            return true;
    }
    return !log->table.format || parse_table_line(log, line, is_unterminated, error);
}

bool is_log_header(const char *line)
{
    for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
        if (formats[i]->find_header(line))
            return true;
    return false;
}

bool read_benchmark_log(struct timing_parser *parser, struct error *error)
{
    struct text_file *file = &parser->file;
    struct log_parser log = {.parser = parser,
                             .rank_count = parser->default_row.rank_count,
                             .node_count = parser->default_row.node_count};
    begin_benchmark(&log, parser->default_row.benchmark);
    size_t first_row = parser->set->count;
    bool lacks_line_ending = !strchr("\r\n", file->data[file->size - 1]);
    bool ok = true;
    for (char *line; ok && (line = text_file_read_line(file));) {
        if (strlen(line) < MAX_LOG_LINE_LENGTH)
            ok = parse_line(&log, line, lacks_line_ending && !*file->cursor, error) ||
                 FAIL_AT(error, file);
        else if (log.table.format)
            report_unread_row(&log, "skipped an overlong line inside a table");
    }
    string_list_free(&log.nccl.hosts);
    return ok &&
           (parser->set->count > first_row ||
            FAIL(error, "%s: the log has no rows with a latency per message size", file->path));
}
