/* Packs and unpacks the messages of a variable program.
 *
 * A message is its blocks, end to end. If the receiver does not know some of their lengths, a
 * header comes first: a byte that gives a width, then each such length in that many bytes, least
 * significant first. */
#ifndef XCHG_RUNTIME_VARIABLE_PACK_H
#define XCHG_RUNTIME_VARIABLE_PACK_H

#include "common/runtime/buffer_view.h"
#include "common/schedule/program.h"
#include "common/transport/arena.h"

struct pack_context {
    struct buffer_view views[BUFFER_COUNT];
    const struct block_ref *refs;
    struct arena *arena;
    char *slots; /* null if forwarded blocks stay in the message that brought them */
    size_t slot_bytes;
};

struct message_size {
    size_t header_bytes, data_bytes;
};

static inline size_t get_max_header_bytes(const struct transfer *transfer)
{
    return 1 + transfer->header_entry_count * sizeof(size_t);
}

/* Whether the transfer needs no packing: it has no header, and its blocks form one range. */
bool find_contiguous_range(const struct pack_context *context, const struct transfer *transfer,
                           struct block_range *range);

struct message_size get_outgoing_size(const struct pack_context *context,
                                      const struct transfer *transfer);
void pack_message(const struct pack_context *context, const struct transfer *transfer,
                  struct message_size size, char *message);

/* These two read `header` only if the transfer has one. */
struct message_size get_incoming_size(const struct pack_context *context,
                                      const struct transfer *transfer, const char *header);

/* Returns an XCHG_ code. */
int unpack_message(const struct pack_context *context, const struct transfer *transfer,
                   const char *header, char *data);

#endif
