#include "benchmarks/driver/collective_inputs.h"

#include "common/workload/graphs.h"

#include <string.h>

static void create_cart_dims(int rank_count, struct shape *grid)
{
    MPI_Dims_create(rank_count, grid->count, grid->extents);
}

/* Returns this rank's part of `values`, an array parallel to `lists->ranks`, and sets `count`. With
 * `is_on_root`, only rank 0 has `lists` and `values`, and the call is collective. */
static int *get_local_values(const struct job *job, bool is_on_root, const struct adjacency *lists,
                             const int *values, int *count)
{
    if (!is_on_root) {
        *count = get_adjacent_ranks(lists, job->rank).count;
        int *copy = allocate_array((size_t)*count, sizeof *copy);
        return *count > 0
                   ? memcpy(copy, values + lists->offsets[job->rank], (size_t)*count * sizeof *copy)
                   : copy;
    }
    size_t rank_count = job->rank == 0 ? (size_t)job->rank_count : 0;
    int *counts = allocate_array(rank_count, sizeof *counts);
    int *displacements = allocate_array(rank_count, sizeof *displacements);
    for (size_t rank = 0; rank < rank_count; rank++) {
        counts[rank] = get_adjacent_ranks(lists, (int)rank).count;
        displacements[rank] = (int)lists->offsets[rank];
    }
    MPI_Scatter(counts, 1, MPI_INT, count, 1, MPI_INT, 0, job->world);
    int *local_values = allocate_array((size_t)*count, sizeof *local_values);
    MPI_Scatterv(values, counts, displacements, MPI_INT, local_values, *count, MPI_INT, 0,
                 job->world);
    free(counts);
    free(displacements);
    return local_values;
}

static void extract_local_graph(struct local_graph *graph, const struct job *job, bool is_on_root,
                                const struct named_graph *loaded)
{
    const struct adjacency *lists[] = {[DIRECTION_SEND] = &loaded->graph.out,
                                       [DIRECTION_RECV] = &loaded->graph.in};
    const int *weights[] = {[DIRECTION_SEND] = loaded->out_weights,
                            [DIRECTION_RECV] = loaded->in_weights};
    bool has_weights = loaded->in_weights && loaded->out_weights;
    if (is_on_root)
        has_weights = job_allreduce_max(job, has_weights) > 0;
    graph->name = loaded->name;
    graph->grid = loaded->grid;
    MPI_Bcast(graph->name.text, sizeof graph->name.text, MPI_CHAR, 0, job->world);
    for (enum direction d = DIRECTION_SEND; d < DIRECTION_COUNT; d++) {
        int *degree = &graph->degrees[d];
        graph->ranks[d] = get_local_values(job, is_on_root, lists[d], lists[d]->ranks, degree);
        if (has_weights)
            graph->weights[d] = get_local_values(job, is_on_root, lists[d], weights[d], degree);
    }
}

bool local_graph_load(struct local_graph *graph, const struct job *job, const char *text,
                      struct error *error)
{
    bool is_on_root = graph_get_path(text) != nullptr;
    struct graph_request request = {.rank_count = job->rank_count,
                                    .seed = job->settings.seed,
                                    .is_local_only = !is_on_root,
                                    .rank = job->rank,
                                    .create_cart_dims = create_cart_dims};
    struct named_graph loaded = {};
    bool is_loaded_locally =
        (is_on_root && job->rank > 0) || graph_load(text, &request, &loaded, error);
    bool ok = job_allreduce_status(job, is_loaded_locally, error);
    *graph = (struct local_graph){};
    if (ok)
        extract_local_graph(graph, job, is_on_root, &loaded);
    if (is_loaded_locally)
        named_graph_free(&loaded);
    return ok;
}

void local_graph_free(struct local_graph *graph)
{
    for (enum direction d = DIRECTION_SEND; d < DIRECTION_COUNT; d++) {
        free(graph->ranks[d]);
        free(graph->weights[d]);
    }
}

struct neighborhood local_graph_get_neighborhood(const struct local_graph *graph)
{
    return (struct neighborhood){
        .sources = {.count = graph->degrees[DIRECTION_RECV], .ranks = graph->ranks[DIRECTION_RECV]},
        .destinations = {.count = graph->degrees[DIRECTION_SEND],
                         .ranks = graph->ranks[DIRECTION_SEND]}};
}

/* Rank 0's table has a row per origin, or in a gather one entry per origin. */
static void scatter_counts_table(struct local_counts *counts, const struct job *job, bool per_rank)
{
    int rank_count = job->rank_count;
    int *row = allocate_array((size_t)rank_count, sizeof *row);
    int *column = allocate_array((size_t)rank_count, sizeof *column);
    int row_length = per_rank ? 1 : rank_count;
    MPI_Scatter(counts->distribution.table, row_length, MPI_INT, row, row_length, MPI_INT, 0,
                job->world);
    for (int peer = row_length; peer < rank_count; peer++)
        row[peer] = row[0];
    MPI_Alltoall(row, 1, MPI_INT, column, 1, MPI_INT, job->world);
    counts->table_bytes[DIRECTION_SEND] = row;
    counts->table_bytes[DIRECTION_RECV] = column;
    counts_free(&counts->distribution);
}

bool local_counts_load(struct local_counts *counts, const struct job *job,
                       enum collective collective, const char *text, struct error *error)
{
    *counts = (struct local_counts){};
    struct counts *distribution = &counts->distribution;
    bool is_on_root = counts_get_path(text) != nullptr;
    auto parse = is_gather(collective) ? counts_parse_per_rank : counts_parse;
    bool ok = (is_on_root && job->rank > 0) ||
              parse(distribution, text, job->rank_count, (uint64_t)job->settings.seed, error) ||
              FAIL_IN(error, "--counts");
    if (!job_allreduce_status(job, ok, error))
        return false;
    if (distribution->kind != COUNTS_EQUAL)
        string_append(counts->name.text, sizeof counts->name.text, "%s", distribution->label);
    MPI_Bcast(counts->name.text, sizeof counts->name.text, MPI_CHAR, 0, job->world);
    if (is_on_root)
        scatter_counts_table(counts, job, is_gather(collective));
    return true;
}

void local_counts_free(struct local_counts *counts)
{
    counts_free(&counts->distribution);
    for (enum direction d = DIRECTION_SEND; d < DIRECTION_COUNT; d++)
        free(counts->table_bytes[d]);
}
