#include "tests/mpi/random_call.h"

#include "common/base/random.h"
#include "common/memory/device.h"
#include "common/memory/shared_heap.h"

#include <string.h>

/* Every datatype here has this size, and at most this extent. */
constexpr int ELEMENT_BYTES = 12;
constexpr int MAX_EXTENT = 48;
constexpr char POISON = 0x5a;

static bool uses_device_memory;

void random_call_enable_device_memory()
{
    uses_device_memory = true;
}

static void copy_contents(void *to, const void *from, size_t bytes)
{
    if (to == from)
        return;
    device_copy_async(to, from, bytes);
    if (!device_synchronize())
        abort();
}

static void allocate_buffer(struct random_buffer *buffer, uint64_t *state)
{
    static const enum memory_type types[] = {MEMORY_HOST, MEMORY_MANAGED, MEMORY_CUDA, MEMORY_CUDA};
    buffer->contents = random_next(state) % 4 ? nullptr : shared_heap_allocate(buffer->bytes, 0);
    if (!buffer->contents)
        buffer->contents = allocate_array(buffer->bytes, 1);
    enum memory_type type =
        uses_device_memory ? types[random_next(state) % ARRAY_SIZE(types)] : MEMORY_HOST;
    buffer->args.buffer =
        type == MEMORY_HOST ? buffer->contents : device_allocate(buffer->bytes, type);
}

static MPI_Datatype construct_type(uint64_t draw)
{
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Datatype inner = MPI_DATATYPE_NULL;
    switch (draw % 8) {
    case 0:
        MPI_Type_vector(3, 4, 6, MPI_BYTE, &type);
        break;
    case 1: /* dense, but out of order */
        MPI_Type_indexed(2, (int[]){5, 7}, (int[]){7, 0}, MPI_BYTE, &type);
        break;
    case 2:
        MPI_Type_create_subarray(3, (int[]){3, 4, 4}, (int[]){2, 2, 3}, (int[]){1, 1, 1},
                                 draw & 8 ? MPI_ORDER_C : MPI_ORDER_FORTRAN, MPI_BYTE, &type);
        break;
    case 3: /* contiguous, from a non-zero lower bound */
        MPI_Type_create_struct(2, (int[]){8, 4}, (MPI_Aint[]){4, 12},
                               (MPI_Datatype[]){MPI_BYTE, MPI_BYTE}, &type);
        break;
    case 4:
        MPI_Type_contiguous(ELEMENT_BYTES, MPI_BYTE, &inner);
        MPI_Type_create_resized(inner, 0, 20, &type);
        MPI_Type_free(&inner);
        break;
    default:
        MPI_Type_contiguous(ELEMENT_BYTES, MPI_BYTE, &type);
    }
    MPI_Type_commit(&type);
    return type;
}

static int get_peer(const struct problem *problem, bool is_send, int index)
{
    const struct neighborhood *neighborhood = &problem->neighborhood;
    if (!is_neighborhood(problem->collective))
        return index;
    return (is_send ? neighborhood->destinations : neighborhood->sources).ranks[index];
}

/* The same at both ends of a block's edge. */
static uint64_t hash_block(const struct problem *problem, bool is_send, int index,
                           bool is_symmetric)
{
    if (is_gather(problem->collective))
        return hash_u64((uint64_t)(is_send ? problem->rank : get_peer(problem, false, index)));
    int peer = get_peer(problem, is_send, index);
    uint64_t occurrence = 0;
    for (int i = 0; i < index; i++)
        occurrence += get_peer(problem, is_send, i) == peer;
    bool is_origin = is_symmetric ? problem->rank < peer : is_send;
    return hash_combine(hash_combine(occurrence, (uint64_t)(is_origin ? problem->rank : peer)),
                        (uint64_t)(is_origin ? peer : problem->rank));
}

struct call_shape {
    uint64_t seed;
    int max_count;
    bool in_place;
};

static int draw_count(const struct problem *problem, struct call_shape shape, bool is_send,
                      int index)
{
    if (!has_variable_counts(problem->collective))
        return shape.max_count;
    uint64_t draw = hash_combine(shape.seed, hash_block(problem, is_send, index, shape.in_place));
    return draw % 4 == 0 ? 0 : (int)(draw / 4 % ((uint64_t)shape.max_count + 1));
}

static void lay_out_blocks(struct random_buffer *buffer, const struct problem *problem,
                           uint64_t *state)
{
    bool is_variable = has_variable_counts(problem->collective) && buffer->args.counts;
    bool is_reversed = is_variable && random_next(state) % 2;
    bool has_gaps = is_variable && random_next(state) % 2;
    bool has_types = has_peer_types(problem->collective);
    size_t end = 0;
    for (int i = 0; i < buffer->block_count; i++) {
        int index = is_reversed ? buffer->block_count - 1 - i : i;
        MPI_Aint extent = 0;
        MPI_Type_get_extent(buffer->types[index], &(MPI_Aint){}, &extent);
        end += has_gaps ? (size_t)extent : 0;
        buffer->byte_offsets[index] = (MPI_Aint)end;
        buffer->displacements[index] = (int)(end / (has_types ? 1 : (size_t)extent));
        end += (size_t)buffer->counts[index] * (size_t)extent + (has_types ? MAX_EXTENT : 0);
    }
    buffer->bytes = end + MAX_EXTENT;
}

