/* xchg_alltoall: every rank sends a block of the same size to every rank. */
#include "benchmarks/driver/collective_main.h"

int main(int argc, char **argv)
{
    const struct collective_benchmark benchmark = {
        .collective = ALLTOALL,
        .title = "All-to-All Personalized Exchange",
        .nonblocking_title = "Non-blocking All-to-All",
    };
    return collective_benchmark_main(&benchmark, argc, argv);
}
