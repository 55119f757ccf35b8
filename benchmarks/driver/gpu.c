#include "benchmarks/driver/gpu.h"

#include "common/vendor/cuda_support.h"

#include <limits.h>

/* In OSU's order of precedence. */
static const char *const local_rank_variables[] = {
    "MV2_COMM_WORLD_LOCAL_RANK",
    "MVP_COMM_WORLD_LOCAL_RANK",
    "OMPI_COMM_WORLD_LOCAL_RANK",
    "MPI_LOCALRANKID",
    "SLURM_PROCID",
    "LOCAL_RANK",
};

/* 0 if the launcher sets none of the variables. */
static bool get_local_rank(int *local_rank, struct error *error)
{
    *local_rank = 0;
    for (size_t i = 0; i < ARRAY_SIZE(local_rank_variables); i++) {
        const char *value = getenv(local_rank_variables[i]);
        if (value)
            return parse_int(value, 0, INT_MAX, local_rank, error) ||
                   FAIL_IN(error, "%s", local_rank_variables[i]);
    }
    return true;
}

bool select_device(const struct settings *settings, struct error *error)
{
    int local_rank = 0;
    if (settings->shared_buffers)
        return FAIL(error, "-d cannot be combined with --buffers shared");
    assume_cuda_aware_vendor();
    return (get_local_rank(&local_rank, error) && device_open(local_rank, error)) ||
           FAIL_IN(error, "-d");
}

void copy_device_memory(void *destination, const void *source, size_t bytes)
{
    device_copy_async(destination, source, bytes);
    if (!device_synchronize()) {
        log_message("the CUDA driver failed to copy %zu bytes", bytes);
        exit(STATUS_FAILURE);
    }
}
