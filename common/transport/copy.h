/* Copies of contiguous host memory. */
#ifndef XCHG_TRANSPORT_COPY_H
#define XCHG_TRANSPORT_COPY_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A small exchange takes about 60 ns, of which each function call would be a noticeable part. */
#define ALWAYS_INLINE [[gnu::always_inline]] static inline

/* Pointer arithmetic that is also defined for MPI_BOTTOM, which is null. */
static inline char *add_offset(const void *base, ptrdiff_t offset)
{
    return (char *)((uintptr_t)base + (uintptr_t)offset);
}

/* Covers `width` to 2 * `width` bytes with two moves that may overlap each other. */
static inline void copy_both_ends(char *to, const char *from, size_t bytes, size_t width)
{
    memcpy(to, from, width);
    memcpy(to + bytes - width, from + bytes - width, width);
}

/* For lengths that are often a few bytes, where a call to memcpy costs more than the copy. */
static inline void copy_bytes(char *to, const char *from, size_t bytes)
{
    if (bytes > 64)
        memcpy(to, from, bytes);
    else if (bytes >= 32)
        copy_both_ends(to, from, bytes, 32);
    else if (bytes >= 16)
        copy_both_ends(to, from, bytes, 16);
    else if (bytes >= 8)
        copy_both_ends(to, from, bytes, 8);
    else if (bytes >= 4)
        copy_both_ends(to, from, bytes, 4);
    else if (bytes >= 2)
        copy_both_ends(to, from, bytes, 2);
    else if (bytes == 1)
        *to = *from;
}

/* With non-temporal stores, which neither read the destination nor evict the cache. */
void copy_nontemporal(char *to, const char *from, size_t bytes);

#endif
