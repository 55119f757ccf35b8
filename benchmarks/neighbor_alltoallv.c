/* xchg_neighbor_alltoallv: a neighborhood all-to-all with a count per edge. */
#include "benchmarks/driver/collective_main.h"

int main(int argc, char **argv)
{
    const struct collective_benchmark benchmark = {
        .collective = NEIGHBOR_ALLTOALLV,
        .title = "Neighborhood All-to-Allv",
        .nonblocking_title = "Non-blocking Neighborhood Alltoallv",
    };
    return collective_benchmark_main(&benchmark, argc, argv);
}
