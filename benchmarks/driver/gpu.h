/* -d cuda and -d managed: device selection and copies. */
#ifndef XCHG_BENCHMARKS_DRIVER_GPU_H
#define XCHG_BENCHMARKS_DRIVER_GPU_H

#include "benchmarks/driver/settings.h"

/* Before MPI is initialized, as in OSU: opens device number `local rank` modulo the device count.
 */
[[nodiscard]] bool select_device(const struct settings *settings, struct error *error);

/* A blocking copy between any memory types. Exits the process if the driver reports an error. */
void copy_device_memory(void *destination, const void *source, size_t bytes);

#endif
