/* The kernel of the collective benchmarks: one call on buffers that are allocated once, for the
 * largest size. Its workloads come from add_collective_workload. */
#ifndef XCHG_BENCHMARKS_DRIVER_COLLECTIVE_KERNEL_H
#define XCHG_BENCHMARKS_DRIVER_COLLECTIVE_KERNEL_H

#include "benchmarks/driver/benchmark.h"

extern const struct kernel collective_kernel;

#endif
