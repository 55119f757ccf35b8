/* Assigns incoming messages their offsets in the receive staging buffer, and reuses the space of
 * those whose blocks have all been delivered and forwarded. An algorithm that forwards only what
 * arrived in the previous round thus alternates between two buffers. */
#ifndef XCHG_SCHEDULE_STAGING_ALLOCATOR_H
#define XCHG_SCHEDULE_STAGING_ALLOCATOR_H

#include "common/base/memory.h"

struct staging_extent {
    size_t offset, block_count;
    int round, last_use_round;
};

/* Zero-initialize it. */
struct staging_allocator {
    ARRAY(struct staging_extent) extents; /* in use, by ascending offset */
    size_t cursor;                        /* where the search for a gap resumes */
    size_t peak_blocks;
};

/* Returns the offset that it gave to `extent`. */
size_t staging_allocate(struct staging_allocator *allocator, struct staging_extent extent);

/* Frees the extents that arrived by `delivered_round` and were last used by `completed_round`. */
void staging_release(struct staging_allocator *allocator, int delivered_round, int completed_round);

#endif
