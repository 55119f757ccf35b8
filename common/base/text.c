#include "common/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static locale_t c_locale;

static void create_c_locale()
{
    c_locale = check_allocation(newlocale(LC_ALL_MASK, "C", nullptr), 1, sizeof c_locale);
}

/* The library runs inside programs that may have set any locale. */
static locale_t get_c_locale()
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_c_locale);
    return c_locale;
}

void format_into_buffer(char *buffer, size_t size, const char *format, va_list arguments)
{
    locale_t thread_locale = uselocale(get_c_locale());
    vsnprintf(buffer, size, format, arguments);
    uselocale(thread_locale);
}

[[gnu::format(printf, 1, 0)]] static char *format_new_string(const char *format, va_list arguments)
{
    char *text = nullptr;
    locale_t thread_locale = uselocale(get_c_locale());
    int length = vasprintf(&text, format, arguments);
    uselocale(thread_locale);
    return check_allocation(length < 0 ? nullptr : text, strlen(format), 1);
}

char *string_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_new_string(format, arguments);
    va_end(arguments);
    return text;
}

void string_append(char *buffer, size_t size, const char *format, ...)
{
    size_t length = strlen(buffer);
    va_list arguments;
    va_start(arguments, format);
    format_into_buffer(buffer + length, size - length, format, arguments);
    va_end(arguments);
}

char *string_trim(char *text)
{
    while (isspace_l((unsigned char)*text, get_c_locale()))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace_l((unsigned char)text[length - 1], get_c_locale()))
        text[--length] = '\0';
    return text;
}

const char *skip_prefix(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncasecmp_l(text, prefix, length, get_c_locale()) == 0 ? text + length : nullptr;
}

void string_list_add(struct string_list *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    APPEND(*list, format_new_string(format, arguments));
    va_end(arguments);
}

bool string_list_contains(const struct string_list *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

void string_list_free(struct string_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct string_list){};
}

struct string_list string_split(const char *text, const char *separators)
{
    struct string_list fields = {};
    char *copy = string_format("%s", text);
    for (char *rest = copy; rest;)
        string_list_add(&fields, "%s", string_trim(strsep(&rest, separators)));
    free(copy);
    return fields;
}

bool parse_int(const char *text, int min, int max, int *value, struct error *error)
{
    char *end = nullptr;
    long long number = strtoll(text, &end, 10);
    if (end == text || *end)
        return FAIL(error, "'%s' is not an integer", text);
    if (number < min)
        return FAIL(error, "%s is below the minimum of %d", text, min);
    if (number > max)
        return FAIL(error, "%s is above the limit of %d", text, max);
    *value = (int)number;
    return true;
}

bool parse_double(const char *text, double *value, struct error *error)
{
    char *end = nullptr;
    *value = strtod_l(text, &end, get_c_locale());
    if (end == text || *end || !isfinite(*value))
        return FAIL(error, "'%s' is not a number", text);
    return true;
}

/* Returns the base-2 exponent of a suffix such as "k", "KB" or "KiB", or -1 if it is invalid. */
static int parse_size_suffix(const char *suffix)
{
    static const char units[] = "KMG";
    const char *unit = *suffix ? strchr(units, toupper((unsigned char)*suffix)) : nullptr;
    const char *rest = unit ? suffix + 1 : suffix;
    const char *end = unit && skip_prefix(rest, "iB") ? rest + 2 : rest + !!skip_prefix(rest, "B");
    if (*end)
        return -1;
    return unit ? 10 * (int)(unit - units + 1) : 0;
}

bool parse_size(const char *text, size_t *bytes, struct error *error)
{
    char *end = nullptr;
    errno = 0;
    unsigned long long number = strtoull(text, &end, 10);
    int shift = parse_size_suffix(end);
    if (!isdigit((unsigned char)*text) || shift < 0)
        return FAIL(error, "'%s' is not a size such as 512, 4K or 1M", text);
    if (errno == ERANGE || number > (size_t)PTRDIFF_MAX >> shift)
        return FAIL(error, "the size %s overflows", text);
    *bytes = (size_t)number << shift;
    return true;
}

bool parse_size_range(const char *text, struct size_range *range, struct error *error)
{
    struct string_list bounds = string_split(text, ":");
    const char *min = bounds.count == 2 ? bounds.items[0] : "";
    const char *max = bounds.items[bounds.count - 1];
    bool ok = (bounds.count <= 2 && (*min || *max)) ||
              FAIL(error, "'%s' is not MAX, :MAX, MIN: or MIN:MAX", text);
    ok = ok && (!*min || parse_size(min, &range->min, error));
    ok = ok && (!*max || parse_size(max, &range->max, error));
    string_list_free(&bounds);
    range->min = MAX(range->min, 1);
    if (ok && range->min > range->max)
        return FAIL(error, "the minimum size, %zu, is above the maximum, %zu", range->min,
                    range->max);
    return ok;
}

bool parse_shape(const char *text, struct shape *shape, struct error *error)
{
    struct string_list extents = string_split(text, "xX");
    bool ok = extents.count <= MAX_EXTENTS || FAIL(error, "more than %d extents", MAX_EXTENTS);
    for (size_t i = 0; ok && i < extents.count; i++)
        ok = parse_int(extents.items[i], 1, INT_MAX, &shape->extents[i], error);
    shape->count = ok ? (int)extents.count : 0;
    string_list_free(&extents);
    return ok || FAIL_IN(error, "'%s' is not a shape such as 4x8", text);
}

size_t get_shape_volume(const struct shape *shape)
{
    size_t volume = 1;
    for (int i = 0; i < shape->count; i++)
        volume = multiply_saturating(volume, (size_t)shape->extents[i]);
    return volume;
}

struct short_string format_size(size_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= 1024; unit++)
        value /= 1024;
    struct short_string result = {.text = ""};
    string_append(result.text, sizeof result.text, "%.4g %s", value, units[unit]);
    return result;
}

struct short_string format_shape(const struct shape *shape)
{
    struct short_string result = {.text = ""};
    for (int i = 0; i < shape->count; i++)
        string_append(result.text, sizeof result.text, "%s%d", i ? "x" : "", shape->extents[i]);
    return result;
}
