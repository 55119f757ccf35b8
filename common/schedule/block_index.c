#include "common/schedule/block_index.h"

#include "common/base/random.h"

struct block_entry {
    struct block block;
    size_t number; /* the index plus 1; 0 marks an empty slot */
};

struct block_index block_index_create(size_t capacity)
{
    size_t size = 2;
    while (size < capacity + capacity / 2 + 1)
        size *= 2;
    return (struct block_index){.entries = allocate_array(size, sizeof(struct block_entry)),
                                .mask = size - 1};
}

size_t block_index_lookup(struct block_index *index, struct block block)
{
    for (size_t slot = hash_u64((uint64_t)block.origin << 32 | (uint32_t)block.part);; slot++) {
        struct block_entry *entry = &index->entries[slot & index->mask];
        if (entry->number == 0)
            *entry = (struct block_entry){.block = block, .number = ++index->count};
        if (entry->block.origin == block.origin && entry->block.part == block.part)
            return entry->number - 1;
    }
}

void block_index_free(struct block_index *index)
{
    free(index->entries);
}
