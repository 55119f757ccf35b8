/* xchg_neighbor_alltoallw: a neighborhood all-to-all with a count and type per edge. */
#include "benchmarks/driver/collective_main.h"

int main(int argc, char **argv)
{
    const struct collective_benchmark benchmark = {
        .collective = NEIGHBOR_ALLTOALLW,
        .title = "Neighborhood All-to-Allw",
        .nonblocking_title = "Non-blocking Neighborhood Alltoallw",
    };
    return collective_benchmark_main(&benchmark, argc, argv);
}
