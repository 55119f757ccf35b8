#include "common/transport/copy_tuner.h"

constexpr int CALLS_PER_TRIAL = 384;

/* A single copy wins near ties: it keeps getting faster after the few calls of a trial. */
constexpr double SINGLE_COPY_DISCOUNT = 0.92;

/* Non-temporal stores to the receive buffer lose while the node's buffers fit in a cache. */
constexpr size_t MIN_NONTEMPORAL_NODE_BYTES = 32 << 20;

/* The first method, which is all that a program with few calls runs, depends least on placement. */
static void list_methods(struct copy_tuner *tuner, const struct shm *shm, size_t call_bytes,
                         size_t message_bytes)
{
    static const enum send_path paths[] = {SEND_SINGLE_COPY, SEND_RING, SEND_RING_NONTEMPORAL};
    bool may_exceed_cache = call_bytes * (size_t)shm->endpoint_count >= MIN_NONTEMPORAL_NODE_BYTES;
    bool allows_single_copy = shm->has_single_copy && message_bytes >= MIN_SINGLE_COPY_BYTES;
    for (int is_nontemporal = may_exceed_cache; is_nontemporal >= 0; is_nontemporal--)
        for (size_t i = !allows_single_copy; i < ARRAY_SIZE(paths); i++)
            tuner->methods[tuner->method_count++] =
                (struct copy_method){.path = paths[i], .is_nontemporal = is_nontemporal};
}

static bool is_in_trial(const struct copy_tuner *tuner)
{
    return tuner->call_index < tuner->method_count * CALLS_PER_METHOD;
}

/* 0 means that nothing is published. */
static uint8_t encode_method(struct copy_method method)
{
    return (uint8_t)(1 + 2 * method.path + method.is_nontemporal);
}

/* The leader publishes in the first call after a trial, and the others read in the second. */
static void share_choice(struct copy_tuner *tuner, const struct shm *shm, int size_class)
{
    int calls_since_trial = tuner->call_index - tuner->method_count * CALLS_PER_METHOD;
    if (shm->is_leader && calls_since_trial == 0)
        shm->copy_choices[size_class] = encode_method(tuner->methods[tuner->choice]);
    for (int i = 0; !shm->is_leader && calls_since_trial == 1 && i < tuner->method_count; i++)
        if (encode_method(tuner->methods[i]) == shm->copy_choices[size_class])
            tuner->choice = i;
}

struct copy_method copy_tuner_begin_call(struct copy_tuner *tuner, const struct shm *shm,
                                         size_t call_bytes, size_t message_bytes)
{
    if (tuner->method_count == 0)
        list_methods(tuner, shm, call_bytes, message_bytes);
    if (!is_in_trial(tuner)) {
        share_choice(tuner, shm, get_size_class(message_bytes));
        return tuner->methods[tuner->choice];
    }
    tuner->call_bytes = (double)call_bytes;
    tuner->start_time = MPI_Wtime();
    return tuner->methods[tuner->call_index / CALLS_PER_METHOD];
}

/* A method's first call only moves the cache lines to where it needs them. Its cost is the median
 * of the other three, since a rank that arrives late sees a call faster than it is. */
static void record_trial_call(struct copy_tuner *tuner)
{
    double *samples = tuner->samples;
    int method = tuner->call_index / CALLS_PER_METHOD;
    int sample = tuner->call_index % CALLS_PER_METHOD;
    samples[sample] = (MPI_Wtime() - tuner->start_time) / tuner->call_bytes;
    if (sample < CALLS_PER_METHOD - 1)
        return;
    double cost = MAX(MIN(samples[1], samples[2]), MIN(MAX(samples[1], samples[2]), samples[3]));
    if (tuner->methods[method].path == SEND_SINGLE_COPY)
        cost *= SINGLE_COPY_DISCOUNT;
    if (method == 0 || cost < tuner->best_cost) {
        tuner->best_cost = cost;
        tuner->choice = method;
    }
}

void copy_tuner_end_call(struct copy_tuner *tuner)
{
    if (is_in_trial(tuner))
        record_trial_call(tuner);
    tuner->call_index = (tuner->call_index + 1) % CALLS_PER_TRIAL;
}
