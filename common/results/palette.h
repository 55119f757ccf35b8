/* The color of each algorithm, shared by all figures. */
#ifndef XCHG_RESULTS_PALETTE_H
#define XCHG_RESULTS_PALETTE_H

#include <stdio.h>

/* Returns "#rrggbb". It depends only on the name in `spec`, not on the parameters. */
const char *get_algorithm_color(const char *spec);

/* Writes the palette as the gnuplot function algorithm_color(spec), which returns 0xrrggbb. */
void write_gnuplot_palette(FILE *stream);

#endif
