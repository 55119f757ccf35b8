#include "common/transport/shm.h"

#include <sys/uio.h>
#include <xchg.h>

constexpr size_t UNPACK_BUFFER_BYTES = 64 << 10;

struct unexpected_fragment {
    struct unexpected_fragment *next;
    uint64_t envelope;
    struct shm_fragment fragment;
    char data[];
};

/* The oldest unread entry of a channel. */
struct channel_entry {
    uint64_t envelope;
    struct shm_fragment fragment;
    unsigned slot_count;
    char inline_data[MAX_INLINE_BYTES];
};

static bool peek_channel(const struct shm_endpoint *endpoint, struct channel_entry *entry)
{
    if (!have_slots_arrived(endpoint, 1))
        return false;
    const struct shm_slot *slot = get_incoming_slot(endpoint, 0);
    size_t inline_bytes = slot->envelope & ENVELOPE_LENGTH_MASK;
    entry->envelope = slot->envelope - inline_bytes;
    entry->slot_count = count_inline_slots(inline_bytes);
    if (inline_bytes == 0) {
        memcpy(&entry->fragment, slot->data, sizeof entry->fragment);
        return true;
    }
    if (!have_slots_arrived(endpoint, entry->slot_count))
        return false;
    read_inline_data(endpoint, entry->inline_data, inline_bytes);
    entry->fragment = (struct shm_fragment){.location = (uintptr_t)entry->inline_data,
                                            .bytes = inline_bytes,
                                            .message_bytes = inline_bytes,
                                            .source = SOURCE_LOCAL};
    return true;
}

/* One system call reads at most 2 GiB, and may read less. */
static int read_process_memory(pid_t pid, char *to, uint64_t address, size_t bytes)
{
    for (size_t offset = 0; offset < bytes;) {
        struct iovec local = {.iov_base = to + offset, .iov_len = bytes - offset};
        struct iovec remote = {.iov_base = (void *)(address + offset), .iov_len = bytes - offset};
        ssize_t count = process_vm_readv(pid, &local, 1, &remote, 1, 0);
        if (count <= 0)
            return XCHG_ERR_TRANSPORT;
        offset += (size_t)count;
    }
    return XCHG_SUCCESS;
}

static int unpack_process_memory(pid_t pid, struct region to, uint64_t address, size_t bytes)
{
    char *buffer = malloc(UNPACK_BUFFER_BYTES);
    int status = buffer ? XCHG_SUCCESS : XCHG_ERR_NO_MEMORY;
    for (size_t offset = 0; !status && offset < bytes; offset += UNPACK_BUFFER_BYTES) {
        size_t length = MIN(bytes - offset, UNPACK_BUFFER_BYTES);
        status = read_process_memory(pid, buffer, address + offset, length);
        if (!status)
            copy_general_region(advance_region(to, offset), make_host_region(buffer), length);
    }
    free(buffer);
    return status;
}

static int read_fragment(const struct shm_endpoint *endpoint, const struct shm_fragment *fragment,
                         struct region to, size_t bytes, bool is_nontemporal)
{
    if (fragment->source == SOURCE_PROCESS)
        return to.type ? unpack_process_memory(endpoint->pid, to, fragment->location, bytes)
                       : read_process_memory(endpoint->pid, to.address, fragment->location, bytes);
    const char *base = fragment->source == SOURCE_RING   ? endpoint->ring
                       : fragment->source == SOURCE_HEAP ? endpoint->heap
                                                         : nullptr;
    const char *from = add_offset(base, (ptrdiff_t)fragment->location);
    if (is_nontemporal && !to.type)
        copy_nontemporal(to.address, from, bytes);
    else
        copy_region(to, make_host_region(from), bytes);
    return XCHG_SUCCESS;
}

static void allocate_recv_buffer(struct shm_message *message, size_t bytes)
{
    char *buffer = arena_allocate(message->arena, bytes, message->lifetime);
    message->data = make_host_region(buffer);
    message->bytes = buffer ? bytes : 0;
    message->status = buffer ? XCHG_SUCCESS : XCHG_ERR_NO_MEMORY;
    *message->result = (struct byte_range){.data = buffer, .bytes = message->bytes};
}

