/* Strings, string lists, and number parsing and formatting, all independent of the locale. */
#ifndef XCHG_BASE_TEXT_H
#define XCHG_BASE_TEXT_H

#include "common/base/error.h"
#include "common/base/memory.h"

#include <stdarg.h>

/* vsnprintf in the C locale. */
[[gnu::format(printf, 3, 0)]] void format_into_buffer(char *buffer, size_t size, const char *format,
                                                      va_list arguments);

/* Returns a new string, which the caller frees. */
char *string_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* Appends to the string in `buffer`, truncating the result to `size` bytes. */
void string_append(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3);

/* Removes white space from both ends, in place. */
char *string_trim(char *text);

/* Returns the text after `prefix` (case-insensitive), or null if `text` does not start with it. */
const char *skip_prefix(const char *text, const char *prefix);

/* A list that owns its strings. Zero-initialise it. */
NAMED_ARRAY(string_list, char *);

void string_list_add(struct string_list *list, const char *format, ...) PRINTF_LIKE(2);
bool string_list_contains(const struct string_list *list, const char *text);
void string_list_free(struct string_list *list);

/* Returns the trimmed fields between separators, including empty ones. */
struct string_list string_split(const char *text, const char *separators);

/* These reject trailing characters. */
[[nodiscard]] bool parse_int(const char *text, int min, int max, int *value, struct error *error);
[[nodiscard]] bool parse_double(const char *text, double *value, struct error *error); /* finite */
[[nodiscard]] bool parse_size(const char *text, size_t *bytes,
                              struct error *error); /* K, M, G are 2^10... */

/* OSU's -m syntax: MAX, :MAX, MIN: or MIN:MAX. An omitted bound keeps its value. A sweep doubles
 * from `min` up to `max`. */
struct size_range {
    size_t min, max;
};
[[nodiscard]] bool parse_size_range(const char *text, struct size_range *range,
                                    struct error *error);

/* Extents such as 4x8x2. */
constexpr int MAX_EXTENTS = 30;
struct shape {
    int count;
    int extents[MAX_EXTENTS];
};
[[nodiscard]] bool parse_shape(const char *text, struct shape *shape, struct error *error);
size_t get_shape_volume(const struct shape *shape); /* saturates */

/* A string returned by value, for use as a printf argument. */
struct short_string {
    char text[96];
};
struct short_string format_size(size_t bytes);               /* "512 B", "1.5 MiB" */
struct short_string format_shape(const struct shape *shape); /* "4x8x2" */

#endif
