#include "common/schedule/staging_allocator.h"

#include <string.h>

static size_t get_gap_start(const struct staging_allocator *allocator, size_t index)
{
    if (index == 0)
        return 0;
    const struct staging_extent *previous = &allocator->extents.items[index - 1];
    return previous->offset + previous->block_count;
}

size_t staging_allocate(struct staging_allocator *allocator, struct staging_extent extent)
{
    size_t index = allocator->cursor;
    size_t count = allocator->extents.count;
    while (index < count && get_gap_start(allocator, index) + extent.block_count >
                                allocator->extents.items[index].offset)
        index++;
    extent.offset = get_gap_start(allocator, index);
    APPEND(allocator->extents, extent);
    struct staging_extent *position = &allocator->extents.items[index];
    memmove(position + 1, position, (count - index) * sizeof *position);
    *position = extent;
    allocator->cursor = index + 1;
    allocator->peak_blocks = MAX(allocator->peak_blocks, extent.offset + extent.block_count);
    return extent.offset;
}

void staging_release(struct staging_allocator *allocator, int delivered_round, int completed_round)
{
    size_t kept_count = 0;
    for (size_t i = 0; i < allocator->extents.count; i++) {
        struct staging_extent extent = allocator->extents.items[i];
        if (extent.round > delivered_round || extent.last_use_round > completed_round)
            allocator->extents.items[kept_count++] = extent;
    }
    allocator->extents.count = kept_count;
    allocator->cursor = 0;
}
