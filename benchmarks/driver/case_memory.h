/* The memory requirement of a planned benchmark case. */
#ifndef XCHG_BENCHMARKS_DRIVER_CASE_MEMORY_H
#define XCHG_BENCHMARKS_DRIVER_CASE_MEMORY_H

#include "benchmarks/driver/benchmark_case.h"

/* Collective. If the case does not fit, the error names the largest size that does. */
[[nodiscard]] bool case_check_memory(const struct benchmark_case *bench_case, struct error *error);

/* Collective. Prints the output of --dry-run. */
void case_print_dry_run(const struct benchmark_case *bench_case);

#endif
