/* Allocation of metadata, and dynamic arrays. A failed allocation is fatal, so callers check any
 * user-controlled size against a limit first. */
#ifndef XCHG_BASE_MEMORY_H
#define XCHG_BASE_MEMORY_H

#include <stdckdint.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h> /* MIN, MAX */

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* Returns `memory`, the result of allocating `count` items of `size` bytes, unless it is null. */
void *check_allocation(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));

/* For libraries, which must not exit: calls `function`, and returns false if an allocation in it
 * fails. What it had allocated until then is leaked. */
[[nodiscard]] bool catch_allocation_failure(void (*function)(void *), void *argument);

/* Zeroed memory; never null, even for a count of 0. */
void *allocate_array(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate_array(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* A dynamic array. Zero-initialise it, and free its `items`. */
#define ARRAY(type) NAMED_ARRAY(, type)
#define NAMED_ARRAY(tag, type)                                                                     \
    struct tag {                                                                                   \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define APPEND(array, ...)                                                                         \
    do {                                                                                           \
        if ((array).count == (array).capacity) {                                                   \
            (array).capacity = 2 * (array).capacity + 8;                                           \
            (array).items =                                                                        \
                reallocate_array((array).items, (array).capacity, sizeof *(array).items);          \
        }                                                                                          \
        (array).items[(array).count] = (__VA_ARGS__);                                              \
        (array).count++;                                                                           \
    } while (0)

/* These saturate at SIZE_MAX, so that an overflow fails the next comparison with a limit. */
static inline size_t multiply_saturating(size_t a, size_t b)
{
    size_t product;
    return ckd_mul(&product, a, b) ? SIZE_MAX : product;
}

static inline size_t add_saturating(size_t a, size_t b)
{
    size_t sum;
    return ckd_add(&sum, a, b) ? SIZE_MAX : sum;
}

static inline size_t round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

#endif
