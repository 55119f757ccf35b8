/* A workload of a collective benchmark, and the buffer layouts that it has at each size. */
#ifndef XCHG_BENCHMARKS_DRIVER_COLLECTIVE_WORKLOAD_H
#define XCHG_BENCHMARKS_DRIVER_COLLECTIVE_WORKLOAD_H

#include "benchmarks/driver/benchmark.h"
#include "benchmarks/driver/collective_inputs.h"

/* The `data` of a struct workload. */
struct collective_workload {
    enum collective collective;
    const struct local_graph *graph;   /* of a neighborhood collective */
    const struct local_counts *counts; /* of a v or w form; null for the halo of `graph` */
};

struct call_layout {
    struct block_type element;
    struct buffer_layout buffers[DIRECTION_COUNT];
};

/* Maxima over the sizes and types of a sweep. */
struct buffer_sizes {
    size_t buffer_bytes[DIRECTION_COUNT];
    size_t block_bytes;
    double density; /* at the last size */
};

/* Collective. Checks that every size can run, and appends the workload, also on failure. */
[[nodiscard]] bool add_collective_workload(const struct job *job, struct collective_workload source,
                                           struct workload_list *workloads, struct error *error);
void free_collective_workload(struct workload *workload);

struct problem make_workload_problem(const struct job *job, const struct workload *workload);

/* Free the layout also on failure. */
[[nodiscard]] bool call_layout_init(struct call_layout *layout, const struct job *job,
                                    const struct workload *workload, enum base_type type,
                                    size_t bytes, struct error *error);
void call_layout_free(struct call_layout *layout);

/* For the sizes up to `max_bytes` of a workload that add_collective_workload has accepted. */
struct buffer_sizes get_buffer_sizes(const struct job *job, const struct workload *workload,
                                     size_t max_bytes);
size_t estimate_workload_memory(const struct job *job, const struct workload *workload,
                                size_t max_bytes);

#endif