/* As in MPI, a message may be shorter than its receive; what exceeds it is discarded. */
static enum step_result deliver_fragment(struct shm_message *message,
                                         const struct shm_fragment *fragment)
{
    if (message->arena && message->position == 0)
        allocate_recv_buffer(message, fragment->message_bytes);
    int status = XCHG_SUCCESS;
    if (message->position < message->bytes)
        status = read_fragment(message->endpoint, fragment,
                               advance_region(message->data, message->position),
                               MIN(fragment->bytes, message->bytes - message->position),
                               message->method.is_nontemporal);
    if (!message->status)
        message->status = fragment->message_bytes > message->bytes ? XCHG_ERR_TRUNCATE : status;
    message->position += fragment->bytes;
    return message->position == fragment->message_bytes ? STEP_COMPLETE : STEP_ADVANCED;
}

static struct unexpected_fragment *take_unexpected(struct shm_endpoint *endpoint, uint64_t envelope)
{
    struct unexpected_fragment *previous = nullptr;
    struct unexpected_fragment **link = &endpoint->unexpected;
    for (; *link && (*link)->envelope != envelope; link = &previous->next)
        previous = *link;
    struct unexpected_fragment *found = *link;
    if (found) {
        *link = found->next;
        if (endpoint->last_unexpected == found)
            endpoint->last_unexpected = previous;
    }
    return found;
}

/* Empty messages are not sent, so counts of zero that disagree leave a message without a receive or
 * the reverse. Neither may affect a later call. */
static enum step_result handle_other_message(struct shm_message *message,
                                             const struct channel_entry *entry)
{
    constexpr uint64_t STREAM_MASK = (UINT64_C(1) << ENVELOPE_ORDINAL_SHIFT) - 1;
    constexpr uint64_t CALL_MASK = UINT64_MAX << ENVELOPE_CALL_SHIFT;
    int64_t call_distance =
        (int64_t)((entry->envelope & CALL_MASK) - (message->envelope & CALL_MASK));
    if ((entry->envelope ^ message->envelope) & STREAM_MASK || call_distance == 0)
        return STEP_BLOCKED;
    if (call_distance > 0)
        return STEP_COMPLETE;
    consume_slots(message->endpoint, entry->slot_count);
    message->status = XCHG_ERR_TRUNCATE;
    return STEP_ADVANCED;
}

enum step_result shm_advance_recv(struct shm_message *message)
{
    struct shm_endpoint *endpoint = message->endpoint;
    struct unexpected_fragment *unexpected =
        endpoint->unexpected ? take_unexpected(endpoint, message->envelope) : nullptr;
    if (unexpected) {
        enum step_result result = deliver_fragment(message, &unexpected->fragment);
        free(unexpected);
        return result;
    }
    struct channel_entry entry;
    if (!peek_channel(endpoint, &entry))
        return STEP_BLOCKED;
    if (entry.envelope != message->envelope)
        return handle_other_message(message, &entry);
    enum step_result result = deliver_fragment(message, &entry.fragment);
    consume_slots(endpoint, entry.slot_count);
    return result;
}

static bool buffer_unexpected(struct shm_endpoint *endpoint, const struct channel_entry *entry)
{
    struct unexpected_fragment *copy = malloc(sizeof *copy + entry->fragment.bytes);
    if (!copy || read_fragment(endpoint, &entry->fragment, make_host_region(copy->data),
                               entry->fragment.bytes, false)) {
        free(copy);
        return false;
    }
    *copy = (struct unexpected_fragment){.envelope = entry->envelope, .fragment = entry->fragment};
    copy->fragment.source = SOURCE_LOCAL;
    copy->fragment.location = (uintptr_t)copy->data;
    *(endpoint->unexpected ? &endpoint->last_unexpected->next : &endpoint->unexpected) = copy;
    endpoint->last_unexpected = copy;
    consume_slots(endpoint, entry->slot_count);
    return true;
}

void shm_drain(struct shm *shm, const uint64_t *only_call)
{
    const uint64_t call_mask = ~make_envelope(0, 0, UINT16_MAX);
    for (int peer = 0; peer < shm->endpoint_count; peer++) {
        struct shm_endpoint *endpoint = &shm->endpoints[peer];
        struct channel_entry entry;
        if (!have_slots_arrived(endpoint, 1))
            continue;
        bool is_stalled = endpoint->stalled_count == endpoint->consumed_count + 1;
        endpoint->stalled_count = endpoint->consumed_count + 1;
        for (unsigned i = 0; is_stalled && i < SLOT_COUNT; i++)
            is_stalled = peek_channel(endpoint, &entry) &&
                         (!only_call || (entry.envelope & call_mask) == *only_call) &&
                         buffer_unexpected(endpoint, &entry);
    }
}

void shm_free_unexpected(struct shm_endpoint *endpoint)
{
    while (endpoint->unexpected)
        free(take_unexpected(endpoint, endpoint->unexpected->envelope));
}
