/* Compares a run's memory requirement with what is available, before it is allocated. */
#ifndef XCHG_BENCHMARKS_DRIVER_MEMORY_LIMITS_H
#define XCHG_BENCHMARKS_DRIVER_MEMORY_LIMITS_H

#include "benchmarks/driver/job.h"

/* Collective. Checks that every rank can allocate `bytes` more, `shared_bytes` of them in
 * /dev/shm. */
[[nodiscard]] bool check_available_memory(const struct job *job, size_t bytes, size_t shared_bytes,
                                          struct error *error);

/* The peak resident size of this process after it has allocated `additional_bytes`. */
double estimate_peak_bytes(double additional_bytes);

#endif
