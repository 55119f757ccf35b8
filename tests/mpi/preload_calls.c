#include "tests/mpi/preload_calls.h"

#include "common/vendor/algorithm_override.h"
#include "lib/neighborhood.h"

#include <stdio.h>

constexpr int GUARD_VALUE = -7;
constexpr int ALL_RANKS = 99;

struct buffer {
    int *memory;
    size_t length;
    int *first; /* the int with index i is first[i * stride] */
    ptrdiff_t stride;
    void *address; /* the buffer argument */
    MPI_Datatype type;
    int count; /* of `type` in a block */
};

/* The length and offset of each peer's block, in ints. */
struct blocks {
    int count;
    int lengths[MAX_RANKS], offsets[MAX_RANKS];
};

void fail_test(const char *description)
{
    fprintf(stderr, "preload test: expected %s\n", description);
    MPI_Abort(MPI_COMM_WORLD, 1);
    abort();
}

static MPI_Datatype create_strided_int_type(MPI_Aint offset, ptrdiff_t stride)
{
    MPI_Datatype shifted_type = MPI_DATATYPE_NULL;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_hindexed(1, (int[]){1}, &offset, MPI_INT, &shifted_type);
    MPI_Type_create_resized(shifted_type, offset, stride * (MPI_Aint)sizeof(int), &type);
    MPI_Type_free(&shifted_type);
    return type;
}

/* Has guard space around `int_count` strided ints in either direction, to detect stray writes. */
static struct buffer buffer_create(enum layout layout, int int_count, int block_length)
{
    struct buffer buffer = {
        .length = 4 * (size_t)int_count + 9, .type = MPI_INT, .count = block_length};
    buffer.memory = allocate_array(buffer.length, sizeof(int));
    for (size_t i = 0; i < buffer.length; i++)
        buffer.memory[i] = GUARD_VALUE;
    buffer.first = buffer.memory + buffer.length / 2;
    buffer.stride = layout == LAYOUT_STRIDED ? 2 : layout == LAYOUT_NEGATIVE_EXTENT ? -1 : 1;
    buffer.address =
        layout == LAYOUT_BOTTOM ? MPI_BOTTOM : buffer.first - (layout == LAYOUT_OFFSET ? 3 : 0);
    MPI_Aint offset = layout == LAYOUT_OFFSET ? 3 * sizeof(int) : 0;
    if (layout == LAYOUT_BOTTOM)
        MPI_Get_address(buffer.first, &offset);
    if (layout == LAYOUT_BLOCK) {
        MPI_Type_contiguous(block_length, MPI_INT, &buffer.type);
        buffer.count = 1;
    } else if (layout != LAYOUT_PLAIN) {
        buffer.type = create_strided_int_type(offset, buffer.stride);
    }
    if (layout != LAYOUT_PLAIN)
        MPI_Type_commit(&buffer.type);
    return buffer;
}

static void buffer_free(struct buffer *buffer)
{
    if (buffer->type != MPI_INT)
        MPI_Type_free(&buffer->type);
    free(buffer->memory);
}

static int compute_value(int from, int to, int index)
{
    return (index * 100 + from) * 100 + to;
}

static void fill_block(const struct buffer *buffer, int offset, int length, int from, int to)
{
    for (int i = 0; i < length; i++)
        buffer->first[(offset + i) * buffer->stride] = compute_value(from, to, i);
}

/* `sources` is null where block i is rank i's. Frees both buffers. */
static void verify_blocks(struct buffer *send, struct buffer *recv, const struct blocks *blocks,
                          const int *sources, int to, const char *description)
{
    for (int b = 0; b < blocks->count; b++) {
        int from = sources ? sources[b] : b;
        for (int i = 0; from != MPI_PROC_NULL && i < blocks->lengths[b]; i++) {
            int *element = &recv->first[(blocks->offsets[b] + i) * recv->stride];
            assert_condition(*element == compute_value(from, to, i), description);
            *element = GUARD_VALUE;
        }
    }
    for (size_t i = 0; i < recv->length; i++)
        assert_condition(recv->memory[i] == GUARD_VALUE, "no write outside the blocks");
    buffer_free(send);
    buffer_free(recv);
}

static struct blocks make_equal_blocks(int count, int block_length)
{
    struct blocks blocks = {.count = count};
    for (int b = 0; b < count; b++) {
        blocks.lengths[b] = block_length;
        blocks.offsets[b] = b * block_length;
    }
    return blocks;
}

