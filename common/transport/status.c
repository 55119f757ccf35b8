#include "common/transport/status.h"

#include "common/base/memory.h"

#include <limits.h>
#include <xchg.h>

bool allreduce_status(MPI_Comm comm, bool ok, struct error *error)
{
    int failed_rank = INT_MAX;
    if (!ok)
        MPI_Comm_rank(comm, &failed_rank);
    MPI_Allreduce(MPI_IN_PLACE, &failed_rank, 1, MPI_INT, MPI_MIN, comm);
    if (failed_rank != INT_MAX)
        MPI_Bcast(error, sizeof *error, MPI_BYTE, failed_rank, comm);
    return ok && failed_rank == INT_MAX;
}

bool run_allocating_step(void (*step)(void *), void *argument, struct error *error)
{
    if (catch_allocation_failure(step, argument))
        return true;
    error->code = XCHG_ERR_NO_MEMORY;
    return FAIL(error, "out of memory");
}
