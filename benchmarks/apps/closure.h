/* Semi-naive transitive closure. An iteration joins the new paths (x, y) with the edges (y, z),
 * sends each (x, z) to the owner of z in one alltoallv, and discards duplicates. */
#ifndef XCHG_BENCHMARKS_APPS_CLOSURE_H
#define XCHG_BENCHMARKS_APPS_CLOSURE_H

#include "benchmarks/driver/benchmark.h"

#define DEFAULT_GRAPH "poisson:30"
#define CLOSURE_COLUMNS "exchanges", "result_nnz"

struct closure_settings {
    struct string_list matrices;
    const char *counts_path, *iterations_path; /* or null */
    int saved_iteration;                       /* 0 selects the one with the most bytes */
};

[[nodiscard]] bool closure_load(void *settings, const struct job *job,
                                struct workload_list *workloads, struct error *error);
void closure_free_workload(struct workload *workload);
extern const struct kernel closure_kernel;

#endif
