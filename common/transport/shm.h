/* Tagged messages between the ranks of one node, through shared memory.
 *
 * A short message is stored in the slots of a channel. For a longer one, each slot describes a
 * fragment: in the sender's ring (two copies), in its shared heap, or in its private memory, to be
 * read with process_vm_readv (one copy each). The sender alone chooses, message by message. */
#ifndef XCHG_TRANSPORT_SHM_H
#define XCHG_TRANSPORT_SHM_H

#include "common/transport/arena.h"
#include "common/transport/region.h"
#include "common/transport/segment.h"
#include "common/transport/shm_ring.h"

/* Below these lengths a second copy costs less than waiting for the reader, or a system call. */
constexpr size_t MIN_HEAP_MESSAGE_BYTES = 4 << 10;
constexpr size_t MIN_SINGLE_COPY_BYTES = 16 << 10;

constexpr int SIZE_CLASS_COUNT = 64;

struct shm {
    struct segment segment;
    struct shm_endpoint *endpoints; /* by local rank */
    int endpoint_count;
    struct shm_ring ring;
    bool is_leader;                /* local rank 0 */
    _Atomic uint8_t *copy_choices; /* the leader's, by size class; see copy_tuner.h */
    bool has_single_copy;          /* process_vm_readv works */
    bool has_peer_heaps;           /* all ranks have mapped each other's shared heaps */
};

/* Non-temporal stores pass a fragment through main memory, which is faster than moving its lines
 * between two L3 caches. */
enum send_path : uint8_t { SEND_RING, SEND_RING_NONTEMPORAL, SEND_SINGLE_COPY, SEND_PATH_COUNT };

struct copy_method {
    enum send_path path;
    bool is_nontemporal; /* for stores to the receive buffer */
};

enum fragment_source { SOURCE_RING, SOURCE_HEAP, SOURCE_PROCESS, SOURCE_LOCAL };

struct shm_fragment {
    uint64_t location; /* an offset in the ring or the heap, or else an address */
    size_t bytes, message_bytes;
    enum fragment_source source;
};

/* A send or receive in progress. The caller sets the first group of fields and zeroes the rest. */
struct shm_message {
    struct shm_endpoint *endpoint;
    uint64_t envelope;
    struct region data;
    size_t bytes; /* above 0; for a receive, the capacity */
    bool is_send;
    struct copy_method method;

    /* For a receive of unknown length: its buffer comes from `arena`, and is stored in `result`. */
    struct arena *arena;
    enum arena_lifetime lifetime;
    struct byte_range *result;

    size_t position;
    uint64_t release_count; /* the send ends when the peer has consumed this many slots */
    int status;
};

struct byte_range {
    char *data;
    size_t bytes;
};

enum step_result { STEP_BLOCKED, STEP_ADVANCED, STEP_COMPLETE };

/* Collective over `comm`, and null on all ranks if it fails. Freeing is local. */
struct shm *shm_create(MPI_Comm comm, const struct node_map *nodes, struct error *error);
void shm_free(struct shm *shm);

/* Each moves at most one fragment, and never waits. */
enum step_result shm_advance_send(struct shm *shm, struct shm_message *message);
enum step_result shm_advance_recv(struct shm_message *message);

/* Sends a contiguous message of at most the ring's fragment length as a whole, or not at all. */
bool shm_try_send_fragment(struct shm *shm, struct shm_endpoint *endpoint, uint64_t envelope,
                           const char *data, size_t bytes, enum send_path path);

/* The counterpart of shm_try_send_fragment. */
ALWAYS_INLINE enum match_result try_recv_ring_fragment(struct shm_endpoint *endpoint,
                                                       uint64_t envelope, char *data, size_t bytes)
{
    struct shm_fragment fragment;
    if (!have_slots_arrived(endpoint, 1))
        return MATCH_PENDING;
    const struct shm_slot *slot = get_incoming_slot(endpoint, 0);
    memcpy(&fragment, slot->data, sizeof fragment);
    if (slot->envelope != envelope || fragment.source != SOURCE_RING || fragment.bytes != bytes ||
        fragment.message_bytes != bytes)
        return MATCH_OTHER;
    memcpy(data, endpoint->ring + fragment.location, bytes);
    consume_slots(endpoint, 1);
    return MATCH_RECEIVED;
}

/* Moves the messages that were already unread at the previous call to private memory, since they
 * may block a channel or a ring that an awaited message needs. With `only_call`, the envelope of a
 * call, it leaves those of other calls, which keeps a fast sender from running far ahead. */
void shm_drain(struct shm *shm, const uint64_t *only_call);
void shm_free_unexpected(struct shm_endpoint *endpoint);

#endif
