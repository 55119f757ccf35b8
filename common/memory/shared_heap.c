#include "common/memory/shared_heap.h"

#include "common/base/error.h"
#include "common/base/memory.h"
#include "common/memory/page_map.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Small enough that the heaps of a thousand ranks fit in one address space. */
constexpr size_t MAX_CAPACITY = 64ULL << 30;
/* The heap takes at most one part in this many of a limited address space (ulimit -v). */
constexpr size_t ADDRESS_SPACE_DIVISOR = 32;
/* Freed pages stay reserved up to the smaller of this size, which is glibc's largest trim
 * threshold, and one part in CACHE_DIVISOR of the capacity. */
constexpr size_t MAX_CACHED_BYTES = 64 << 20;
constexpr size_t CACHE_DIVISOR = 32;
/* One part in this many of /dev/shm is left to MPI, whose sparse segments would raise SIGBUS. */
constexpr size_t HEADROOM_DIVISOR = 4;
/* A signal undoes a whole fallocate call, so a frequent timer could starve a larger one. */
constexpr size_t RESERVATION_BYTES = 1 << 20;

struct shared_heap_range shared_heap_range;

static struct {
    pthread_mutex_t lock;
    bool is_initialized;
    struct shared_heap_id id; /* its capacity is 0 if there is no file to allocate from */
    size_t page_bytes;
    struct page_map map;
    char *fork_snapshot;
} heap = {.lock = PTHREAD_MUTEX_INITIALIZER};

static char *get_page_address(uint32_t page)
{
    return shared_heap_range.base + page * heap.page_bytes;
}

static size_t get_run_bytes(uint32_t first)
{
    return heap.map.tags[first].page_count * heap.page_bytes;
}

static void *map_private_memory(size_t bytes)
{
    void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? nullptr : memory;
}

static size_t choose_capacity(int descriptor)
{
    struct statfs file_system;
    struct rlimit address_space;
    struct rlimit file_size;
    if (fstatfs(descriptor, &file_system) != 0 || getrlimit(RLIMIT_AS, &address_space) != 0 ||
        getrlimit(RLIMIT_FSIZE, &file_size) != 0)
        return 0;
    size_t capacity = MIN(MAX_CAPACITY, file_size.rlim_cur);
    capacity = MIN(capacity, address_space.rlim_cur / ADDRESS_SPACE_DIVISOR);
    if (file_system.f_blocks > 0) /* a tmpfs without a size limit reports 0 */
        capacity =
            MIN(capacity, multiply_saturating(file_system.f_blocks, (size_t)file_system.f_bsize));
    return capacity - capacity % heap.page_bytes;
}

/* The file grows only with reservations, so mlockall and core dumps skip the rest of the mapping.
 * With MADV_DONTFORK even a child that runs no fork handlers cannot write to it. */
static bool map_heap_file(int descriptor)
{
    struct stat status;
    size_t capacity = choose_capacity(descriptor);
    if (capacity == 0 || fstat(descriptor, &status) != 0)
        return false;
    char *base = mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (base == MAP_FAILED)
        return false;
    uint32_t page_count = (uint32_t)(capacity / heap.page_bytes);
    struct run_tag *tags = madvise(base, capacity, MADV_DONTFORK) == 0
                               ? map_private_memory(page_count * sizeof *tags)
                               : nullptr;
    if (!tags) {
        munmap(base, capacity);
        return false;
    }
    page_map_init(&heap.map, tags, page_count);
    heap.id = (struct shared_heap_id){.pid = getpid(),
                                      .descriptor = descriptor,
                                      .device = status.st_dev,
                                      .inode = status.st_ino,
                                      .capacity = capacity};
    shared_heap_range.base = base;
    shared_heap_range.bytes = capacity;
    return true;
}

/* Creates the heap on the first call. The caller holds the lock. */
static bool open_heap()
{
    if (!heap.is_initialized) {
        heap.is_initialized = true;
        heap.page_bytes = (size_t)sysconf(_SC_PAGESIZE);
        char path[] = "/dev/shm/xchg-heap-XXXXXX";
        int descriptor = mkostemp(path, O_CLOEXEC);
        if (descriptor >= 0 && (unlink(path) != 0 || !map_heap_file(descriptor)))
            close(descriptor);
    }
    return heap.id.capacity > 0;
}

