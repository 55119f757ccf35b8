/* Times all algorithms at one size, on the same buffers and with their runs interleaved. */
#ifndef XCHG_BENCHMARKS_DRIVER_MEASURE_H
#define XCHG_BENCHMARKS_DRIVER_MEASURE_H

#include "benchmarks/driver/result.h"

/* Collective. Fills one result per algorithm. A validation failure does not make this fail: it
 * clears the result's `is_valid`, and the first one is described in `mismatch`. */
[[nodiscard]] bool measure_size(struct benchmark_case *bench_case, size_t bytes,
                                struct result *results, struct error *mismatch,
                                struct error *error);

#endif
