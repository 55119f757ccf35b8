/* A heap in an unlinked file of /dev/shm, which the node's other ranks map and copy from. Every
 * function is local and thread-safe. A child of fork gets a private copy of the allocated blocks,
 * which it may use and free, and no shared heap of its own. */
#ifndef XCHG_MEMORY_SHARED_HEAP_H
#define XCHG_MEMORY_SHARED_HEAP_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

/* Whole pages, not zeroed; `alignment` is 0 or a power of two. The pages are reserved here, so
 * touching them cannot raise SIGBUS. Returns null if the heap is unavailable or /dev/shm would be
 * more than three quarters full. Never calls malloc, and preserves errno. */
[[nodiscard]] void *shared_heap_allocate(size_t bytes, size_t alignment);

/* Returns false, and does nothing, if `pointer` is outside the heap. */
bool shared_heap_free(void *pointer);

/* The usable size of the allocation at `pointer`, which is in the heap. */
size_t shared_heap_get_size(const void *pointer);

/* The heap's address range, for the inline functions below. `bytes` is 0 until the heap exists. */
extern struct shared_heap_range {
    char *_Atomic base;
    atomic_size_t bytes;
} shared_heap_range __attribute__((visibility("hidden")));

/* Whether the `bytes` at `pointer` lie in the heap; if so, sets their `offset` from its base. */
static inline bool shared_heap_find_offset(const void *pointer, size_t bytes, size_t *offset)
{
    size_t capacity = atomic_load_explicit(&shared_heap_range.bytes, memory_order_acquire);
    char *base = atomic_load_explicit(&shared_heap_range.base, memory_order_relaxed);
    *offset = (uintptr_t)pointer - (uintptr_t)base;
    return *offset < capacity && bytes <= capacity - *offset;
}

static inline bool shared_heap_contains(const void *pointer)
{
    return shared_heap_find_offset(pointer, 0, &(size_t){});
}

/* Identifies a heap to the node's other processes. Plain data without padding. */
struct shared_heap_id {
    int32_t pid, descriptor;
    uint64_t device, inode;
    uint64_t capacity; /* 0 if the process has no heap */
};

/* Creates the heap, still empty, if it does not exist. */
struct shared_heap_id shared_heap_get_id();

/* The base of a read-only mapping of that whole heap, or null. It lasts until the process ends. */
const char *shared_heap_map_peer(const struct shared_heap_id *id);

#endif