/* A program may close descriptors that it does not own, and reuse their numbers. */
static bool is_descriptor_valid()
{
    struct stat status;
    return fstat(heap.id.descriptor, &status) == 0 && status.st_dev == heap.id.device &&
           status.st_ino == heap.id.inode;
}

static bool has_free_space(size_t bytes)
{
    struct statfs file_system;
    return fstatfs(heap.id.descriptor, &file_system) == 0 &&
           (file_system.f_blocks == 0 ||
            file_system.f_bavail >=
                bytes / (size_t)file_system.f_bsize + file_system.f_blocks / HEADROOM_DIVISOR);
}

static bool reserve_file_range(size_t offset, size_t bytes)
{
    if (!is_descriptor_valid())
        return false;
    /* The space is checked at each step because other ranks reserve at the same time. */
    while (bytes > 0 && has_free_space(bytes)) {
        size_t step = MIN(bytes, RESERVATION_BYTES);
        int status = posix_fallocate(heap.id.descriptor, (off_t)offset, (off_t)step);
        if (status == 0) {
            offset += step;
            bytes -= step;
        } else if (status != EINTR) {
            break;
        }
    }
    return bytes == 0;
}

/* Returns a detached run's memory to the system. MPI's registration caches intercept madvise, as
 * they must here, and may call free from it; so the lock is dropped meanwhile. */
static void release_run(uint32_t first)
{
    size_t bytes = get_run_bytes(first);
    int advice = heap.id.capacity > 0 ? MADV_REMOVE : MADV_DONTNEED;
    pthread_mutex_unlock(&heap.lock);
    madvise(get_page_address(first), bytes, advice); /* on failure the pages only stay reserved */
    pthread_mutex_lock(&heap.lock);
    page_map_set_state(&heap.map, first, RUN_UNBACKED);
}

static void trim_cache(size_t max_bytes)
{
    while (heap.map.cached_page_count * heap.page_bytes > max_bytes) {
        uint32_t run = page_map_find_largest_cached(&heap.map);
        page_map_detach(&heap.map, run, run, heap.map.tags[run].page_count);
        release_run(run);
    }
}

/* Reserves a detached run's memory, without the lock, or else frees the run. */
static bool reserve_run(uint32_t first)
{
    size_t bytes = get_run_bytes(first);
    pthread_mutex_unlock(&heap.lock);
    bool is_reserved = reserve_file_range(first * heap.page_bytes, bytes);
    pthread_mutex_lock(&heap.lock);
    if (!is_reserved)
        release_run(first);
    return is_reserved;
}

static void *allocate_run(enum run_state source, size_t bytes, size_t alignment)
{
    uint32_t page_count = (uint32_t)(round_up(bytes, heap.page_bytes) / heap.page_bytes);
    uint32_t max_padding = (uint32_t)((alignment - 1) / heap.page_bytes);
    uint32_t run = page_map_find(&heap.map, source, page_count + max_padding);
    if (run == NO_PAGE)
        return nullptr;
    size_t padding_bytes = -(uintptr_t)get_page_address(run) & (alignment - 1);
    uint32_t first = run + (uint32_t)(padding_bytes / heap.page_bytes);
    page_map_detach(&heap.map, run, first, page_count);
    if (source == RUN_UNBACKED && !reserve_run(first))
        return nullptr;
    page_map_set_state(&heap.map, first, RUN_ALLOCATED);
    return get_page_address(first);
}

void *shared_heap_allocate(size_t bytes, size_t alignment)
{
    int saved_errno = errno;
    void *pointer = nullptr;
    bytes = MAX(bytes, 1);
    alignment = MAX(alignment, 1);
    pthread_mutex_lock(&heap.lock);
    if (open_heap() && MAX(bytes, alignment) <= heap.id.capacity) {
        pointer = allocate_run(RUN_CACHED, bytes, alignment);
        if (!pointer)
            pointer = allocate_run(RUN_UNBACKED, bytes, alignment);
        if (!pointer && heap.map.cached_page_count > 0) {
            trim_cache(0);
            pointer = allocate_run(RUN_UNBACKED, bytes, alignment);
        }
    }
    pthread_mutex_unlock(&heap.lock);
    errno = saved_errno;
    return pointer;
}

