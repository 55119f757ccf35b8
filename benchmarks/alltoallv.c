/* xchg_alltoallv: every rank sends a block to every rank, with a count per peer. */
#include "benchmarks/driver/collective_main.h"

int main(int argc, char **argv)
{
    const struct collective_benchmark benchmark = {
        .collective = ALLTOALLV,
        .title = "All-to-Allv Personalized Exchange",
        .nonblocking_title = "Non-blocking All-to-Allv Personalized Exchange",
    };
    return collective_benchmark_main(&benchmark, argc, argv);
}
