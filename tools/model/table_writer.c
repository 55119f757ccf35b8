#include "tools/model/table_writer.h"

#include <string.h>

bool table_writer_open(struct table_writer *table, const char *csv_path, struct error *error)
{
    *table = (struct table_writer){.prints_table = !csv_path || strcmp(csv_path, "-") != 0};
    return !csv_path || csv_open(&table->csv, csv_path, error);
}

void table_writer_end_heading(struct table_writer *table)
{
    table->heading_column_count = table->csv.cells.count;
}

bool table_writer_end_row(struct table_writer *table, struct error *error)
{
    struct csv_writer *csv = &table->csv;
    for (size_t i = 0; table->prints_table && i < csv->cells.count; i++)
        string_list_add(&table->cells, "%s", csv->cells.items[i]);
    if (csv->file.stream)
        return csv_end_row(csv, error);
    csv->has_header = true;
    string_list_free(&csv->cells);
    return true;
}

/* 0 for a column whose cells are all empty. */
static int get_column_width(const struct table_writer *table, size_t column)
{
    size_t width = 0;
    for (size_t i = column; i < table->cells.count; i += table->csv.names.count)
        width = MAX(width, strlen(table->cells.items[i]));
    return width ? (int)MAX(width, strlen(table->csv.names.items[column])) : 0;
}

static void print_row(const struct table_writer *table, char *const *cells, const int *widths)
{
    printf("%-*s", widths[table->heading_column_count], cells[table->heading_column_count]);
    for (size_t column = table->heading_column_count + 1; column < table->csv.names.count; column++)
        if (widths[column] > 0)
            printf("  %*s", widths[column], cells[column]);
    putchar('\n');
}

static void print_table(const struct table_writer *table)
{
    if (table->cells.count == 0)
        return;
    const struct string_list *names = &table->csv.names;
    int *widths = allocate_array(names->count, sizeof *widths);
    for (size_t column = 0; column < names->count; column++) {
        widths[column] = get_column_width(table, column);
        if (column < table->heading_column_count && widths[column] > 0)
            printf("%s %s %s", column ? "," : "#", names->items[column],
                   table->cells.items[column]);
    }
    putchar('\n');
    print_row(table, names->items, widths);
    for (size_t first = 0; first < table->cells.count; first += names->count)
        print_row(table, table->cells.items + first, widths);
    free(widths);
}

bool table_writer_commit(struct table_writer *table, struct error *error)
{
    print_table(table);
    string_list_free(&table->cells);
    return csv_close(&table->csv, error);
}

void table_writer_abandon(struct table_writer *table)
{
    print_table(table);
    string_list_free(&table->cells);
    csv_abandon(&table->csv);
}
