#include "tools/report/markup.h"

#include <stdarg.h>
#include <string.h>

static void write_escaped_text(FILE *stream, const char *text)
{
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(stream, "&#%d;", *text);
        else
            fputc(*text, stream);
    }
}

void write_markup(FILE *stream, const char *markup, ...)
{
    va_list arguments;
    va_start(arguments, markup);
    for (const char *placeholder; (placeholder = strstr(markup, "%s")); markup = placeholder + 2) {
        fwrite(markup, 1, (size_t)(placeholder - markup), stream);
        write_escaped_text(stream, va_arg(arguments, const char *));
    }
    va_end(arguments);
    fputs(markup, stream);
}

static void write_base64(FILE *stream, FILE *data)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (;;) {
        unsigned char bytes[3] = {};
        size_t byte_count = fread(bytes, 1, sizeof bytes, data);
        if (byte_count == 0)
            return;
        int bits = bytes[0] << 16 | bytes[1] << 8 | bytes[2];
        for (size_t i = 0; i < 4; i++)
            fputc(i <= byte_count ? alphabet[bits >> (18 - 6 * i) & 63] : '=', stream);
    }
}

void write_image(FILE *stream, FILE *image, const char *type, const char *description)
{
    write_markup(stream, "<img alt=\"%s\" src=\"data:%s;base64,", description, type);
    write_base64(stream, image);
    fputs("\">\n", stream);
}
