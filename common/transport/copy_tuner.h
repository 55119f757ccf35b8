/* Chooses how long shared-memory messages are copied, by timing the calls themselves. The best
 * method depends on whether the cores share a cache, which a hypervisor may hide and change.
 *
 * Any choice is correct, since a receiver follows whatever the sender does, so ranks need not
 * agree. But mixed methods load the ranks unevenly. Trials therefore recur at fixed call counts,
 * and after each one a rank adopts the choice that the node's leader has published for its size
 * class. */
#ifndef XCHG_TRANSPORT_COPY_TUNER_H
#define XCHG_TRANSPORT_COPY_TUNER_H

#include "common/transport/shm.h"

/* Shorter messages always take SEND_RING. */
constexpr size_t MIN_TUNED_MESSAGE_BYTES = 4 << 10;

constexpr int CALLS_PER_METHOD = 4; /* in a trial */
constexpr int MAX_COPY_METHODS = 2 * SEND_PATH_COUNT;

/* The state for one size class. Zero-initialize it. */
struct copy_tuner {
    struct copy_method methods[MAX_COPY_METHODS];
    double samples[CALLS_PER_METHOD], best_cost; /* in seconds per byte */
    int method_count, choice;
    int call_index; /* from the start of the last trial */
    double start_time, call_bytes;
};

static inline int get_size_class(size_t message_bytes)
{
    return __builtin_clzll(message_bytes);
}

/* `call_bytes` is what the rank sends and receives in the call, and `message_bytes` the longest
 * message. */
struct copy_method copy_tuner_begin_call(struct copy_tuner *tuner, const struct shm *shm,
                                         size_t call_bytes, size_t message_bytes);
void copy_tuner_end_call(struct copy_tuner *tuner);

#endif
