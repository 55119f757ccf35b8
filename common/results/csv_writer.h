/* Writes RFC 4180, a row at a time. Each cell names its column, so that the code that fills a row
 * also gives the header: the first row's names. */
#ifndef XCHG_RESULTS_CSV_WRITER_H
#define XCHG_RESULTS_CSV_WRITER_H

#include "common/base/output_file.h"
#include "common/base/text.h"

struct csv_writer {
    struct output_file file;
    struct string_list names, cells;
    bool has_header;
};

/* "-" is standard output. A file keeps its old contents until csv_close; see output_file.h. */
[[nodiscard]] bool csv_open(struct csv_writer *writer, const char *path, struct error *error);

/* Text that a spreadsheet would evaluate as a formula is prefixed with an apostrophe. */
void csv_add_text(struct csv_writer *writer, const char *name, const char *text);
void csv_add_integer(struct csv_writer *writer, const char *name, long long value);

/* A non-finite value gives an empty cell. At least 6 significant digits, and 17 if exact. */
void csv_add_double(struct csv_writer *writer, const char *name, double value);
void csv_add_exact_double(struct csv_writer *writer, const char *name, double value);

/* Writes and flushes the row. */
[[nodiscard]] bool csv_end_row(struct csv_writer *writer, struct error *error);

/* Commits the file if it has a row. Accepts a zeroed or closed writer. */
[[nodiscard]] bool csv_close(struct csv_writer *writer, struct error *error);

/* For a run that ended early: keeps the old file, and the new rows beside it. */
void csv_abandon(struct csv_writer *writer);

#endif
