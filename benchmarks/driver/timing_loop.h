/* The loops that time, verify and count one algorithm at one size. All are collective. */
#ifndef XCHG_BENCHMARKS_DRIVER_TIMING_LOOP_H
#define XCHG_BENCHMARKS_DRIVER_TIMING_LOOP_H

#include "benchmarks/driver/overlap.h"

/* This rank's measurements of one algorithm at one size. */
struct sample_set {
    struct benchmark_case *bench_case;
    struct algorithm_plan *algorithm;
    size_t bytes;
    struct iteration_counts counts;

    double *run_seconds, *run_comm_seconds; /* by run: the mean per call */
    double phase_seconds[PHASE_COUNT];      /* in non-blocking mode: the mean per call */
    double setup_seconds;                   /* of the task, and of the trial calls of `auto` */
    double *call_seconds;                   /* every timed call, with -z or -G; otherwise null */
    double event_counts[MAX_EVENTS];        /* the mean per call */
    double columns[MAX_EXTRA_COLUMNS];      /* of the last verified call */
    bool is_valid;
    struct error mismatch; /* the first one */
};

struct sample_set sample_set_create(struct benchmark_case *bench_case,
                                    struct algorithm_plan *algorithm, size_t bytes);

/* Also frees the task. */
void sample_set_free(struct sample_set *samples);

/* Creates the algorithm's task for the current size, and lets `auto` finish its trial calls. */
[[nodiscard]] bool prepare_task(struct sample_set *samples, struct error *error);

void run_verified_call(struct sample_set *samples);

/* Fails if the clock is too coarse to measure the run. */
[[nodiscard]] bool time_run(struct sample_set *samples, int run_index, struct error *error);

/* Runs loops of its own, so that reading the PAPI counters does not affect the times. */
void count_events(struct sample_set *samples);

#endif
