/* xchg_neighbor_allgather: every rank sends the same block to each of its neighbors in a graph. */
#include "benchmarks/driver/collective_main.h"

int main(int argc, char **argv)
{
    const struct collective_benchmark benchmark = {
        .collective = NEIGHBOR_ALLGATHER,
        .title = "Neighborhood Allgather",
        .nonblocking_title = "Non-blocking Neighborhood Allgather",
    };
    return collective_benchmark_main(&benchmark, argc, argv);
}
