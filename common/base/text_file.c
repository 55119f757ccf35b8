#include "common/base/text_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

constexpr int CHUNK_BYTES = 1 << 20;
static const char byte_order_mark[] = "\xEF\xBB\xBF";
static const char separators[] = " \t,;\"";

/* Reads in chunks, so that a pipe works and an endless or binary file is rejected early. */
static bool read_stream(struct text_file *file, FILE *stream, size_t limit, struct error *error)
{
    struct stat status;
    size_t expected_size = fstat(fileno(stream), &status) == 0 ? (size_t)status.st_size : 0;
    size_t capacity = 0;
    while (expected_size <= limit && file->size <= limit) {
        if (file->size + CHUNK_BYTES >= capacity) {
            capacity = MAX(expected_size, 2 * file->size) + CHUNK_BYTES + 1;
            file->data = reallocate_array(file->data, capacity, 1);
        }
        size_t read_count = fread(file->data + file->size, 1, CHUNK_BYTES, stream);
        if (ferror(stream))
            return FAIL(error, "%s", strerror(errno));
        if (memchr(file->data + file->size, '\0', read_count))
            return FAIL(error, "not UTF-8 text (is it compressed, or saved as UTF-16?)");
        file->size += read_count;
        /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): read_count <= CHUNK_BYTES */
        file->data[file->size] = '\0';
        if (feof(stream) && file->size <= limit)
            return true;
    }
    return FAIL(error, "larger than the limit of %s", format_size(limit).text);
}

bool text_file_open(struct text_file *file, const char *path, size_t limit, struct error *error)
{
    *file = (struct text_file){.path = path};
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return FAIL(error, "%s: %s", path, strerror(errno));
    bool ok = read_stream(file, stream, limit, error);
    fclose(stream);
    if (!ok)
        return FAIL_IN(error, "%s", path);
    file->cursor = file->data + (skip_prefix(file->data, byte_order_mark) ? 3 : 0);
    return true;
}

char *text_file_read_line(struct text_file *file)
{
    char *line = file->cursor;
    if (!*line)
        return nullptr;
    char *end = line + strcspn(line, "\r\n");
    file->cursor = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    file->line_number++;
    return line;
}

bool starts_comment(const char *text)
{
    static const char *const error_cells[] = {"#N/A",  "#REF!",  "#DIV/0!", "#VALUE!", "#NAME?",
                                              "#NUM!", "#NULL!", "#SPILL!", "#CALC!"};
    for (size_t i = 0; i < ARRAY_SIZE(error_cells); i++)
        if (skip_prefix(text, error_cells[i]))
            return false;
    return *text == '#';
}

char *text_file_read_entry(struct text_file *file)
{
    for (char *line; (line = text_file_read_line(file));) {
        char *comment = strchr(line, '#');
        while (comment && !starts_comment(comment))
            comment = strchr(comment + 1, '#');
        if (comment)
            *comment = '\0';
        if (line[strspn(line, separators)])
            return string_trim(line);
    }
    return nullptr;
}

char *read_next_field(char **rest)
{
    return strtok_r(*rest, separators, rest);
}

void text_file_close(struct text_file *file)
{
    free(file->data);
    *file = (struct text_file){};
}

bool check_output_is_not_input(const char *output, const struct string_list *inputs,
                               struct error *error)
{
    struct stat output_status;
    if (!output || strcmp(output, "-") == 0 || stat(output, &output_status) != 0 ||
        !S_ISREG(output_status.st_mode))
        return true;
    for (size_t i = 0; i < inputs->count; i++) {
        struct stat input;
        if (stat(inputs->items[i], &input) == 0 && input.st_dev == output_status.st_dev &&
            input.st_ino == output_status.st_ino)
            return FAIL(error, "%s is an input, and is not overwritten", output);
    }
    return true;
}

void add_input_path(struct string_list *inputs, const char *path)
{
    if (path)
        string_list_add(inputs, "%s", path);
}
