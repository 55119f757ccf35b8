/* Reads CSV as spreadsheets save it: the records, and the numbers in their cells. */
#ifndef XCHG_RESULTS_CSV_READER_H
#define XCHG_RESULTS_CSV_READER_H

#include "common/base/text_file.h"

constexpr int MAX_CSV_CELLS = 1024;

struct csv_record {
    char *cells[MAX_CSV_CELLS]; /* trimmed, pointing into the file's data */
    size_t count;               /* 0 after the last record */
    size_t trimmed_count;       /* the count without empty cells at the end */
    bool has_line_end;
};

/* Returns the most frequent of comma, semicolon, tab and bar in the next line. */
char csv_detect_separator(const struct text_file *file);

/* Unquotes the next record in place, and removes csv_add_text's formula escapes. */
[[nodiscard]] bool csv_read_record(struct text_file *file, char separator,
                                   struct csv_record *record, struct error *error);

/* Returns the number's decimal mark, '.' or ',', or 0 if it has none or is ambiguous (1,024). */
char csv_detect_decimal_mark(const char *text);

/* Accepts thousands separators. If `mark` is 0, rejects an ambiguous number. */
[[nodiscard]] bool csv_parse_number(const char *text, char mark, double *value,
                                    struct error *error);

#endif
