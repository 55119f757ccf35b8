#include "common/memory/pinned_buffer.h"

#include "common/base/memory.h"
#include "common/memory/device.h"

constexpr size_t MIN_BUFFER_BYTES = 64 << 10;

char *pinned_buffer_reserve(struct pinned_buffer *buffer, size_t bytes)
{
    if (buffer->data && bytes <= buffer->bytes)
        return buffer->data;
    /* Geometric growth, for calls whose sizes creep upward. */
    bytes = MAX(MAX(bytes, MIN_BUFFER_BYTES), buffer->bytes + buffer->bytes / 2);
    pinned_buffer_free(buffer);
    char *pinned = pinned_allocate(bytes);
    *buffer =
        (struct pinned_buffer){.data = pinned ? pinned : malloc(bytes), .is_pageable = !pinned};
    buffer->bytes = buffer->data ? bytes : 0;
    return buffer->data;
}

void pinned_buffer_free(struct pinned_buffer *buffer)
{
    if (buffer->is_pageable)
        free(buffer->data);
    else
        pinned_free(buffer->data);
    *buffer = (struct pinned_buffer){};
}
