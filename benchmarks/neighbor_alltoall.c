/* xchg_neighbor_alltoall: every rank sends a block of the same size along each edge of a graph. */
#include "benchmarks/driver/collective_main.h"

int main(int argc, char **argv)
{
    const struct collective_benchmark benchmark = {
        .collective = NEIGHBOR_ALLTOALL,
        .title = "Neighborhood Alltoall",
        .nonblocking_title = "Non-blocking Neighborhood Alltoall",
    };
    return collective_benchmark_main(&benchmark, argc, argv);
}
