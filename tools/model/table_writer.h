/* Writes each row to the CSV file and to the aligned table on standard output. */
#ifndef XCHG_TOOLS_MODEL_TABLE_WRITER_H
#define XCHG_TOOLS_MODEL_TABLE_WRITER_H

#include "common/results/csv_writer.h"

struct table_writer {
    struct csv_writer csv; /* collects the cells of a row, even without a file */
    bool prints_table;
    struct string_list cells;    /* of all rows */
    size_t heading_column_count; /* leading columns that are equal in every row */
};

/* `csv_path` is null for no CSV, or "-" for a CSV on standard output in place of the table. */
[[nodiscard]] bool table_writer_open(struct table_writer *table, const char *csv_path,
                                     struct error *error);

/* Moves the cells added so far from the table's rows to its heading line. */
void table_writer_end_heading(struct table_writer *table);
[[nodiscard]] bool table_writer_end_row(struct table_writer *table, struct error *error);

/* Each prints the table, without its empty columns. Only the first replaces the CSV file. */
[[nodiscard]] bool table_writer_commit(struct table_writer *table, struct error *error);
void table_writer_abandon(struct table_writer *table);

#endif
