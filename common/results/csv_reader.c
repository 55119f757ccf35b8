#include "common/results/csv_reader.h"

#include "common/base/text.h"

#include <ctype.h>
#include <string.h>

static const char digits[] = "0123456789";

char csv_detect_separator(const struct text_file *file)
{
    size_t length = strcspn(file->cursor, "\r\n");
    size_t max_count = 0;
    char best_separator = ',';
    for (const char *separator = ",;\t|"; *separator; separator++) {
        size_t count = 0;
        for (size_t i = 0; i < length; i++)
            count += file->cursor[i] == *separator;
        if (count > max_count) {
            max_count = count;
            best_separator = *separator;
        }
    }
    return best_separator;
}

/* Copies the quoted text at `*rest` to `destination`, and returns the copy's end, or null if the
 * closing quote is missing. */
static char *unquote_cell(char **rest, char *destination, long *line_number)
{
    char *source = *rest + 1;
    for (; *source != '"' || source[1] == '"'; source++) {
        if (!*source)
            return nullptr;
        *line_number += *source == '\n';
        source += *source == '"';
        *destination++ = *source;
    }
    *rest = source + 1;
    return destination;
}

static char *remove_formula_escape(char *cell)
{
    bool is_escaped = cell[0] == '\'' && cell[1] && strchr("=+-@\t\r'", cell[1]);
    return cell + is_escaped;
}

bool csv_read_record(struct text_file *file, char separator, struct csv_record *record,
                     struct error *error)
{
    record->count = record->trimmed_count = 0;
    if (!*file->cursor)
        return true;
    file->line_number++;
    long line = file->line_number;
    char terminator = separator;
    while (terminator == separator) {
        if (record->count == MAX_CSV_CELLS)
            return FAIL(error, "more than the limit of %d columns", MAX_CSV_CELLS);
        char *cell = file->cursor + strspn(file->cursor, " ");
        char *source = cell;
        char *destination = *cell == '"' ? unquote_cell(&source, cell, &line) : cell;
        if (!destination)
            return FAIL(error, "a closing quote is missing");
        while ((terminator = *source) && terminator != separator && terminator != '\n' &&
               terminator != '\r')
            *destination++ = *source++;
        file->cursor = source + (terminator != '\0') + (terminator == '\r' && source[1] == '\n');
        *destination = '\0';
        cell = remove_formula_escape(string_trim(cell));
        record->cells[record->count++] = cell;
        record->trimmed_count = *cell ? record->count : record->trimmed_count;
    }
    record->has_line_end = terminator != '\0';
    file->line_number = line;
    return true;
}

char csv_detect_decimal_mark(const char *text)
{
    const char *first = strpbrk(text, ".,");
    if (!first)
        return 0;
    const char *last = first;
    for (const char *next; (next = strpbrk(last + 1, ".,"));)
        last = next;
    if (last != first)
        return (char)(*last != *first ? *last : *last == '.' ? ',' : '.');
    size_t leading_length = (size_t)(first - text);
    bool may_be_thousands = leading_length >= 1 && leading_length <= 3 && *text != '0' &&
                            strspn(first + 1, digits) == 3 && !first[4];
    return (char)(may_be_thousands ? 0 : *first);
}

/* The length of the thousands separator at `text`, if three digits follow it, or else 0. */
static size_t get_group_separator_length(const char *text, char mark)
{
    static const char *const separators[] = {" ", "'", "\u00A0", "\u202F", "\u2019"};
    size_t length = *text == (mark == ',' ? '.' : ',');
    for (size_t i = 0; !length && i < ARRAY_SIZE(separators); i++)
        length = skip_prefix(text, separators[i]) ? strlen(separators[i]) : 0;
    return length && strspn(text + length, digits) == 3 ? length : 0;
}

/* The fast path for most cells. Up to 15 digits and their power of ten are exact doubles, so the
 * quotient is rounded correctly, as by strtod. */
static bool parse_short_decimal(const char *text, char mark, double *value)
{
    constexpr int MAX_EXACT_DIGITS = 15;
    double mantissa = 0;
    double divisor = 1;
    bool is_fraction = false;
    for (int i = 0; text[i]; i++) {
        if (i == MAX_EXACT_DIGITS)
            return false;
        if (text[i] >= '0' && text[i] <= '9') {
            mantissa = 10 * mantissa + (text[i] - '0');
            divisor *= is_fraction ? 10 : 1;
        } else if (text[i] == mark && i > 0 && !is_fraction) {
            is_fraction = true;
        } else {
            return false;
        }
    }
    *value = mantissa / divisor;
    return *text;
}

bool csv_parse_number(const char *text, char mark, double *value, struct error *error)
{
    if (parse_short_decimal(text, mark, value))
        return true;
    char detected_mark = csv_detect_decimal_mark(text);
    if (!mark && !detected_mark && strpbrk(text, ".,"))
        return FAIL(error,
                    "'%s' is ambiguous: the separator may mark decimals or thousands; use a "
                    "different number of "
                    "decimals, or remove it",
                    text);
    mark = (char)(detected_mark ? detected_mark : mark);
    char normalized[64];
    size_t length = 0;
    bool is_integer_part = true;
    const char *c = text;
    for (; *c && length + 1 < sizeof normalized; c++) {
        if (is_integer_part && length > 0 && !isdigit((unsigned char)*c))
            c += get_group_separator_length(c, mark);
        is_integer_part = is_integer_part && *c != mark;
        normalized[length++] = (char)(*c == mark ? '.' : *c);
    }
    normalized[length] = '\0';
    return (!*c && !strpbrk(normalized, "xX") && parse_double(normalized, value, error)) ||
           FAIL(error, "'%s' is not a number", text);
}
