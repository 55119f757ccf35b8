#include "common/transport/shm_ring.h"

constexpr size_t MAX_REWOUND_BYTES = 4 << 10;
constexpr size_t PACK_BUFFER_BYTES = 16 << 10;

static struct ring_reservation *get_oldest_reservation(const struct shm_ring *ring)
{
    return ring->first_reservation == ring->end_reservation
               ? nullptr
               : &ring->reservations[ring->first_reservation & ring->reservation_mask];
}

/* Retires the oldest reservations until one more fits, up to position `end`. */
static bool try_reclaim(struct shm_ring *ring, uint64_t end)
{
    for (const struct ring_reservation *oldest; (oldest = get_oldest_reservation(ring));
         ring->first_reservation++) {
        if (end - oldest->start <= ring->bytes &&
            ring->end_reservation - ring->first_reservation <= ring->reservation_mask)
            break;
        if (!has_peer_consumed(oldest->endpoint, oldest->release_count))
            return false;
    }
    return true;
}

/* Small fragments alternate at the start of the ring, whose lines are still in the L1 cache. That
 * needs no waiting if the free space there is as large as what peers have yet to read. */
static void rewind_ring(struct shm_ring *ring)
{
    const struct ring_reservation *oldest = nullptr;
    while ((oldest = get_oldest_reservation(ring)) &&
           oldest->endpoint->acknowledged_count >= oldest->release_count)
        ring->first_reservation++;
    size_t mask = ring->bytes - 1;
    uint64_t tail = oldest ? oldest->start : ring->head;
    if ((tail & mask) >= ring->head - tail && (tail & mask) <= (ring->head & mask))
        ring->head = (ring->head | mask) + 1;
}

static void write_fragment(char *to, const struct region *source, size_t bytes, bool is_nontemporal)
{
    if (!is_nontemporal) {
        copy_region(make_host_region(to), *source, bytes);
    } else if (!source->type) {
        copy_nontemporal(to, source->address, bytes);
    } else {
        alignas(CACHE_LINE_BYTES) char packed[PACK_BUFFER_BYTES];
        for (size_t offset = 0; offset < bytes; offset += sizeof packed) {
            size_t length = MIN(bytes - offset, sizeof packed);
            copy_general_region(make_host_region(packed), advance_region(*source, offset), length);
            copy_nontemporal(to + offset, packed, length);
        }
    }
}

bool ring_try_stage(struct shm_ring *ring, struct shm_endpoint *endpoint,
                    const struct region *source, size_t bytes, bool is_nontemporal, size_t *offset)
{
    size_t mask = ring->bytes - 1;
    bool is_staged = bytes == ring->last_bytes && source->address == ring->last_source.address &&
                     source->type == ring->last_source.type &&
                     source->packed_offset == ring->last_source.packed_offset;
    if (ring->last_bytes == 0 && bytes <= MAX_REWOUND_BYTES && !is_nontemporal)
        rewind_ring(ring);
    uint64_t start = is_staged ? ring->last_start : ring->head;
    if ((start & mask) + bytes > ring->bytes)
        start = (start | mask) + 1;
    if (!try_reclaim(ring, start + bytes))
        return false;
    *offset = start & mask;
    if (!is_staged)
        write_fragment(ring->base + *offset, source, bytes, is_nontemporal);
    ring->reservations[ring->end_reservation++ & ring->reservation_mask] =
        (struct ring_reservation){
            .endpoint = endpoint, .release_count = endpoint->sent_count + 1, .start = start};
    ring->head = start + round_up(bytes, CACHE_LINE_BYTES);
    ring->last_source = *source;
    ring->last_bytes = bytes;
    ring->last_start = start;
    return true;
}
