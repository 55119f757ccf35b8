/* One workload, with a plan for each algorithm that is timed on it. */
#ifndef XCHG_BENCHMARKS_DRIVER_BENCHMARK_CASE_H
#define XCHG_BENCHMARKS_DRIVER_BENCHMARK_CASE_H

#include "benchmarks/driver/benchmark.h"
#include "benchmarks/driver/counters.h"

struct algorithm_plan {
    struct plan *plan;
    const struct spec *spec;
    enum call_mode mode; /* differs from --mode if the MPI library lacks it */
    double setup_us;     /* of the plan; the maximum over ranks */

    /* At the current size. */
    struct task *task;
    int call_status; /* the first XCHG_ error code of its calls */
};

struct benchmark_case {
    const struct benchmark *benchmark;
    const struct job *job;
    const struct counters *counters;
    const struct workload *workload;

    ARRAY(struct algorithm_plan) algorithms;
    bool has_baseline; /* the first algorithm; false if `vendor` is skipped */
    double density;    /* the mean of `workload->density` over ranks */

    /* While the case runs. */
    void *kernel_state;
    enum base_type type;
    struct sized_call call; /* of a collective benchmark, at the current size */
    uint64_t verified_call_count;
};

/* Collective. Plans the algorithms of a case whose first four fields are set, and adds
 * "NAME: REASON" to `skipped` for each that is omitted. Free the case also on failure. */
[[nodiscard]] bool case_plan_algorithms(struct benchmark_case *bench_case,
                                        struct string_list *skipped, struct error *error);
void case_free(struct benchmark_case *bench_case);

struct iteration_counts case_get_iteration_counts(const struct benchmark_case *bench_case,
                                                  size_t bytes);

static inline void record_call_status(struct algorithm_plan *algorithm, int status)
{
    if (status && !algorithm->call_status)
        algorithm->call_status = status;
}

/* Returns the seconds that an application spent in communication, and otherwise 0. */
static inline double case_run_iteration(const struct benchmark_case *bench_case,
                                        struct algorithm_plan *algorithm)
{
    if (!bench_case->call.args)
        return bench_case->benchmark->kernel->run_iteration(bench_case->kernel_state,
                                                            algorithm->task);
    record_call_status(algorithm, task_run(algorithm->task, bench_case->call.args));
    return 0;
}

#endif
