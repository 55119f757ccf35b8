#include "benchmarks/apps/pair_set.h"

#include "common/base/memory.h"

#include <string.h>

constexpr int PREFETCH_DISTANCE = 24;

/* The hash table stores a pair's index plus one, and has a load factor of at most 1/2. */
static size_t get_table_word_count(struct pair_bounds bounds)
{
    return 2 * bounds.max_pair_count + 1;
}

static size_t get_bitmap_word_count(struct pair_bounds bounds)
{
    return bounds.source_count * bounds.target_count / 64 + 1;
}

size_t pair_set_compute_bytes(struct pair_bounds bounds)
{
    return MIN(get_bitmap_word_count(bounds), get_table_word_count(bounds)) * sizeof(uint64_t);
}

struct pair_set pair_set_create(struct pair_bounds bounds)
{
    size_t word_count = pair_set_compute_bytes(bounds) / sizeof(uint64_t);
    return (struct pair_set){.bounds = bounds,
                             .is_bitmap = word_count == get_bitmap_word_count(bounds),
                             .words = allocate_array(word_count, sizeof(uint64_t)),
                             .word_count = word_count};
}

void pair_set_free(struct pair_set *set)
{
    free(set->words);
}

void pair_set_clear(struct pair_set *set)
{
    memset(set->words, 0, set->word_count * sizeof *set->words);
    set->count = 0;
}

static bool is_within_bounds(struct pair_bounds bounds, struct pair pair)
{
    return pair.source < bounds.source_count && pair.target < bounds.target_count;
}

static uint64_t get_pair_index(struct pair_bounds bounds, struct pair pair)
{
    return pair.target * bounds.source_count + pair.source;
}

static size_t add_to_bitmap(const struct pair_set *set, struct pair *pairs, size_t count)
{
    const struct pair_bounds bounds = set->bounds;
    uint64_t *words = set->words;
    size_t added_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct pair pair = pairs[i];
        uint64_t bit_index = get_pair_index(bounds, pair);
        if (is_within_bounds(bounds, pair) && !(words[bit_index / 64] >> bit_index % 64 & 1)) {
            words[bit_index / 64] |= (uint64_t)1 << bit_index % 64;
            pairs[added_count++] = pair;
        }
    }
    return added_count;
}

/* `scale` maps a 53-bit hash to a bucket index. */
static size_t get_hash_bucket(uint64_t bit_index, double scale)
{
    return (size_t)(int64_t)((double)(int64_t)(hash_u64(bit_index) >> 11) * scale);
}

static size_t add_to_table(const struct pair_set *set, struct pair *pairs, size_t count)
{
    const struct pair_bounds bounds = set->bounds;
    uint64_t *words = set->words;
    size_t last_bucket = set->word_count - 1;
    double scale = (double)last_bucket * 0x1p-53;
    size_t free_count = bounds.max_pair_count - set->count;
    size_t added_count = 0;
    for (size_t i = 0; i < count && added_count < free_count; i++) {
        if (i + PREFETCH_DISTANCE < count)
            __builtin_prefetch(&words[get_hash_bucket(
                get_pair_index(bounds, pairs[i + PREFETCH_DISTANCE]), scale)]);
        uint64_t bit_index = get_pair_index(bounds, pairs[i]);
        size_t bucket = get_hash_bucket(bit_index, scale);
        while (words[bucket] != 0 && words[bucket] != bit_index + 1)
            bucket = bucket == last_bucket ? 0 : bucket + 1;
        if (words[bucket] == 0 && is_within_bounds(bounds, pairs[i])) {
            words[bucket] = bit_index + 1;
            pairs[added_count++] = pairs[i];
        }
    }
    return added_count;
}

size_t pair_set_add(struct pair_set *set, struct pair *pairs, size_t count)
{
    size_t added_count = (set->is_bitmap ? add_to_bitmap : add_to_table)(set, pairs, count);
    set->count += added_count;
    return added_count;
}

static uint64_t hash_pair_index(const struct pair_set *set, uint64_t bit_index)
{
    return hash_pair((struct pair){.source = (uint32_t)(bit_index % set->bounds.source_count),
                                   .target = (uint32_t)(bit_index / set->bounds.source_count)});
}

uint64_t pair_set_compute_hash(const struct pair_set *set)
{
    uint64_t hash = 0;
    for (size_t bucket = 0; bucket < set->word_count; bucket++) {
        uint64_t word = set->words[bucket];
        if (!set->is_bitmap)
            hash += word ? hash_pair_index(set, word - 1) : 0;
        for (; set->is_bitmap && word; word &= word - 1)
            hash += hash_pair_index(set, 64 * bucket + (uint64_t)__builtin_ctzll(word));
    }
    return hash;
}