/* Aborts on an invalid pointer, as free does. An allocated run's first tag needs no lock. */
static uint32_t get_allocated_run(const void *pointer)
{
    size_t offset = (size_t)((const char *)pointer - shared_heap_range.base);
    uint32_t first = (uint32_t)(offset / heap.page_bytes);
    if (offset % heap.page_bytes != 0 || heap.map.tags[first].state != RUN_ALLOCATED) {
        log_message("invalid pointer or double free in the shared heap: %p", pointer);
        abort();
    }
    return first;
}

bool shared_heap_free(void *pointer)
{
    if (!shared_heap_contains(pointer))
        return false;
    int saved_errno = errno;
    uint32_t first = get_allocated_run(pointer);
    pthread_mutex_lock(&heap.lock);
    page_map_set_state(&heap.map, first, RUN_CACHED);
    trim_cache(MIN(MAX_CACHED_BYTES, heap.id.capacity / CACHE_DIVISOR));
    pthread_mutex_unlock(&heap.lock);
    errno = saved_errno;
    return true;
}

size_t shared_heap_get_size(const void *pointer)
{
    return get_run_bytes(get_allocated_run(pointer));
}

struct shared_heap_id shared_heap_get_id()
{
    pthread_mutex_lock(&heap.lock);
    struct shared_heap_id id = open_heap() ? heap.id : (struct shared_heap_id){};
    pthread_mutex_unlock(&heap.lock);
    return id;
}

/* Shared pages are not copied on write, so the child's copy is made before the fork. */
static void prepare_fork()
{
    pthread_mutex_lock(&heap.lock);
    heap.fork_snapshot = heap.id.capacity > 0 ? map_private_memory(heap.id.capacity) : nullptr;
    if (!heap.fork_snapshot)
        return;
    /* Only advice: page faults are most of the copy's cost. */
    madvise(heap.fork_snapshot, heap.id.capacity, MADV_HUGEPAGE);
    for (uint32_t run = 0; run < heap.map.page_count; run += heap.map.tags[run].page_count)
        if (heap.map.tags[run].state == RUN_ALLOCATED)
            memcpy(heap.fork_snapshot + run * heap.page_bytes, get_page_address(run),
                   get_run_bytes(run));
}

static void finish_fork_in_parent()
{
    if (heap.fork_snapshot)
        munmap(heap.fork_snapshot, heap.id.capacity);
    pthread_mutex_unlock(&heap.lock);
}

/* Without memory for a snapshot, a private mapping of the file still protects the parent. The
 * range stays mapped in any case, since free takes each address in it for the heap's. UCX replaces
 * mremap with a function that drops the new address, hence the system call. */
static void finish_fork_in_child()
{
    size_t capacity = heap.id.capacity;
    char *base = shared_heap_range.base;
    if (capacity > 0) {
        void *mapping = heap.fork_snapshot
                            ? (void *)syscall(SYS_mremap, heap.fork_snapshot, capacity, capacity,
                                              MREMAP_MAYMOVE | MREMAP_FIXED, base)
                            : mmap(base, capacity, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, heap.id.descriptor, 0);
        if (mapping == MAP_FAILED) {
            log_message("cannot copy the shared heap after fork: %s", strerror(errno));
            abort();
        }
        if (is_descriptor_valid())
            close(heap.id.descriptor);
        heap.id = (struct shared_heap_id){};
    }
    pthread_mutex_unlock(&heap.lock);
}

/* Early, so that the program's own handlers run before the snapshot and after its installation. */
[[gnu::constructor(101)]] static void register_fork_handlers()
{
    if (pthread_atfork(prepare_fork, finish_fork_in_parent, finish_fork_in_child) != 0)
        heap.is_initialized = true; /* and unavailable */
}
