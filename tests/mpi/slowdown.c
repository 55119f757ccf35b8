/* A preloaded library that makes each MPI_Alltoall take XCHG_SLOWDOWN percent longer, to test that
 * acceptance detects a regression. */
#include <mpi.h>
#include <stdlib.h>

static double factor = 1;

__attribute__((constructor)) static void read_factor()
{
    const char *percent = getenv("XCHG_SLOWDOWN");
    if (percent)
        factor += strtod(percent, nullptr) / 100;
}

__attribute__((visibility("default"))) int MPI_Alltoall(const void *send, int sendcount,
                                                        MPI_Datatype sendtype, void *recv,
                                                        int recvcount, MPI_Datatype recvtype,
                                                        MPI_Comm comm)
{
    double start = PMPI_Wtime();
    int status = PMPI_Alltoall(send, sendcount, sendtype, recv, recvcount, recvtype, comm);
    double end = start + factor * (PMPI_Wtime() - start);
    while (PMPI_Wtime() < end)
        continue;
    return status;
}
