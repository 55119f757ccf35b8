/* A pattern describes a block's packed bytes, so sender and receiver may use different types. */
#include "benchmarks/driver/validate.h"

#include "benchmarks/driver/pattern.h"
#include "common/base/random.h"

#include <string.h>

static const char *const buffer_names[DIRECTION_COUNT] = {[DIRECTION_SEND] = "send",
                                                          [DIRECTION_RECV] = "receive"};

/* The pattern of each block, for the caller to free. In a personalized collective the k-th edge
 * between two ranks matches the k-th, so repeated edges get different patterns. */
static struct pattern *make_block_patterns(const struct verified_call *call,
                                           enum direction direction)
{
    const struct problem *problem = call->problem;
    int block_count = call->layouts[direction].block_count;
    struct pattern *patterns = allocate_array((size_t)block_count, sizeof *patterns);
    unsigned *edge_counts = allocate_array((size_t)problem->rank_count, sizeof *edge_counts);
    for (int i = 0; i < block_count; i++) {
        int peer = get_block_peer(problem, direction, i);
        uint64_t edge_key = hash_combine(call->call_number, edge_counts[peer]++);
        if (is_gather(problem->collective))
            patterns[i] = make_pattern(peer, -1, call->call_number);
        else if (direction == DIRECTION_SEND)
            patterns[i] = make_pattern(problem->rank, peer, edge_key);
        else
            patterns[i] = make_pattern(peer, problem->rank, edge_key);
    }
    free(edge_counts);
    return patterns;
}

/* Differs between buffers, so that a gap that is copied from another buffer is detected. */
static unsigned char get_filler(const struct verified_call *call, enum direction direction)
{
    return (unsigned char)(0xA5 + 37 * (2 * (unsigned)call->problem->rank + direction));
}

size_t get_guarded_bytes(const struct verified_call *call, enum direction direction)
{
    return call->layouts[direction].extent_bytes + (direction == DIRECTION_RECV ? GUARD_BYTES : 0);
}

/* The offset from which the buffer has filler bytes. Contiguous blocks are packed end to end. */
static size_t get_first_gap(const struct buffer_layout *layout)
{
    return layout_is_contiguous(layout) ? layout->extent_bytes : 0;
}

static void unpack_block(const void *packed, unsigned char *buffer, struct block_description block)
{
    int position = 0;
    if (block.bytes > 0)
        MPI_Unpack(packed, (int)block.bytes, &position, buffer + block.offset, block.count,
                   block.type, MPI_COMM_SELF);
}

/* The caller frees the result. */
static unsigned char *pack_block(const unsigned char *buffer, struct block_description block)
{
    unsigned char *packed = allocate_array(block.bytes, 1);
    int position = 0;
    if (block.bytes > 0)
        MPI_Pack(buffer + block.offset, block.count, block.type, packed, (int)block.bytes,
                 &position, MPI_COMM_SELF);
    return packed;
}

static void fill_buffer(const struct verified_call *call, enum direction direction,
                        const struct pattern *patterns)
{
    const struct buffer_layout *layout = &call->layouts[direction];
    unsigned char *buffer = call->buffers[direction];
    size_t first_gap = get_first_gap(layout);
    memset(buffer + first_gap, get_filler(call, direction),
           get_guarded_bytes(call, direction) - first_gap);
    for (int i = 0; i < layout->block_count; i++) {
        struct block_description block = layout_get_block(layout, i);
        if (layout_is_contiguous(layout)) {
            pattern_fill(patterns[i], buffer + block.offset, block.bytes);
            continue;
        }
        unsigned char *packed = allocate_array(block.bytes, 1);
        pattern_fill(patterns[i], packed, block.bytes);
        unpack_block(packed, buffer, block);
        free(packed);
    }
}

void fill_buffers(const struct verified_call *call)
{
    const struct problem *problem = call->problem;
    struct pattern *send_patterns = make_block_patterns(call, DIRECTION_SEND);
    struct pattern *recv_patterns = make_block_patterns(call, DIRECTION_RECV);
    for (int i = 0; i < call->layouts[DIRECTION_RECV].block_count; i++) {
        if (call->in_place && !is_gather(problem->collective))
            recv_patterns[i] = send_patterns[i];
        else if (!call->in_place || i != problem->rank)
            recv_patterns[i] = invert_pattern(recv_patterns[i]);
    }
    fill_buffer(call, DIRECTION_RECV, recv_patterns);
    if (!call->in_place)
        fill_buffer(call, DIRECTION_SEND, send_patterns);
    free(send_patterns);
    free(recv_patterns);
}

static bool verify_block(const struct verified_call *call, enum direction direction, int index,
                         struct pattern expected, struct error *error)
{
    const struct buffer_layout *layout = &call->layouts[direction];
    struct block_description block = layout_get_block(layout, index);
    unsigned char *buffer = call->buffers[direction];
    unsigned char *packed = layout_is_contiguous(layout) ? nullptr : pack_block(buffer, block);
    const unsigned char *data = packed ? packed : buffer + block.offset;
    size_t offset = pattern_find_mismatch(expected, data, block.bytes);
    if (offset < block.bytes)
        error_set(error,
                  "rank %d: %s block %d (peer %d) differs at byte offset %zu: expected 0x%02x, "
                  "got 0x%02x",
                  call->problem->rank, buffer_names[direction], index,
                  get_block_peer(call->problem, direction, index), offset,
                  pattern_get_byte(expected, offset), data[offset]);
    free(packed);
    return offset == block.bytes;
}

/* Overwrites non-contiguous blocks with the filler, which must then be all that remains. */
static bool verify_gaps(const struct verified_call *call, enum direction direction,
                        struct error *error)
{
    const struct buffer_layout *layout = &call->layouts[direction];
    unsigned char *buffer = call->buffers[direction];
    unsigned char filler = get_filler(call, direction);
    for (int i = 0; !layout_is_contiguous(layout) && i < layout->block_count; i++) {
        struct block_description block = layout_get_block(layout, i);
        void *packed = memset(allocate_array(block.bytes, 1), filler, block.bytes);
        unpack_block(packed, buffer, block);
        free(packed);
    }
    size_t end = get_guarded_bytes(call, direction);
    for (size_t offset = get_first_gap(layout); offset < end; offset++)
        if (buffer[offset] != filler)
            return FAIL(error,
                        "rank %d: %s buffer modified outside its blocks at byte offset %zu: "
                        "expected 0x%02x, got 0x%02x",
                        call->problem->rank, buffer_names[direction], offset, filler,
                        buffer[offset]);
    return true;
}

static bool verify_buffer(const struct verified_call *call, enum direction direction,
                          struct error *error)
{
    struct pattern *patterns = make_block_patterns(call, direction);
    bool ok = true;
    for (int i = 0; ok && i < call->layouts[direction].block_count; i++)
        ok = verify_block(call, direction, i, patterns[i], error);
    free(patterns);
    return ok && verify_gaps(call, direction, error);
}

bool verify_buffers(const struct verified_call *call, struct error *error)
{
    return verify_buffer(call, DIRECTION_RECV, error) &&
           (call->in_place || verify_buffer(call, DIRECTION_SEND, error));
}
