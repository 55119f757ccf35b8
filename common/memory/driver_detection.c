/* The dynamic linker appends each library to its link map, so the last entry's `l_next` shows any
 * later dlopen in one load. That entry must never be freed, and pinning one of the program's
 * libraries would change what its dlclose does. So one of glibc's empty compatibility libraries is
 * loaded as a sentinel. When those run out, each call compares the linker's load count instead. */
#include "common/memory/driver_detection.h"

#include "common/base/environment.h"
#include "common/base/memory.h"
#include "common/memory/cuda_driver.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <string.h>

static struct link_map unscanned_library;
static struct link_map *const always_scan = &unscanned_library;
static struct link_map *const never_scan = nullptr;

struct driver_detection driver_detection = {.next_library = &always_scan};

static int copy_load_count(struct dl_phdr_info *info, size_t, void *load_count)
{
    *(unsigned long long *)load_count = info->dlpi_adds;
    return 1;
}

static struct link_map *const *load_sentinel()
{
    static const char *const names[] = {LIBANL_SO, LIBUTIL_SO, LIBNSS_FILES_SO, LIBNSS_DNS_SO,
                                        LIBRT_SO,  LIBDL_SO,   LIBPTHREAD_SO};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        struct link_map *entry = nullptr;
        void *library = dlopen(names[i], RTLD_LAZY);
        if (library && dlinfo(library, RTLD_DI_LINKMAP, &entry) == 0 && !entry->l_next)
            return &entry->l_next;
    }
    return &always_scan;
}

static int match_library_path(struct dl_phdr_info *info, size_t, void *name)
{
    return memmem(info->dlpi_name, strlen(info->dlpi_name), name, strcspn(name, ".")) != nullptr;
}

/* For an absent library dlopen would search every directory of the library path. */
static bool is_library_loaded(const char *name)
{
    if (!dl_iterate_phdr(match_library_path, (void *)name))
        return false;
    void *library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (library)
        dlclose(library);
    return library;
}

void assume_host_buffers()
{
    driver_detection.drivers = 0;
    driver_detection.next_library = &never_scan;
}

/* Takes no lock, since a library's constructor may get here with the linker's lock held.
 * Concurrent scans are harmless. */
void scan_loaded_libraries()
{
    static atomic_ullong scanned_load_count;
    unsigned long long load_count = 0;
    dl_iterate_phdr(copy_load_count, &load_count);
    if (load_count == scanned_load_count)
        return;
    if (is_environment_flag_set("XCHG_HOST_BUFFERS")) {
        assume_host_buffers();
        return;
    }
    struct link_map *const *next_library = load_sentinel();
    if (is_library_loaded(CUDA_LIBRARY_NAME))
        driver_detection.drivers |= GPU_DRIVER_CUDA;
    /* HIP runs on HSA, and Level Zero is Intel's. */
    if (is_library_loaded("libhsa-runtime64.so.1") || is_library_loaded("libze_loader.so.1"))
        driver_detection.drivers |= GPU_DRIVER_FOREIGN;
    driver_detection.next_library = next_library;
    scanned_load_count = load_count;
}
