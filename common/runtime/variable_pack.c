#include "common/runtime/variable_pack.h"

#include "common/transport/simulation.h"

#include <xchg.h>

static inline struct block_range *get_block(const struct pack_context *context,
                                            struct block_ref ref)
{
    return &context->views[ref.buffer].blocks[ref.index];
}

static inline void write_length(char **cursor, size_t length, size_t width)
{
    for (size_t i = 0; i < width; i++, length >>= CHAR_BIT)
        *(*cursor)++ = (char)length;
}

static inline size_t read_length(const char **cursor, size_t width)
{
    size_t length = 0;
    for (size_t i = 0; i < width; i++)
        length |= (size_t)(unsigned char)*(*cursor)++ << i * CHAR_BIT;
    return length;
}

static size_t get_header_bytes(const struct transfer *transfer, size_t width)
{
    return transfer->header_entry_count > 0 ? 1 + transfer->header_entry_count * width : 0;
}

bool find_contiguous_range(const struct pack_context *context, const struct transfer *transfer,
                           struct block_range *range)
{
    const struct block_ref *refs = context->refs + transfer->first_ref;
    /* The binder reuses the slots of a message of several blocks as soon as it is posted. */
    if (transfer->header_entry_count > 0 ||
        (context->slots && transfer->is_send && transfer->block_count > 1))
        return false;
    *range = *get_block(context, refs[0]);
    for (size_t i = 1; i < transfer->block_count; i++) {
        const struct block_range *block = get_block(context, refs[i]);
        if (range->bytes == 0)
            range->region = block->region;
        else if (block->bytes > 0 &&
                 (block->region.type || range->region.type ||
                  block->region.address != range->region.address + range->bytes))
            return false;
        range->bytes += block->bytes;
    }
    return true;
}

struct message_size get_outgoing_size(const struct pack_context *context,
                                      const struct transfer *transfer)
{
    const struct block_ref *refs = context->refs + transfer->first_ref;
    size_t data_bytes = 0;
    size_t length_bits = 0;
    for (size_t i = 0; i < transfer->block_count; i++) {
        size_t bytes = get_block(context, refs[i])->bytes;
        data_bytes += bytes;
        length_bits |= refs[i].has_header_entry ? bytes : 0;
    }
    size_t width = 0;
    for (; length_bits > 0; length_bits >>= CHAR_BIT)
        width++;
    return (struct message_size){.header_bytes = get_header_bytes(transfer, width),
                                 .data_bytes = data_bytes};
}

void pack_message(const struct pack_context *context, const struct transfer *transfer,
                  struct message_size size, char *message)
{
    const struct block_ref *refs = context->refs + transfer->first_ref;
    size_t width = 0;
    char *data = message + size.header_bytes;
    if (transfer->header_entry_count > 0) {
        width = (size.header_bytes - 1) / transfer->header_entry_count;
        *message++ = (char)width;
    }
    for (size_t i = 0; i < transfer->block_count; i++) {
        const struct block_range *block = get_block(context, refs[i]);
        if (refs[i].has_header_entry)
            write_length(&message, block->bytes, width);
        copy_region(make_host_region(data), block->region, block->bytes);
        data += block->bytes;
    }
    charge_copy(size.header_bytes + size.data_bytes);
}

struct message_size get_incoming_size(const struct pack_context *context,
                                      const struct transfer *transfer, const char *header)
{
    const struct block_ref *refs = context->refs + transfer->first_ref;
    size_t width = transfer->header_entry_count > 0 ? (size_t)*header++ : 0;
    size_t data_bytes = 0;
    for (size_t i = 0; i < transfer->block_count; i++)
        data_bytes += refs[i].has_header_entry ? read_length(&header, width)
                                               : get_block(context, refs[i])->bytes;
    return (struct message_size){.header_bytes = get_header_bytes(transfer, width),
                                 .data_bytes = data_bytes};
}

/* Null if memory runs out. */
static char *find_forwarding_buffer(const struct pack_context *context, struct block_ref ref,
                                    char *data, size_t bytes)
{
    if (!context->slots)
        return data;
    return bytes <= context->slot_bytes ? context->slots + (size_t)ref.index * context->slot_bytes
                                        : arena_allocate(context->arena, bytes, LIFETIME_CALL);
}

int unpack_message(const struct pack_context *context, const struct transfer *transfer,
                   const char *header, char *data)
{
    const struct block_ref *refs = context->refs + transfer->first_ref;
    size_t width = transfer->header_entry_count > 0 ? (size_t)*header++ : 0;
    size_t copied_bytes = get_header_bytes(transfer, width);
    int status = XCHG_SUCCESS;
    for (size_t i = 0; i < transfer->block_count; i++) {
        struct block_range *block = get_block(context, refs[i]);
        size_t bytes = refs[i].has_header_entry ? read_length(&header, width) : block->bytes;
        if (refs[i].buffer == BUFFER_RECV_STAGING) {
            char *buffer = find_forwarding_buffer(context, refs[i], data, bytes);
            *block = (struct block_range){.region = make_host_region(buffer),
                                          .bytes = buffer ? bytes : 0};
        }
        if (bytes > block->bytes)
            status = refs[i].buffer == BUFFER_RECV ? XCHG_ERR_TRUNCATE : XCHG_ERR_NO_MEMORY;
        if (block->region.address != data) {
            copy_region(block->region, make_host_region(data), MIN(bytes, block->bytes));
            copied_bytes += bytes;
        }
        data += bytes;
    }
    charge_copy(copied_bytes);
    return status;
}
