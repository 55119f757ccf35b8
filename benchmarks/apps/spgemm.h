/* C = A B, distributed by rows: each rank gathers the stripes of B that its rows of A refer to, and
 * multiplies. */
#ifndef XCHG_BENCHMARKS_APPS_SPGEMM_H
#define XCHG_BENCHMARKS_APPS_SPGEMM_H

#include "benchmarks/driver/benchmark.h"

#define SPGEMM_COLUMNS "padding_bytes", "result_nnz", "result_norm"

struct spgemm_settings {
    struct string_list matrices;
    enum collective *collective; /* points into the struct benchmark */
};

[[nodiscard]] bool spgemm_load(void *settings, const struct job *job,
                               struct workload_list *workloads, struct error *error);
void spgemm_free_workload(struct workload *workload);
extern const struct kernel spgemm_kernel;

#endif
