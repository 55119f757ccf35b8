/* The circular buffer in which a rank stages fragments for all its peers. */
#ifndef XCHG_TRANSPORT_SHM_RING_H
#define XCHG_TRANSPORT_SHM_RING_H

#include "common/transport/region.h"
#include "common/transport/shm_channel.h"

/* Ring space that a peer has yet to read. */
struct ring_reservation {
    struct shm_endpoint *endpoint;
    uint64_t release_count;
    uint64_t start;
};

/* Positions only grow, and `bytes` is a power of two. */
struct shm_ring {
    char *base;
    size_t bytes, fragment_bytes;
    uint64_t head;
    struct ring_reservation *reservations; /* a queue, oldest first */
    size_t reservation_mask, first_reservation, end_reservation;

    /* The newest fragment, which is staged once for all the peers of a pass. */
    struct region last_source;
    size_t last_bytes;
    uint64_t last_start;
};

/* Starts a pass over pending sends: what was staged earlier may have changed since. */
static inline void ring_begin_pass(struct shm_ring *ring)
{
    ring->last_bytes = 0;
}

/* Copies a fragment into the ring, for the next slot to `endpoint`. False if there is no room. */
bool ring_try_stage(struct shm_ring *ring, struct shm_endpoint *endpoint,
                    const struct region *source, size_t bytes, bool is_nontemporal, size_t *offset);

#endif
