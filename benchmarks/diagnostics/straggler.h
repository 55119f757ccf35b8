/* --slowest: finds the rank that delays a collective. Its own call time does not identify it,
 * because all ranks wait for a late one. */
#ifndef XCHG_BENCHMARKS_DIAGNOSTICS_STRAGGLER_H
#define XCHG_BENCHMARKS_DIAGNOSTICS_STRAGGLER_H

#include "benchmarks/driver/result.h"

/* Collective, after one size has been measured. Sets `straggler` in each algorithm's result. */
void find_stragglers(const struct benchmark_case *bench_case, struct result *results);

#endif
