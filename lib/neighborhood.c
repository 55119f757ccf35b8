#include "lib/neighborhood.h"

#include "common/base/memory.h"

static_assert(MPI_PROC_NULL < 0, "a neighborhood marks MPI_PROC_NULL by a negative rank");

static struct neighbors read_cartesian_neighbors(MPI_Comm comm)
{
    int dimension_count = 0;
    MPI_Cartdim_get(comm, &dimension_count);
    int *ranks = allocate_array(2 * (size_t)dimension_count, sizeof *ranks);
    for (size_t i = 0; i < (size_t)dimension_count; i++)
        MPI_Cart_shift(comm, (int)i, 1, &ranks[2 * i], &ranks[2 * i + 1]);
    return (struct neighbors){.count = 2 * dimension_count, .ranks = ranks};
}

static struct neighbors read_graph_neighbors(MPI_Comm comm)
{
    int rank = 0;
    int count = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Graph_neighbors_count(comm, rank, &count);
    int *ranks = allocate_array((size_t)count, sizeof *ranks);
    MPI_Graph_neighbors(comm, rank, count, ranks);
    return (struct neighbors){.count = count, .ranks = ranks};
}

static struct neighborhood read_distributed_neighbors(MPI_Comm comm)
{
    int in_degree = 0;
    int out_degree = 0;
    MPI_Dist_graph_neighbors_count(comm, &in_degree, &out_degree, &(int){});
    int *ranks = allocate_array(2 * ((size_t)in_degree + (size_t)out_degree), sizeof *ranks);
    int *weights = ranks + in_degree + out_degree;
    MPI_Dist_graph_neighbors(comm, in_degree, ranks, weights, out_degree, ranks + in_degree,
                             weights + in_degree);
    return (struct neighborhood){.sources = {.count = in_degree, .ranks = ranks},
                                 .destinations = {.count = out_degree, .ranks = ranks + in_degree}};
}

/* Both lists are in one allocation, which starts with the sources. */
bool read_neighborhood(MPI_Comm comm, struct neighborhood *neighborhood)
{
    int topology = MPI_UNDEFINED;
    MPI_Topo_test(comm, &topology);
    if (topology == MPI_DIST_GRAPH) {
        *neighborhood = read_distributed_neighbors(comm);
    } else if (topology != MPI_UNDEFINED) {
        struct neighbors neighbors =
            topology == MPI_CART ? read_cartesian_neighbors(comm) : read_graph_neighbors(comm);
        *neighborhood = (struct neighborhood){
            .sources = neighbors, .destinations = neighbors, .is_cartesian = topology == MPI_CART};
    }
    return topology != MPI_UNDEFINED;
}

void neighborhood_free(struct neighborhood *neighborhood)
{
    free((int *)neighborhood->sources.ranks);
}
