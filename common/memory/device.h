/* GPU memory, through a CUDA driver that is loaded at run time. All functions are thread-safe, and
 * need no current context. */
#ifndef XCHG_MEMORY_DEVICE_H
#define XCHG_MEMORY_DEVICE_H

#include "common/base/error.h"
#include "common/memory/driver_detection.h"

#include <stddef.h>

enum memory_type {
    MEMORY_HOST,
    MEMORY_CUDA,
    MEMORY_MANAGED,
    MEMORY_UNKNOWN, /* not CUDA's, but another GPU driver is loaded; only MPI may access it */
    MEMORY_TYPE_COUNT
};

/* Whether a GPU driver is loaded by now. Local: ranks may differ. False with XCHG_HOST_BUFFERS=1.
 */
static inline bool may_have_device_memory()
{
    return get_loaded_gpu_drivers() != 0;
}

/* Whether a driver other than CUDA's is loaded, so that pointers cannot be classified. */
static inline bool has_foreign_gpu_driver()
{
    return get_loaded_gpu_drivers() & GPU_DRIVER_FOREIGN;
}

/* Never loads or initializes a driver. Pinned memory is MEMORY_HOST. */
enum memory_type get_memory_type(const void *pointer);

/* For a program that owns its device: initializes the driver, and makes the primary context of
 * device `local_rank` modulo the device count current. The functions below need either this or a
 * device pointer that get_memory_type has seen. */
[[nodiscard]] bool device_open(int local_rank, struct error *error);

/* `type` is MEMORY_CUDA or MEMORY_MANAGED. The allocators return null on failure. */
[[nodiscard]] void *device_allocate(size_t bytes, enum memory_type type);
void device_free(void *pointer);

/* Page-locked host memory. */
[[nodiscard]] void *pinned_allocate(size_t bytes);
void pinned_free(void *pointer);

/* Enqueues a copy between any memory types. The process's copies run in order, on one stream. */
void device_copy_async(void *to, const void *from, size_t bytes);

/* Whether device_synchronize would have to wait. */
bool device_is_busy();

/* Waits for all enqueued copies. False if one has failed since this thread's previous call. */
[[nodiscard]] bool device_synchronize();

#endif
