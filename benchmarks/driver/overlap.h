/* The second loop of OSU's non-blocking benchmarks: start a call, compute, then wait for it. */
#ifndef XCHG_BENCHMARKS_DRIVER_OVERLAP_H
#define XCHG_BENCHMARKS_DRIVER_OVERLAP_H

#include "benchmarks/driver/benchmark_case.h"

/* PHASE_OVERALL spans the others. */
enum overlap_phase {
    PHASE_OVERALL,
    PHASE_COMPUTE,
    PHASE_START,
    PHASE_TEST,
    PHASE_WAIT,
    PHASE_COUNT
};

/* Runs one call with `compute_seconds` of computation, divided by the test calls of -t, and stores
 * the duration of each phase. */
void time_overlapped_call(const struct benchmark_case *bench_case, struct algorithm_plan *algorithm,
                          double compute_seconds, double phase_seconds[PHASE_COUNT]);

/* The percentage of the pure communication time that the computation hides, by OSU's formula. */
double compute_overlap_percent(const double phase_us[PHASE_COUNT], double pure_us);

#endif
