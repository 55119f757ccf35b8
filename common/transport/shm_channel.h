/* The channel from one rank to another: a circular queue of cache-line slots.
 *
 * A slot's sequence number is stored with release and loaded with acquire semantics, and so is the
 * count of consumed slots, which frees slots and ring space. Each slot also carries that count for
 * the opposite direction, so ranks that exchange both ways read no other cache line for it. */
#ifndef XCHG_TRANSPORT_SHM_CHANNEL_H
#define XCHG_TRANSPORT_SHM_CHANNEL_H

#include "common/base/memory.h"
#include "common/transport/copy.h"

#include <stdatomic.h>
#include <sys/types.h>

constexpr size_t CACHE_LINE_BYTES = 64; /* affects speed only */
constexpr unsigned SLOT_COUNT = 32;
constexpr size_t SLOT_DATA_BYTES = 52;

/* Messages up to this length are stored in consecutive slots. */
constexpr size_t MAX_INLINE_BYTES = 10 * SLOT_DATA_BYTES;

/* An envelope's fields from bit 0: the inline length (0 if the slot describes a fragment), the
 * stream, the message's ordinal in its call, and the call number. */
constexpr int ENVELOPE_STREAM_SHIFT = 10;
constexpr int ENVELOPE_ORDINAL_SHIFT = 22;
constexpr int ENVELOPE_CALL_SHIFT = 38;
constexpr uint64_t ENVELOPE_LENGTH_MASK = (1 << ENVELOPE_STREAM_SHIFT) - 1;

static inline uint64_t make_envelope(int stream, uint32_t call, int ordinal)
{
    return (uint64_t)stream << ENVELOPE_STREAM_SHIFT |
           (uint64_t)(uint16_t)ordinal << ENVELOPE_ORDINAL_SHIFT |
           (uint64_t)call << ENVELOPE_CALL_SHIFT;
}

struct shm_slot {
    alignas(CACHE_LINE_BYTES) uint64_t envelope;
    char data[SLOT_DATA_BYTES];
    uint16_t consumed_count;   /* by the writer, in the opposite direction */
    _Atomic uint16_t sequence; /* stored last */
};

struct shm_channel {
    struct shm_slot slots[SLOT_COUNT];
    alignas(2 * CACHE_LINE_BYTES) _Atomic uint16_t consumed_count; /* written by the receiver */
};

/* A rank's private state for one peer. The counts are of slots. */
struct shm_endpoint {
    struct shm_channel *out, *in;
    uint64_t sent_count, consumed_count;
    uint64_t acknowledged_count; /* sent, and known to be consumed */
    struct unexpected_fragment *unexpected, *last_unexpected;
    uint64_t stalled_count;  /* `consumed_count` + 1 when shm_drain last saw an unread slot */
    const char *ring, *heap; /* the peer's */
    pid_t pid;
};

/* Successive slots are scattered, or the reader's hardware prefetcher would take the next one away
 * from the writer. */
static inline unsigned get_slot_index(uint64_t count)
{
    constexpr unsigned SLOT_STRIDE = 13;
    return count * SLOT_STRIDE % SLOT_COUNT;
}

/* The shared counts hold only the low bits; the peer is at most SLOT_COUNT behind. */
static inline void record_acknowledgement(struct shm_endpoint *endpoint, uint16_t consumed_count)
{
    uint16_t lag = (uint16_t)(endpoint->sent_count - consumed_count);
    endpoint->acknowledged_count = MAX(endpoint->acknowledged_count, endpoint->sent_count - lag);
}

static inline bool has_peer_consumed(struct shm_endpoint *endpoint, uint64_t count)
{
    if (endpoint->acknowledged_count < count)
        record_acknowledgement(
            endpoint, atomic_load_explicit(&endpoint->out->consumed_count, memory_order_acquire));
    return endpoint->acknowledged_count >= count;
}

static inline bool has_free_slots(struct shm_endpoint *endpoint, unsigned count)
{
    return has_peer_consumed(endpoint, endpoint->sent_count + count - SLOT_COUNT);
}

static inline unsigned count_inline_slots(size_t bytes)
{
    return bytes <= SLOT_DATA_BYTES ? 1
                                    : (unsigned)((bytes + SLOT_DATA_BYTES - 1) / SLOT_DATA_BYTES);
}

