/* One rank's part of a graph, and its expected closure. Vertices are distributed evenly in a random
 * order. A path belongs to the owner of its last vertex, and an edge to the owner of its source. */
#ifndef XCHG_BENCHMARKS_APPS_CLOSURE_INPUT_H
#define XCHG_BENCHMARKS_APPS_CLOSURE_INPUT_H

#include "benchmarks/apps/pair_set.h"
#include "benchmarks/driver/job.h"

struct vertex_owner {
    int rank;
    uint32_t local_index;
};

/* Computed by breadth-first search, without the algorithms under test. It gives the buffer sizes,
 * and each run is checked against it. */
struct closure_reference {
    size_t pair_count;
    uint64_t hash; /* as pair_set_compute_hash */
    size_t iteration_count;
    int *counts; /* pairs sent, by iteration and destination rank */
    size_t max_frontier_size, max_send_count, max_recv_count; /* pairs per iteration */
};

struct closure_input {
    struct short_string name;
    size_t vertex_count, local_vertex_count;
    uint32_t *local_vertices; /* global vertex, by local index */
    size_t *edge_offsets;     /* local_vertex_count + 1 entries */
    struct vertex_owner *edge_targets;
    struct closure_reference reference;
};

/* Collective; fails on all ranks. Only rank 0 reads `source`. Call closure_input_free also on
 * failure. */
[[nodiscard]] bool closure_input_load(struct closure_input *input, const char *source,
                                      const struct job *job, struct error *error);
void closure_input_free(struct closure_input *input);

#endif
