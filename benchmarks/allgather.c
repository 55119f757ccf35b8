/* xchg_allgather: every rank sends the same block to every rank. */
#include "benchmarks/driver/collective_main.h"

int main(int argc, char **argv)
{
    const struct collective_benchmark benchmark = {
        .collective = ALLGATHER,
        .title = "Allgather",
        .nonblocking_title = "Non-blocking Allgather",
    };
    return collective_benchmark_main(&benchmark, argc, argv);
}
