/* Line-by-line reading of users' files: any line ending, with or without a byte-order mark. */
#ifndef XCHG_BASE_TEXT_FILE_H
#define XCHG_BASE_TEXT_FILE_H

#include "common/base/text.h"

#include <stddef.h>

struct text_file {
    const char *path;
    char *data; /* the whole file, null-terminated */
    size_t size;
    char *cursor;     /* the first byte not yet read */
    long line_number; /* the number of the line read last */
};

/* Rejects a file of more than `limit` bytes, and one that is not text. Close it even on failure. */
[[nodiscard]] bool text_file_open(struct text_file *file, const char *path, size_t limit,
                                  struct error *error);

/* Returns the next line without its line ending, or null at the end. The caller may modify it. */
char *text_file_read_line(struct text_file *file);

/* Whether `text` starts with a `#` that is not a spreadsheet's error value, such as #N/A. */
bool starts_comment(const char *text);

/* Returns the next line, trimmed, that has more than separators and a `#` comment; or null. */
char *text_file_read_entry(struct text_file *file);

/* Splits an entry at runs of blanks, commas and semicolons. Returns the next field, or null. */
char *read_next_field(char **rest);

void text_file_close(struct text_file *file);

/* Rejects an output that is the same file as an input, whatever their names. The output may be
 * null, or - for standard output. */
[[nodiscard]] bool check_output_is_not_input(const char *output, const struct string_list *inputs,
                                             struct error *error);

/* Adds a path to the inputs, unless it is null. */
void add_input_path(struct string_list *inputs, const char *path);

/* Prepends "PATH:LINE: " to the error's text, and evaluates to false. */
#define FAIL_AT(error, file) FAIL_IN(error, "%s:%ld", (file)->path, MAX((file)->line_number, 1))

#endif