static void check_equal_blocks(MPI_Comm comm, int rank, int peer_count, struct call_options options,
                               bool is_allgather)
{
    struct blocks blocks = make_equal_blocks(peer_count, options.count);
    struct buffer send =
        buffer_create(options.send_layout, peer_count * options.count, options.count);
    struct buffer recv =
        buffer_create(options.recv_layout, peer_count * options.count, options.count);
    const struct buffer *source = options.in_place ? &recv : &send;
    if (is_allgather)
        fill_block(source, options.in_place ? blocks.offsets[rank] : 0, options.count, rank,
                   ALL_RANKS);
    for (int to = 0; !is_allgather && to < peer_count; to++)
        fill_block(source, blocks.offsets[to], options.count, rank, to);
    (is_allgather ? MPI_Allgather : MPI_Alltoall)(options.in_place ? MPI_IN_PLACE : send.address,
                                                  options.in_place ? -1 : send.count,
                                                  options.in_place ? MPI_DATATYPE_NULL : send.type,
                                                  recv.address, recv.count, recv.type, comm);
    verify_blocks(&send, &recv, &blocks, nullptr, is_allgather ? ALL_RANKS : rank,
                  is_allgather ? "the allgather's data" : "the alltoall's data");
}

/* Empty, half and full blocks, at descending displacements of which some are negative. */
static void check_alltoallv(MPI_Comm comm, int rank, int peer_count, struct call_options options)
{
    struct blocks out = {.count = peer_count};
    struct blocks in = {.count = peer_count};
    struct buffer send =
        buffer_create(options.send_layout % LAYOUT_BLOCK, peer_count * options.count, 0);
    struct buffer recv =
        buffer_create(options.recv_layout % LAYOUT_BLOCK, peer_count * options.count, 0);
    int weight = options.in_place ? 1 : 2;
    for (int peer = 0; peer < peer_count; peer++) {
        out.lengths[peer] = options.count * ((rank + weight * peer + options.count) % 3) / 2;
        in.lengths[peer] = options.count * ((peer + weight * rank + options.count) % 3) / 2;
        out.offsets[peer] = in.offsets[peer] = (peer_count / 2 - peer - 1) * options.count;
        fill_block(options.in_place ? &recv : &send, out.offsets[peer], out.lengths[peer], rank,
                   peer);
    }
    if (options.in_place)
        MPI_Alltoallv(MPI_IN_PLACE, nullptr, nullptr, MPI_DATATYPE_NULL, recv.address, in.lengths,
                      in.offsets, recv.type, comm);
    else
        MPI_Alltoallv(send.address, out.lengths, out.offsets, send.type, recv.address, in.lengths,
                      in.offsets, recv.type, comm);
    verify_blocks(&send, &recv, &in, nullptr, rank, "the alltoallv's data");
}

void check_collectives(MPI_Comm comm, struct call_options options)
{
    int rank = 0;
    int peer_count = 0;
    int is_intercomm = false;
    /* Open MPI's own allgather fails on a negative extent of the receive type. */
    if (IS_OPEN_MPI && options.recv_layout == LAYOUT_NEGATIVE_EXTENT)
        options.recv_layout = LAYOUT_PLAIN;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_test_inter(comm, &is_intercomm);
    (is_intercomm ? MPI_Comm_remote_size : MPI_Comm_size)(comm, &peer_count);
    check_equal_blocks(comm, rank, peer_count, options, false);
    check_equal_blocks(comm, rank, peer_count, options, true);
    check_alltoallv(comm, rank, peer_count, options);
}

void check_neighbor_allgather(MPI_Comm comm, struct call_options options, int odd_count)
{
    int rank = 0;
    struct neighborhood neighborhood;
    MPI_Comm_rank(comm, &rank);
    assert_condition(read_neighborhood(comm, &neighborhood), "a topology");
    int send_count = rank % 2 ? odd_count : options.count;
    int recv_count = rank % 2 ? options.count : odd_count;
    struct blocks blocks = make_equal_blocks(neighborhood.sources.count, recv_count);
    struct buffer send = buffer_create(options.send_layout, send_count, send_count);
    struct buffer recv = buffer_create(options.recv_layout, blocks.count * recv_count, recv_count);
    fill_block(&send, 0, send_count, rank, ALL_RANKS);
    MPI_Neighbor_allgather(send.address, send.count, send.type, recv.address, recv.count, recv.type,
                           comm);
    verify_blocks(&send, &recv, &blocks, neighborhood.sources.ranks, ALL_RANKS,
                  "the neighbors' data");
    neighborhood_free(&neighborhood);
}
