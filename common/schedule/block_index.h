/* A hash table that assigns consecutive indices to blocks, in order of first lookup, so that
 * per-block state can be kept in an array. */
#ifndef XCHG_SCHEDULE_BLOCK_INDEX_H
#define XCHG_SCHEDULE_BLOCK_INDEX_H

#include "common/schedule/schedule.h"

struct block_index {
    struct block_entry *entries;
    size_t mask, count;
};

/* `capacity` is the maximum number of distinct blocks. */
struct block_index block_index_create(size_t capacity);
size_t block_index_lookup(struct block_index *index, struct block block);
void block_index_free(struct block_index *index);

#endif