static struct random_buffer create_buffer(const struct problem *problem, struct call_shape shape,
                                          bool is_send)
{
    enum collective collective = problem->collective;
    uint64_t state = hash_combine(hash_combine(shape.seed, is_send), (uint64_t)problem->rank);
    int block_count = is_send ? get_send_block_count(problem) : get_recv_block_count(problem);
    size_t length = (size_t)block_count + 1;
    struct random_buffer buffer = {.block_count = block_count,
                                   .counts = allocate_array(length, sizeof(int)),
                                   .displacements = allocate_array(length, sizeof(int)),
                                   .byte_offsets = allocate_array(length, sizeof(MPI_Aint)),
                                   .types = allocate_array(length, sizeof(MPI_Datatype))};
    uint64_t type_draw = random_next(&state);
    for (int index = 0; index <= block_count; index++) {
        if (has_peer_types(collective))
            type_draw = random_next(&state);
        buffer.types[index] = construct_type(shape.seed & 16 ? type_draw : 5);
        buffer.counts[index] = index < block_count ? draw_count(problem, shape, is_send, index) : 0;
    }
    buffer.args = (struct buffer_args){.type = buffer.types[0], .count = shape.max_count};
    if (is_send && is_gather(collective))
        buffer.args.count = buffer.counts[0];
    else if (has_variable_counts(collective))
        buffer.args.counts = buffer.counts;
    if (has_peer_types(collective))
        buffer.args.types = buffer.types;
    if (buffer.args.counts && collective == NEIGHBOR_ALLTOALLW)
        buffer.args.large_displacements = buffer.byte_offsets;
    else if (buffer.args.counts)
        buffer.args.displacements = buffer.displacements;
    lay_out_blocks(&buffer, problem, &state);
    allocate_buffer(&buffer, &state);
    return buffer;
}

struct random_call random_call_create(const struct problem *problem, size_t max_block_bytes,
                                      uint64_t seed)
{
    uint64_t state = seed;
    struct call_shape shape = {.seed = random_next(&state)};
    size_t max_count = max_block_bytes / ELEMENT_BYTES;
    /* Small sizes are as likely as large ones. */
    while (max_count > 2 && random_next(&state) % 5 != 0)
        max_count /= 2;
    shape.max_count = (int)(random_next(&state) % (max_count + 1));
    shape.in_place = !is_neighborhood(problem->collective) && random_next(&state) % 4 == 0;
    struct random_call call = {.problem = *problem,
                               .send = create_buffer(problem, shape, true),
                               .recv = create_buffer(problem, shape, false)};
    call.args = (struct collective_args){
        .send = call.send.args, .recv = call.recv.args, .in_place = shape.in_place};
    call.expected = allocate_array(call.recv.bytes, 1);
    return call;
}

static void free_buffer(struct random_buffer *buffer)
{
    for (int index = 0; index <= buffer->block_count; index++)
        MPI_Type_free(&buffer->types[index]);
    if (buffer->args.buffer != buffer->contents)
        device_free(buffer->args.buffer);
    if (!shared_heap_free(buffer->contents))
        free(buffer->contents);
    free(buffer->counts);
    free(buffer->displacements);
    free(buffer->byte_offsets);
    free((void *)buffer->types);
}

void random_call_free(struct random_call *call)
{
    free_buffer(&call->send);
    free_buffer(&call->recv);
    free(call->expected);
}

static void write_block(const struct random_buffer *layout, char *buffer, int index, uint64_t seed)
{
    int bytes = layout->counts[index] * ELEMENT_BYTES;
    uint64_t *packed = allocate_array((size_t)bytes / sizeof *packed + 1, sizeof *packed);
    for (size_t i = 0; i <= (size_t)bytes / sizeof *packed; i++)
        packed[i] = random_next(&seed);
    MPI_Unpack(packed, bytes, &(int){}, buffer + layout->byte_offsets[index], layout->counts[index],
               layout->types[index], MPI_COMM_SELF);
    free(packed);
}

void random_call_fill(struct random_call *call, uint64_t seed)
{
    const struct problem *problem = &call->problem;
    const struct random_buffer *source = call->args.in_place ? &call->recv : &call->send;
    bool is_own_block = call->args.in_place && is_gather(problem->collective);
    memset(call->recv.contents, POISON, call->recv.bytes);
    memset(call->expected, POISON, call->recv.bytes);
    for (int index = 0; index < call->send.block_count; index++)
        write_block(source, source->contents, is_own_block ? problem->rank : index,
                    hash_combine(seed, hash_block(problem, true, index, false)));
    for (int index = 0; index < call->recv.block_count; index++)
        if (get_peer(problem, false, index) >= 0)
            write_block(&call->recv, call->expected, index,
                        hash_combine(seed, hash_block(problem, false, index, false)));
    copy_contents(call->send.args.buffer, call->send.contents, call->send.bytes);
    copy_contents(call->recv.args.buffer, call->recv.contents, call->recv.bytes);
}

bool random_call_is_correct(const struct random_call *call)
{
    copy_contents(call->recv.contents, call->recv.args.buffer, call->recv.bytes);
    return memcmp(call->recv.contents, call->expected, call->recv.bytes) == 0;
}
