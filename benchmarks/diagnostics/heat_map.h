/* The heat map of xchg_pairs -o. */
#ifndef XCHG_BENCHMARKS_DIAGNOSTICS_HEAT_MAP_H
#define XCHG_BENCHMARKS_DIAGNOSTICS_HEAT_MAP_H

#include "benchmarks/diagnostics/pair_table.h"

/* Draws one panel per table in a .png, .svg or .pdf file. */
[[nodiscard]] bool draw_heat_maps(const struct pair_table *tables, size_t table_count,
                                  const char *clock_name, const char *path, struct error *error);

#endif
