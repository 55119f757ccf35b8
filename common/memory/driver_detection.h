/* Which GPU drivers the process has loaded, cheaply enough to query on every collective call. */
#ifndef XCHG_MEMORY_DRIVER_DETECTION_H
#define XCHG_MEMORY_DRIVER_DETECTION_H

#include <stdatomic.h>

enum gpu_driver : unsigned { GPU_DRIVER_CUDA = 1, GPU_DRIVER_FOREIGN = 2 };

struct link_map;

extern struct driver_detection {
    /* Points to a null pointer as long as no library has been loaded since the last scan. */
    struct link_map *const *_Atomic next_library;
    atomic_uint drivers;
} driver_detection __attribute__((visibility("hidden")));

void scan_loaded_libraries();

/* Has the effect of XCHG_HOST_BUFFERS=1. */
void assume_host_buffers();

/* A mask of enum gpu_driver; always 0 with XCHG_HOST_BUFFERS=1. */
static inline unsigned get_loaded_gpu_drivers()
{
    if (__atomic_load_n(atomic_load_explicit(&driver_detection.next_library, memory_order_acquire),
                        __ATOMIC_RELAXED))
        scan_loaded_libraries();
    return atomic_load_explicit(&driver_detection.drivers, memory_order_relaxed);
}

#endif
