/* A set of integer pairs: a bitmap or an open-addressing hash table, whichever is smaller. */
#ifndef XCHG_BENCHMARKS_APPS_PAIR_SET_H
#define XCHG_BENCHMARKS_APPS_PAIR_SET_H

#include "common/base/random.h"

#include <stddef.h>

struct pair {
    uint32_t source, target;
};

struct pair_bounds {
    size_t source_count, target_count; /* exclusive upper bounds */
    size_t max_pair_count;
};

struct pair_set {
    struct pair_bounds bounds;
    bool is_bitmap;
    uint64_t *words;
    size_t word_count, count;
};

size_t pair_set_compute_bytes(struct pair_bounds bounds);
struct pair_set pair_set_create(struct pair_bounds bounds);
void pair_set_free(struct pair_set *set);
void pair_set_clear(struct pair_set *set);

/* Inserts `pairs`, moves the new ones to the front, and returns their number. Skips pairs that are
 * out of bounds, and may stop inserting at max_pair_count. */
size_t pair_set_add(struct pair_set *set, struct pair *pairs, size_t count);

/* Returns the sum of hash_pair over the set. */
uint64_t pair_set_compute_hash(const struct pair_set *set);

static inline uint64_t hash_pair(struct pair pair)
{
    return hash_u64((uint64_t)pair.target << 32 | pair.source);
}

#endif
