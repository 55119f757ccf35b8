/* Recognizes the title and header rows above a table of numbers. */
#ifndef XCHG_BASE_TABLE_HEADING_H
#define XCHG_BASE_TABLE_HEADING_H

#include <stddef.h>

/* Whether `field` is a name: neither a number nor a missing value such as NaN or #N/A. */
bool is_label_field(const char *field);

/* Whether `line` starts with a label and cannot be a row of `column_count` numbers with one
 * malformed field. */
bool is_table_heading(const char *line, size_t column_count);

#endif
