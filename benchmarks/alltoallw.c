/* xchg_alltoallw: every rank sends a block to every rank, with a count and type per peer. */
#include "benchmarks/driver/collective_main.h"

int main(int argc, char **argv)
{
    const struct collective_benchmark benchmark = {
        .collective = ALLTOALLW,
        .title = "All-to-Allw Personalized Exchange",
        .nonblocking_title = "Non-blocking All-to-Allw Personalized Exchange",
    };
    return collective_benchmark_main(&benchmark, argc, argv);
}
