/* The charts of -G: rank 0's time per call, for each size and for all sizes in 3-D. */
#ifndef XCHG_BENCHMARKS_OUTPUT_CHARTS_H
#define XCHG_BENCHMARKS_OUTPUT_CHARTS_H

#include "benchmarks/output/series.h"

/* `series_index` numbers the series of the run from 0. */
[[nodiscard]] bool draw_charts(const struct series *series, int series_index, struct error *error);

#endif
