/* xchg_neighbor_allgatherv: a neighborhood allgather with a count per origin. */
#include "benchmarks/driver/collective_main.h"

int main(int argc, char **argv)
{
    const struct collective_benchmark benchmark = {
        .collective = NEIGHBOR_ALLGATHERV,
        .title = "Neighborhood Allgatherv",
        .nonblocking_title = "Non-blocking Neighborhood Allgatherv",
    };
    return collective_benchmark_main(&benchmark, argc, argv);
}
