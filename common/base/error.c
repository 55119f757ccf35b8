#include "common/base/error.h"

#include "common/base/text.h"

#include <stdio.h>

void error_set(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_into_buffer(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
}

void error_prefix(struct error *error, const char *format, ...)
{
    struct error context;
    const struct error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    format_into_buffer(context.text, sizeof context.text, format, arguments);
    va_end(arguments);
    error_set(error, "%s: %s", context.text, cause.text);
}

void log_message(const char *format, ...)
{
    char text[2 * sizeof(struct error)];
    va_list arguments;
    va_start(arguments, format);
    format_into_buffer(text, sizeof text, format, arguments);
    va_end(arguments);
    /* One write, so that lines from several ranks do not interleave. */
    fprintf(stderr, "xchg: %s\n", text);
}
