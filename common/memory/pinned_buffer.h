/* Page-locked host memory that successive calls reuse, since allocating it takes milliseconds. */
#ifndef XCHG_MEMORY_PINNED_BUFFER_H
#define XCHG_MEMORY_PINNED_BUFFER_H

#include <stddef.h>

/* Zero-initialize it. */
struct pinned_buffer {
    char *data;
    size_t bytes;
    bool is_pageable; /* the fallback when the driver has no pinned memory to give */
};

/* Grows the buffer if need be, without keeping its contents. Null if memory runs out. */
[[nodiscard]] char *pinned_buffer_reserve(struct pinned_buffer *buffer, size_t bytes);
void pinned_buffer_free(struct pinned_buffer *buffer);

#endif
