/* The test data of a verified call. Each byte depends on origin, destination, offset and call
 * number, so a misplaced, shifted, stale or missing block differs from the expected one. */
#ifndef XCHG_BENCHMARKS_DRIVER_PATTERN_H
#define XCHG_BENCHMARKS_DRIVER_PATTERN_H

#include <stddef.h>
#include <stdint.h>

struct pattern {
    uint64_t key;
    uint64_t xor_mask;
};

struct pattern make_pattern(int origin, int destination, uint64_t call_number);

/* The pattern that differs from `pattern` in every bit. */
static inline struct pattern invert_pattern(struct pattern pattern)
{
    return (struct pattern){.key = pattern.key, .xor_mask = ~pattern.xor_mask};
}

void pattern_fill(struct pattern pattern, unsigned char *data, size_t bytes);
unsigned char pattern_get_byte(struct pattern pattern, size_t offset);

/* The first offset at which `data` differs from the pattern, or `bytes`. */
size_t pattern_find_mismatch(struct pattern pattern, const unsigned char *data, size_t bytes);

#endif
