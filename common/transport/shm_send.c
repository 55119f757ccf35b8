#include "common/transport/shm.h"

#include "common/memory/shared_heap.h"

static_assert(sizeof(struct shm_fragment) <= SLOT_DATA_BYTES);

static bool try_send_ring_fragment(struct shm *shm, struct shm_endpoint *endpoint,
                                   uint64_t envelope, const struct region *source, size_t bytes,
                                   size_t message_bytes, enum send_path path)
{
    size_t offset = 0;
    if (!has_free_slots(endpoint, 1) || !ring_try_stage(&shm->ring, endpoint, source, bytes,
                                                        path == SEND_RING_NONTEMPORAL, &offset))
        return false;
    struct shm_fragment fragment = {
        .location = offset, .bytes = bytes, .message_bytes = message_bytes, .source = SOURCE_RING};
    publish_slot(endpoint, envelope, &fragment, sizeof fragment);
    return true;
}

bool shm_try_send_fragment(struct shm *shm, struct shm_endpoint *endpoint, uint64_t envelope,
                           const char *data, size_t bytes, enum send_path path)
{
    struct region source = make_host_region(data);
    return try_send_ring_fragment(shm, endpoint, envelope, &source, bytes, bytes, path);
}

static bool try_send_short(const struct shm_message *message)
{
    char packed[MAX_INLINE_BYTES];
    const char *data = message->data.address;
    if (message->data.type) {
        copy_general_region(make_host_region(packed), message->data, message->bytes);
        data = packed;
    }
    return try_send_inline(message->endpoint, message->envelope, data, message->bytes);
}

/* Describes the whole message at its source address, if the receiver can and should read it there.
 */
static bool describe_in_place(const struct shm *shm, const struct shm_message *message,
                              struct shm_fragment *fragment)
{
    size_t offset = 0;
    if (message->data.type || message->position > 0 || message->bytes < MIN_HEAP_MESSAGE_BYTES)
        return false;
    bool is_in_heap = shm->has_peer_heaps &&
                      shared_heap_find_offset(message->data.address, message->bytes, &offset);
    *fragment =
        (struct shm_fragment){.location = is_in_heap ? offset : (uintptr_t)message->data.address,
                              .bytes = message->bytes,
                              .message_bytes = message->bytes,
                              .source = is_in_heap ? SOURCE_HEAP : SOURCE_PROCESS};
    return is_in_heap ||
           (message->method.path == SEND_SINGLE_COPY && message->bytes >= MIN_SINGLE_COPY_BYTES);
}

enum step_result shm_advance_send(struct shm *shm, struct shm_message *message)
{
    struct shm_endpoint *endpoint = message->endpoint;
    if (message->release_count > 0)
        return has_peer_consumed(endpoint, message->release_count) ? STEP_COMPLETE : STEP_BLOCKED;
    if (message->bytes <= MAX_INLINE_BYTES)
        return try_send_short(message) ? STEP_COMPLETE : STEP_BLOCKED;

    struct shm_fragment fragment;
    if (describe_in_place(shm, message, &fragment)) {
        if (!has_free_slots(endpoint, 1))
            return STEP_BLOCKED;
        publish_slot(endpoint, message->envelope, &fragment, sizeof fragment);
        message->release_count = endpoint->sent_count;
        return STEP_ADVANCED;
    }
    struct region source = advance_region(message->data, message->position);
    size_t bytes = MIN(message->bytes - message->position, shm->ring.fragment_bytes);
    if (!try_send_ring_fragment(shm, endpoint, message->envelope, &source, bytes, message->bytes,
                                message->method.path))
        return STEP_BLOCKED;
    message->position += bytes;
    return message->position == message->bytes ? STEP_COMPLETE : STEP_ADVANCED;
}
