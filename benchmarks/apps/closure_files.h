/* The extra output files of xchg_closure. Functions that return bool are collective, and fail on
 * all ranks. */
#ifndef XCHG_BENCHMARKS_APPS_CLOSURE_FILES_H
#define XCHG_BENCHMARKS_APPS_CLOSURE_FILES_H

#include "benchmarks/apps/closure_input.h"
#include "common/results/csv_writer.h"

/* Writes the block sizes of one iteration as a --counts file. `iteration` counts from 1; 0 selects
 * the one with the most bytes. */
[[nodiscard]] bool closure_save_counts(const struct closure_input *input, int iteration,
                                       const char *path, const struct job *job,
                                       struct error *error);

/* In seconds. `total` includes both collectives. */
struct iteration_time {
    double total, alltoall, alltoallv;
};

struct algorithm_times {
    const char *algorithm;
    struct iteration_time *times;
};

/* The time of each iteration, in each algorithm's last run. */
struct closure_log {
    const struct closure_input *input;
    const struct job *job;
    const char *path; /* or null, for no file */
    struct csv_writer csv;
    ARRAY(struct algorithm_times) algorithms;
};

[[nodiscard]] bool closure_log_open(struct closure_log *log, struct error *error);

/* Returns the array of times for `algorithm`, which is compared by address. */
struct iteration_time *closure_log_get_times(struct closure_log *log, const char *algorithm);

[[nodiscard]] bool closure_log_write(struct closure_log *log, struct error *error);
void closure_log_free(struct closure_log *log);

#endif
