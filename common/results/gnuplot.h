/* Renders one figure by running gnuplot on a generated script. */
#ifndef XCHG_RESULTS_GNUPLOT_H
#define XCHG_RESULTS_GNUPLOT_H

#include "common/base/text.h"

#include <stdio.h>

struct gnuplot {
    FILE *script; /* the caller writes commands to this stream */
    char *script_text;
    size_t script_length;
    const char *path;
};

/* The extension of `path` selects PNG, SVG or PDF; a null path selects text on standard output.
 * `width` and `height` are in pixels. Enhanced text is off, so labels are rendered literally. */
[[nodiscard]] bool gnuplot_open(struct gnuplot *plot, const char *path, int width, int height,
                                struct error *error);

/* Checks the extension of `path`, for programs that plot only after a long run. */
[[nodiscard]] bool gnuplot_check_path(const char *path, struct error *error);

/* Writes `text` as an escaped string literal. */
void gnuplot_write_string(const struct gnuplot *plot, const char *text);

/* Writes the line `COMMAND "text"`, as in gnuplot_write_command(plot, "set title", title). */
void gnuplot_write_command(const struct gnuplot *plot, const char *command, const char *text);

/* Runs gnuplot. An existing file is replaced only by a complete figure. */
[[nodiscard]] bool gnuplot_close(struct gnuplot *plot, struct error *error);

/* Instead of gnuplot_close: returns the figure as a temporary file to read and close, or null. */
FILE *gnuplot_render(struct gnuplot *plot, struct error *error);

#endif
