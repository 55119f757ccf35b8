/* The statistics of one algorithm at one size, over ranks and runs. */
#ifndef XCHG_BENCHMARKS_DRIVER_RESULT_H
#define XCHG_BENCHMARKS_DRIVER_RESULT_H

#include "benchmarks/driver/timing_loop.h"

/* For --slowest. Without a fault, `cause` is null and `delay_us` is NaN. */
struct straggler {
    int rank;
    const char *cause;
    double delay_us;
};

/* Complete on rank 0; on other ranks only `is_valid` is meaningful. NaN marks an unknown value. */
struct result {
    struct algorithm_plan *algorithm;
    char chosen[256]; /* the selection of `auto` */
    size_t bytes, transmitted_bytes;
    struct iteration_counts counts;
    bool is_valid;

    double avg_us, min_us, max_us;   /* over the ranks' means, as in OSU */
    double time_us, low_us, high_us; /* the slowest rank's mean: median over runs, and interval */
    double speedup;
    double setup_us, payback_calls;
    double percentile_us[MAX_PERCENTILES];
    double event_counts[MAX_EVENTS]; /* with -P: the mean per call and rank */
    struct straggler straggler;

    /* In non-blocking mode: means over ranks. The times above are then pure communication times. */
    double phase_us[PHASE_COUNT];
    double overlap_percent;

    /* Of an application; the times are medians like `time_us`. */
    double comm_us, compute_us, comm_speedup, rate;
    double columns[MAX_EXTRA_COLUMNS];

    double *rank_us;           /* each rank's mean */
    double *call_us;           /* rank 0's calls in the first run, with -z or -G */
    double *rank_event_counts; /* with -P: the mean per call, indexed by rank, then event */
};

/* Collective. Overwrites the times in `samples`. If any rank has a mismatch, all ranks get the
 * first in `samples->mismatch`. */
struct result summarize_samples(struct sample_set *samples);
void result_free(struct result *result);

/* Sets the speedups and `payback_calls`. `baseline` may be null. */
void compare_with_baseline(struct result *result, const struct result *baseline);

#endif
