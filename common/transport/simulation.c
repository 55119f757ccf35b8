#include "common/transport/simulation.h"

#include "common/base/memory.h"

#include <limits.h>

constexpr size_t MIN_FAILING_BLOCK_BYTES = 32 << 10;

bool replace_failing_alltoall(const void *send_buffer, void *recv_buffer, int count,
                              MPI_Datatype type, MPI_Comm comm)
{
    int rank_count = 0;
    int type_bytes = 0;
    MPI_Comm_size(comm, &rank_count);
    MPI_Type_size(type, &type_bytes);
    if (rank_count % 2 == 0 || (size_t)count * (size_t)type_bytes < MIN_FAILING_BLOCK_BYTES ||
        count > INT_MAX / rank_count)
        return false;
    int *counts = allocate_array(2 * (size_t)rank_count, sizeof *counts);
    int *displacements = counts + rank_count;
    for (int rank = 0; rank < rank_count; rank++) {
        counts[rank] = count;
        displacements[rank] = rank * count;
    }
    MPI_Alltoallv(send_buffer, counts, displacements, type, recv_buffer, counts, displacements,
                  type, comm);
    free(counts);
    return true;
}
