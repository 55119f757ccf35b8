#include "benchmarks/apps/packed_call.h"

#include "common/base/memory.h"

struct packed_call packed_call_create(int rank_count, MPI_Datatype type, void *send, void *recv)
{
    size_t length = (size_t)rank_count;
    int *arrays = allocate_array(4 * length, sizeof *arrays);
    struct packed_call packed = {.rank_count = rank_count,
                                 .send_counts = arrays,
                                 .recv_counts = arrays + length,
                                 .send_displacements = arrays + 2 * length,
                                 .recv_displacements = arrays + 3 * length};
    packed.call.send = (struct buffer_args){.buffer = send,
                                            .type = type,
                                            .count = 0,
                                            .counts = packed.send_counts,
                                            .displacements = packed.send_displacements};
    packed.call.recv = (struct buffer_args){.buffer = recv,
                                            .type = type,
                                            .count = 0,
                                            .counts = packed.recv_counts,
                                            .displacements = packed.recv_displacements};
    return packed;
}

void packed_call_free(struct packed_call *packed)
{
    free(packed->send_counts);
}

size_t packed_call_compute_displacements(struct packed_call *packed)
{
    int send_total = 0;
    int recv_total = 0;
    for (int rank = 0; rank < packed->rank_count; rank++) {
        packed->send_displacements[rank] = send_total;
        packed->recv_displacements[rank] = recv_total;
        send_total += packed->send_counts[rank];
        recv_total += packed->recv_counts[rank];
    }
    return (size_t)recv_total;
}
