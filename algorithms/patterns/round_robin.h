/* Round-robin pairing: every pair of endpoints once, in rounds of disjoint pairs.
 *
 * Let q be the endpoint count, minus 1 if that is even. Round t pairs t + i with t - i modulo q,
 * for i = 1..(q - 1) / 2. With an even count, its first pair is endpoint t and the last endpoint.
 * In this order, any (endpoint_count - 1) / 2 consecutive pairs are disjoint. That such an order of
 * the complete graph's edges exists is Alspach's result (2008). */
#ifndef XCHG_ALGORITHMS_PATTERNS_ROUND_ROBIN_H
#define XCHG_ALGORITHMS_PATTERNS_ROUND_ROBIN_H

#include <stdint.h>

struct pairing {
    int peer;      /* -1 if the endpoint is idle in this round */
    int64_t index; /* of the pair, in the order of all pairs */
};

static inline int round_robin_count_rounds(int endpoint_count)
{
    return endpoint_count - 1 + endpoint_count % 2;
}

static inline struct pairing round_robin_get_pairing(int endpoint_count, int endpoint, int round)
{
    int round_count = round_robin_count_rounds(endpoint_count);
    bool is_even = endpoint_count % 2 == 0;
    int64_t first_index = (int64_t)round * (endpoint_count / 2);
    if (endpoint == round || endpoint == round_count)
        return (struct pairing){.peer = !is_even            ? -1
                                        : endpoint == round ? round_count
                                                            : round,
                                .index = first_index};
    int offset = (endpoint - round + round_count) % round_count;
    int distance = 2 * offset < round_count ? offset : round_count - offset;
    return (struct pairing){.peer = (round - offset + round_count) % round_count,
                            .index = first_index + distance - !is_even};
}

/* The minimum number of steps that cover all pairs, with `channel_count` pairs per step. */
static inline int64_t round_robin_count_steps(int endpoint_count, int channel_count)
{
    return ((int64_t)endpoint_count * (endpoint_count - 1) / 2 + channel_count - 1) / channel_count;
}

#endif
