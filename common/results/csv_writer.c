#include "common/results/csv_writer.h"

#include <math.h>
#include <string.h>

bool csv_open(struct csv_writer *writer, const char *path, struct error *error)
{
    *writer = (struct csv_writer){};
    return output_file_open(&writer->file, path, error);
}

static void add_cell(struct csv_writer *writer, const char *name, char *cell)
{
    if (!writer->has_header)
        string_list_add(&writer->names, "%s", name);
    APPEND(writer->cells, cell);
}

void csv_add_text(struct csv_writer *writer, const char *name, const char *text)
{
    bool is_formula = *text && strchr("=+-@\t\r'", *text);
    add_cell(writer, name, string_format("%s%s", is_formula ? "'" : "", text));
}

void csv_add_integer(struct csv_writer *writer, const char *name, long long value)
{
    add_cell(writer, name, string_format("%lld", value));
}

static void add_number(struct csv_writer *writer, const char *name, double value, int digits)
{
    add_cell(writer, name,
             isfinite(value) ? string_format("%.*g", digits, value) : allocate_array(1, 1));
}

void csv_add_double(struct csv_writer *writer, const char *name, double value)
{
    add_number(writer, name, value, fabs(value) < 1e5 ? 6 : 12);
}

void csv_add_exact_double(struct csv_writer *writer, const char *name, double value)
{
    add_number(writer, name, value, 17);
}

static void write_cells(FILE *stream, const struct string_list *cells)
{
    for (size_t i = 0; i < cells->count; i++) {
        const char *quote = strpbrk(cells->items[i], ",;\"\t\r\n") ? "\"" : "";
        fputs(quote, stream);
        for (const char *c = cells->items[i]; *c; c++) {
            if (*c == '"')
                fputc('"', stream);
            fputc(*c, stream);
        }
        fprintf(stream, "%s%c", quote, i + 1 < cells->count ? ',' : '\n');
    }
}

bool csv_end_row(struct csv_writer *writer, struct error *error)
{
    if (!writer->has_header)
        write_cells(writer->file.stream, &writer->names);
    writer->has_header = true;
    write_cells(writer->file.stream, &writer->cells);
    string_list_free(&writer->cells);
    return output_file_flush(&writer->file, error);
}

void csv_abandon(struct csv_writer *writer)
{
    output_file_abandon(&writer->file);
    string_list_free(&writer->names);
    string_list_free(&writer->cells);
}

bool csv_close(struct csv_writer *writer, struct error *error)
{
    bool ok = !writer->has_header || output_file_commit(&writer->file, error);
    csv_abandon(writer);
    return ok;
}
