/* The main function of the ten collective benchmarks. */
#ifndef XCHG_BENCHMARKS_DRIVER_COLLECTIVE_MAIN_H
#define XCHG_BENCHMARKS_DRIVER_COLLECTIVE_MAIN_H

#include "common/schedule/collective.h"

struct collective_benchmark {
    enum collective collective;
    const char *title, *nonblocking_title; /* OSU's, between "MPI" and "Latency Test" */
};

/* Returns the exit status. */
int collective_benchmark_main(const struct collective_benchmark *description, int argc,
                              char **argv);

#endif
