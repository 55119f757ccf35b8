#include "common/runtime/graph_allgather.h"

#include "common/workload/graphs.h"

static void allocate_edges(void *argument)
{
    struct graph *graph = argument;
    graph->out.ranks = allocate_array(graph->out.offsets[graph->rank_count], sizeof(int));
}

bool allgather_graph(const struct team *team, const struct neighbors *destinations,
                     struct graph *graph, struct error *error)
{
    size_t rank_count = (size_t)team->rank_count;
    int *degrees = allocate_array(2 * rank_count, sizeof *degrees);
    int *displacements = degrees + rank_count;
    size_t *offsets = allocate_array(rank_count + 1, sizeof *offsets);
    *graph = (struct graph){.rank_count = team->rank_count, .out.offsets = offsets};
    int degree = count_non_null_neighbors(destinations);
    MPI_Allgather(&degree, 1, MPI_INT, degrees, 1, MPI_INT, team->comm);
    for (size_t rank = 0; rank < rank_count; rank++) {
        displacements[rank] = (int)MIN(offsets[rank], MAX_GRAPH_EDGES);
        offsets[rank + 1] = offsets[rank] + (size_t)degrees[rank];
    }
    bool ok = offsets[rank_count] <= MAX_GRAPH_EDGES
                  ? run_allocating_step(allocate_edges, graph, error)
                  : FAIL(error, "the graph has %zu edges, above the limit of %d",
                         offsets[rank_count], MAX_GRAPH_EDGES);
    ok = allreduce_status(team->comm, ok, error);
    if (ok && graph->out.ranks) {
        int *own_edges = graph->out.ranks + offsets[team->rank];
        for (int i = 0; i < destinations->count; i++)
            if (destinations->ranks[i] >= 0)
                *own_edges++ = destinations->ranks[i];
        MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_INT, graph->out.ranks, degrees, displacements, MPI_INT,
                       team->comm);
    }
    free(degrees);
    return ok;
}
