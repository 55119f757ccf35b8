/* SplitMix64: seeded numbers that are the same on every rank and machine. */
#ifndef XCHG_BASE_RANDOM_H
#define XCHG_BASE_RANDOM_H

#include <stdint.h>

#define GOLDEN_RATIO_64 UINT64_C(0x9E3779B97F4A7C15)

static inline uint64_t hash_u64(uint64_t x)
{
    uint64_t z = x + GOLDEN_RATIO_64;
    z = (z ^ (z >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94D049BB133111EB);
    return z ^ (z >> 31);
}

/* Hashes several values: hash_combine(hash_combine(seed, a), b). */
static inline uint64_t hash_combine(uint64_t hash, uint64_t value)
{
    return hash_u64(hash_u64(hash) ^ value);
}

static inline uint64_t hash_string(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = hash_u64(hash ^ (unsigned char)*text);
    return hash;
}

static inline uint64_t random_next(uint64_t *state)
{
    uint64_t value = hash_u64(*state);
    *state += GOLDEN_RATIO_64;
    return value;
}

/* Uniform in [0, 1). */
static inline double random_unit(uint64_t *state)
{
    return (double)(random_next(state) >> 11) * 0x1p-53;
}

#endif
