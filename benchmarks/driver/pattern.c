#include "benchmarks/driver/pattern.h"

#include "common/base/random.h"

#include <string.h>

constexpr int WORD_BYTES = sizeof(uint64_t);

struct pattern make_pattern(int origin, int destination, uint64_t call_number)
{
    return (struct pattern){
        .key = hash_combine(hash_combine(call_number, (uint64_t)origin), (uint64_t)destination),
    };
}

static inline uint64_t get_pattern_word(struct pattern pattern, size_t offset)
{
    uint64_t word = (pattern.key + offset) * GOLDEN_RATIO_64;
    return word ^ (word >> 32) ^ pattern.xor_mask;
}

unsigned char pattern_get_byte(struct pattern pattern, size_t offset)
{
    uint64_t word = get_pattern_word(pattern, offset - offset % WORD_BYTES);
    return ((const unsigned char *)&word)[offset % WORD_BYTES];
}

void pattern_fill(struct pattern pattern, unsigned char *data, size_t bytes)
{
    size_t offset = 0;
    for (; offset + WORD_BYTES <= bytes; offset += WORD_BYTES) {
        uint64_t word = get_pattern_word(pattern, offset);
        memcpy(data + offset, &word, WORD_BYTES);
    }
    for (; offset < bytes; offset++)
        data[offset] = pattern_get_byte(pattern, offset);
}

size_t pattern_find_mismatch(struct pattern pattern, const unsigned char *data, size_t bytes)
{
    size_t offset = 0;
    for (; offset + WORD_BYTES <= bytes; offset += WORD_BYTES) {
        uint64_t word = get_pattern_word(pattern, offset);
        if (memcmp(data + offset, &word, WORD_BYTES) != 0)
            break;
    }
    while (offset < bytes && data[offset] == pattern_get_byte(pattern, offset))
        offset++;
    return offset;
}
