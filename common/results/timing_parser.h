/* The interface between timings_read and the parser of each file format. */
#ifndef XCHG_RESULTS_TIMING_PARSER_H
#define XCHG_RESULTS_TIMING_PARSER_H

#include "common/base/text_file.h"
#include "common/results/timings.h"

constexpr size_t MAX_LOG_LINE_LENGTH = 4096;
constexpr int MAX_UNREAD_ROW_WARNINGS = 20;

struct timing_parser {
    struct timings *set;
    struct text_file file;
    struct timing default_row;
};

/* Appends a row, recording the file's current line. Its strings must be literals or interned. */
[[nodiscard]] bool append_parsed_row(struct timing_parser *parser, const struct timing *row,
                                     struct error *error);

/* Converts in place, and returns `text`. */
char *convert_to_lower_case(char *text);

/* Logs that were copied from a web page contain them. */
void replace_no_break_spaces(char *text);

bool is_log_header(const char *line);
[[nodiscard]] bool read_benchmark_log(struct timing_parser *parser, struct error *error);

/* Modifies `line`. */
bool is_table_header(char *line);
[[nodiscard]] bool read_timing_table(struct timing_parser *parser, struct error *error);

#endif
