/* The message sizes at which a workload runs. */
#ifndef XCHG_BENCHMARKS_DRIVER_SWEEP_H
#define XCHG_BENCHMARKS_DRIVER_SWEEP_H

#include "benchmarks/driver/benchmark.h"

constexpr int MAX_SWEEP_SIZES = 64;

struct size_list {
    int count;
    size_t bytes[MAX_SWEEP_SIZES];
};

/* Ascending, without the sizes below one element of `type`. */
struct size_list list_sweep_sizes(const struct settings *settings, const struct workload *workload,
                                  enum base_type type);

/* Collective. Checks the sizes and types of `job->settings`, applies -M, and loads the file of
 * -D indx:. */
[[nodiscard]] bool prepare_sweep(struct job *job, enum collective collective, struct error *error);

#endif