ALWAYS_INLINE void publish_slot(struct shm_endpoint *endpoint, uint64_t envelope, const void *data,
                                size_t bytes)
{
    struct shm_slot *slot = &endpoint->out->slots[get_slot_index(endpoint->sent_count)];
    copy_bytes(slot->data, data, bytes);
    slot->envelope = envelope;
    slot->consumed_count = (uint16_t)endpoint->consumed_count;
    atomic_store_explicit(&slot->sequence, (uint16_t)++endpoint->sent_count, memory_order_release);
}

static inline const struct shm_slot *get_incoming_slot(const struct shm_endpoint *endpoint,
                                                       unsigned index)
{
    return &endpoint->in->slots[get_slot_index(endpoint->consumed_count + index)];
}

/* Polling all the slots at once overlaps the transfers of their cache lines. */
ALWAYS_INLINE bool have_slots_arrived(const struct shm_endpoint *endpoint, unsigned count)
{
    unsigned mismatch = 0;
    for (unsigned i = 0; i < count; i++)
        mismatch |=
            atomic_load_explicit(&get_incoming_slot(endpoint, i)->sequence, memory_order_acquire) ^
            (uint16_t)(endpoint->consumed_count + i + 1);
    return mismatch == 0;
}

ALWAYS_INLINE void consume_slots(struct shm_endpoint *endpoint, unsigned count)
{
    record_acknowledgement(endpoint, get_incoming_slot(endpoint, 0)->consumed_count);
    endpoint->consumed_count += count;
    atomic_store_explicit(&endpoint->in->consumed_count, (uint16_t)endpoint->consumed_count,
                          memory_order_release);
}

ALWAYS_INLINE void read_inline_data(const struct shm_endpoint *endpoint, char *data, size_t bytes)
{
    unsigned index = 0;
    for (size_t offset = 0; offset < bytes; offset += SLOT_DATA_BYTES)
        copy_bytes(data + offset, get_incoming_slot(endpoint, index++)->data,
                   MIN(bytes - offset, SLOT_DATA_BYTES));
}

/* Sends a whole message of 1 to MAX_INLINE_BYTES, or nothing. */
ALWAYS_INLINE bool try_send_inline(struct shm_endpoint *endpoint, uint64_t envelope,
                                   const char *data, size_t bytes)
{
    if (!has_free_slots(endpoint, count_inline_slots(bytes)))
        return false;
    for (size_t offset = 0; offset < bytes; offset += SLOT_DATA_BYTES)
        publish_slot(endpoint, envelope | bytes, data + offset,
                     MIN(bytes - offset, SLOT_DATA_BYTES));
    return true;
}

/* What the head of a channel holds: nothing yet, exactly the expected message, or something else.
 */
enum match_result { MATCH_PENDING, MATCH_RECEIVED, MATCH_OTHER };

ALWAYS_INLINE enum match_result try_recv_inline(struct shm_endpoint *endpoint, uint64_t envelope,
                                                char *data, size_t bytes)
{
    unsigned count = count_inline_slots(bytes);
    bool is_complete = have_slots_arrived(endpoint, count);
    if (!is_complete && (count == 1 || !have_slots_arrived(endpoint, 1)))
        return MATCH_PENDING;
    if (get_incoming_slot(endpoint, 0)->envelope != (envelope | bytes))
        return MATCH_OTHER;
    if (!is_complete)
        return MATCH_PENDING;
    read_inline_data(endpoint, data, bytes);
    consume_slots(endpoint, count);
    return MATCH_RECEIVED;
}

/* Requests ownership of the slots that another inline message of `bytes` would fill. Its stores
 * then hit the cache, which saves one of the two cache-line transfers of the next exchange. */
static inline void prefetch_outgoing_slots(const struct shm_endpoint *endpoint, size_t bytes)
{
    for (unsigned i = 0; i < count_inline_slots(bytes); i++) {
        const struct shm_slot *slot =
            &endpoint->out->slots[get_slot_index(endpoint->sent_count + i)];
#ifdef __x86_64__
        /* __builtin_prefetch emits PREFETCHW only for a -march that has it. */
        __asm__("prefetchw %0" : : "m"(*slot));
#else
        __builtin_prefetch(slot, 1);
#endif
    }
}

#endif
