/* Serves MPI_Alloc_mem from the shared heap, and with XCHG_SHARED_HEAP=1 also large requests to the
 * C allocator. Everything else goes to the next definition, be it glibc's, MPI's or another tool's.
 */
#include "common/base/environment.h"
#include "common/base/memory.h"
#include "common/memory/shared_heap.h"
#include "tools/preload/export.h"

#include <errno.h>
#include <malloc.h>
#include <mpi.h>
#include <stdckdint.h>
#include <string.h>

/* The heap allocates whole pages, and small blocks gain nothing from it. */
constexpr MPI_Aint MIN_ALLOC_MEM_BYTES = 4 << 10;

/* An info object may ask for an alignment or a kind of memory that only the vendor knows. */
EXPORTED int MPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *baseptr)
{
    void *pointer = size >= MIN_ALLOC_MEM_BYTES && info == MPI_INFO_NULL && baseptr
                        ? shared_heap_allocate((size_t)size, 0)
                        : nullptr;
    if (!pointer)
        return FIND_NEXT(MPI_Alloc_mem)(size, info, baseptr);
    memcpy(baseptr, &pointer, sizeof pointer);
    return MPI_SUCCESS;
}

EXPORTED int MPI_Free_mem(void *base)
{
    return shared_heap_free(base) ? MPI_SUCCESS : FIND_NEXT(MPI_Free_mem)(base);
}

/* Fortran bindings that call PMPI directly allocate from the vendor, but may free C's memory. */
EXPORTED int PMPI_Free_mem(void *base)
{
    return shared_heap_free(base) ? MPI_SUCCESS : FIND_NEXT(PMPI_Free_mem)(base);
}

/* AddressSanitizer allocates before its shadow memory exists, which instrumented code would read.
 */
#ifndef __SANITIZE_ADDRESS__

constexpr size_t MIN_MALLOC_BYTES = 64 << 10;

#define ALLOCATOR_FUNCTIONS(X)                                                                     \
    X(malloc)                                                                                      \
    X(calloc)                                                                                      \
    X(realloc)                                                                                     \
    X(free)                                                                                        \
    X(posix_memalign)                                                                              \
    X(aligned_alloc)                                                                               \
    X(memalign)                                                                                    \
    X(malloc_usable_size)

static struct {
#define DECLARE_POINTER(function) typeof(&function) function;
    ALLOCATOR_FUNCTIONS(DECLARE_POINTER)
} next;

/* Requests of at least this size go to the heap. */
static size_t threshold_bytes = SIZE_MAX;

/* Runs in the process's first allocation, so before a second thread exists. False in the calloc
 * that dlsym makes before glibc 2.34, which copes with its failure. */
[[gnu::cold, gnu::noinline]] static bool find_next_allocator()
{
    static volatile bool is_searching;
    if (is_searching)
        return false;
    is_searching = true;
#define FIND_POINTER(function) next.function = FIND_NEXT(function);
    ALLOCATOR_FUNCTIONS(FIND_POINTER)
    is_searching = false;
    return true;
}

#define HAS_NEXT(function) (next.function || find_next_allocator())

[[gnu::constructor]] static void read_environment()
{
    if (is_environment_flag_set("XCHG_SHARED_HEAP"))
        threshold_bytes = MIN_MALLOC_BYTES;
}

/* An invalid alignment is left for the next allocator to reject. */
static void *allocate_if_large(size_t bytes, size_t alignment)
{
    if (__builtin_expect(bytes < threshold_bytes, true) || alignment < sizeof(void *) ||
        (alignment & (alignment - 1)) != 0)
        return nullptr;
    return shared_heap_allocate(bytes, alignment);
}

static void *allocate_ordinary(size_t bytes)
{
    return HAS_NEXT(malloc) ? next.malloc(bytes) : nullptr;
}

EXPORTED void *malloc(size_t size)
{
    void *pointer = allocate_if_large(size, alignof(max_align_t));
    return pointer ? pointer : allocate_ordinary(size);
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
    size_t bytes = 0;
    void *pointer =
        ckd_mul(&bytes, nmemb, size) ? nullptr : allocate_if_large(bytes, alignof(max_align_t));
    if (pointer)
        return memset(pointer, 0, bytes);
    return HAS_NEXT(calloc) ? next.calloc(nmemb, size) : nullptr;
}

EXPORTED void free(void *ptr)
{
    if (shared_heap_contains(ptr))
        shared_heap_free(ptr);
    else if (HAS_NEXT(free))
        next.free(ptr);
}

EXPORTED size_t malloc_usable_size(void *ptr)
{
    if (shared_heap_contains(ptr))
        return shared_heap_get_size(ptr);
    return HAS_NEXT(malloc_usable_size) ? next.malloc_usable_size(ptr) : 0;
}

static void *move_allocation(void *to, void *from, size_t bytes)
{
    if (to && from) {
        memcpy(to, from, MIN(bytes, malloc_usable_size(from)));
        free(from);
    }
    return to;
}

/* Growth adds a quarter, so that a block extended in small steps is copied only O(log n) times. */
static void *reallocate_from_heap(void *pointer, size_t bytes)
{
    size_t usable_bytes = shared_heap_get_size(pointer);
    if (bytes == 0) {
        shared_heap_free(pointer);
        return nullptr;
    }
    if (bytes <= usable_bytes && bytes > usable_bytes / 2)
        return pointer;
    size_t padded_bytes =
        bytes > usable_bytes ? MAX(bytes, usable_bytes + usable_bytes / 4) : bytes;
    void *moved = allocate_if_large(padded_bytes, alignof(max_align_t));
    return move_allocation(moved ? moved : allocate_ordinary(bytes), pointer, bytes);
}

EXPORTED void *realloc(void *ptr, size_t size)
{
    if (shared_heap_contains(ptr))
        return reallocate_from_heap(ptr, size);
    void *moved = allocate_if_large(size, alignof(max_align_t));
    if (moved)
        return move_allocation(moved, ptr, size);
    return HAS_NEXT(realloc) ? next.realloc(ptr, size) : nullptr;
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    void *pointer = allocate_if_large(size, alignment);
    if (!pointer)
        return HAS_NEXT(posix_memalign) ? next.posix_memalign(memptr, alignment, size) : ENOMEM;
    *memptr = pointer;
    return 0;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    void *pointer = allocate_if_large(size, alignment);
    return pointer || !HAS_NEXT(aligned_alloc) ? pointer : next.aligned_alloc(alignment, size);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    void *pointer = allocate_if_large(size, alignment);
    return pointer || !HAS_NEXT(memalign) ? pointer : next.memalign(alignment, size);
}

#endif
