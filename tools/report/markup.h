/* XML and HTML output that escapes all interpolated text. */
#ifndef XCHG_TOOLS_REPORT_MARKUP_H
#define XCHG_TOOLS_REPORT_MARKUP_H

#include "common/base/error.h"

#include <stdio.h>

/* Replaces each %s in `markup` by the next argument, escaped. No other conversion is supported. */
void write_markup(FILE *stream, const char *markup, ...) PRINTF_LIKE(2);

/* Writes an <img> with a data: URL. Browsers run no scripts in an image. */
void write_image(FILE *stream, FILE *image, const char *type, const char *description);

#endif
