/* Fills the buffers of a collective call with test patterns, and verifies them afterwards. */
#ifndef XCHG_BENCHMARKS_DRIVER_VALIDATE_H
#define XCHG_BENCHMARKS_DRIVER_VALIDATE_H

#include "benchmarks/driver/buffer_layout.h"
#include "common/schedule/problem.h"

/* The size of the guard region after the receive buffer, which a call must not modify. */
constexpr int GUARD_BYTES = 64;

struct verified_call {
    const struct problem *problem;
    const struct buffer_layout *layouts;     /* by direction */
    unsigned char *buffers[DIRECTION_COUNT]; /* in host memory */
    bool in_place;                           /* the send buffer is not used */
    uint64_t call_number;
};

/* The extent of a buffer, including the guard. */
size_t get_guarded_bytes(const struct verified_call *call, enum direction direction);

/* Writes a pattern to each block that is sent, the inverse of the expected pattern to each block
 * that is received, and a filler byte to the gaps and the guard. */
void fill_buffers(const struct verified_call *call);

/* Verifies every byte that fill_buffers wrote. May overwrite the blocks of a buffer with gaps. */
[[nodiscard]] bool verify_buffers(const struct verified_call *call, struct error *error);

#endif
