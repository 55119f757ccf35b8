/* xchg_allgatherv: every rank sends the same block to every rank, with a count per origin. */
#include "benchmarks/driver/collective_main.h"

int main(int argc, char **argv)
{
    const struct collective_benchmark benchmark = {
        .collective = ALLGATHERV,
        .title = "Allgatherv",
        .nonblocking_title = "Non-blocking Allgatherv",
    };
    return collective_benchmark_main(&benchmark, argc, argv);
}
