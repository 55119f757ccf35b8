/* Scratch memory for one call, allocated as the call discovers its needs. */
#ifndef XCHG_TRANSPORT_ARENA_H
#define XCHG_TRANSPORT_ARENA_H

#include <stddef.h>

/* The most pageable memory that a communicator keeps between calls. */
constexpr size_t MAX_CACHED_SCRATCH_BYTES = 16 << 20;

/* A buffer that successive calls reuse. */
struct scratch_cache {
    char *buffer;
    size_t bytes;
};

enum arena_lifetime { LIFETIME_MESSAGE, LIFETIME_CALL, LIFETIME_COUNT };

/* Borrows a cached buffer and fills it from both ends. The overflow comes from malloc. */
struct arena {
    struct scratch_cache *cache;
    struct scratch_cache borrowed;
    size_t used_bytes[LIFETIME_COUNT];
    size_t peak_bytes;
    struct arena_overflow *overflows[LIFETIME_COUNT];
};

/* The buffer grows to `expected_bytes`, or to the peak of the arena's previous call. */
void arena_begin(struct arena *arena, struct scratch_cache *cache, size_t expected_bytes);
void arena_end(struct arena *arena);

/* Null if memory runs out. */
[[nodiscard]] char *arena_allocate(struct arena *arena, size_t bytes, enum arena_lifetime lifetime);
void arena_release(struct arena *arena, enum arena_lifetime lifetime);

void scratch_cache_free(struct scratch_cache *cache);

#endif
