#include "common/transport/arena.h"

#include "common/base/memory.h"

#include <sys/mman.h>

constexpr size_t ALIGNMENT = 64;
constexpr size_t HUGE_PAGE_BYTES = 2 << 20;

struct arena_overflow {
    struct arena_overflow *next;
    alignas(ALIGNMENT) char data[];
};

/* Huge pages make a large buffer cheap to fault in, and to read with process_vm_readv. */
static void *allocate_pageable(size_t bytes)
{
    if (bytes > PTRDIFF_MAX)
        return nullptr;
    size_t alignment = bytes >= 2 * HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : ALIGNMENT;
    void *memory = aligned_alloc(alignment, round_up(bytes, alignment));
    if (memory && alignment == HUGE_PAGE_BYTES)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

void scratch_cache_free(struct scratch_cache *cache)
{
    free(cache->buffer);
    *cache = (struct scratch_cache){};
}

void arena_begin(struct arena *arena, struct scratch_cache *cache, size_t expected_bytes)
{
    size_t bytes = MIN(MAX(expected_bytes, arena->peak_bytes), MAX_CACHED_SCRATCH_BYTES);
    bytes = round_up(bytes, ALIGNMENT);
    if (bytes > cache->bytes) {
        scratch_cache_free(cache);
        cache->buffer = allocate_pageable(bytes);
        cache->bytes = cache->buffer ? bytes : 0;
    }
    *arena = (struct arena){.cache = cache, .borrowed = *cache};
    *cache = (struct scratch_cache){};
}

void arena_end(struct arena *arena)
{
    arena_release(arena, LIFETIME_MESSAGE);
    arena_release(arena, LIFETIME_CALL);
    /* A concurrent call may have returned a buffer of its own. */
    if (arena->cache->bytes > arena->borrowed.bytes) {
        scratch_cache_free(&arena->borrowed);
        return;
    }
    if (arena->cache->buffer)
        scratch_cache_free(arena->cache);
    *arena->cache = arena->borrowed;
}

char *arena_allocate(struct arena *arena, size_t bytes, enum arena_lifetime lifetime)
{
    if (bytes > PTRDIFF_MAX / 2)
        return nullptr;
    size_t start = arena->used_bytes[lifetime];
    arena->used_bytes[lifetime] += round_up(MAX(bytes, 1), ALIGNMENT);
    size_t total = arena->used_bytes[LIFETIME_MESSAGE] + arena->used_bytes[LIFETIME_CALL];
    arena->peak_bytes = MAX(arena->peak_bytes, total);
    if (total <= arena->borrowed.bytes)
        return arena->borrowed.buffer + (lifetime == LIFETIME_CALL
                                             ? start
                                             : arena->borrowed.bytes - arena->used_bytes[lifetime]);
    struct arena_overflow *overflow = allocate_pageable(sizeof *overflow + bytes);
    if (!overflow)
        return nullptr;
    overflow->next = arena->overflows[lifetime];
    arena->overflows[lifetime] = overflow;
    return overflow->data;
}

void arena_release(struct arena *arena, enum arena_lifetime lifetime)
{
    for (struct arena_overflow *overflow; (overflow = arena->overflows[lifetime]);) {
        arena->overflows[lifetime] = overflow->next;
        free(overflow);
    }
    arena->used_bytes[lifetime] = 0;
}
