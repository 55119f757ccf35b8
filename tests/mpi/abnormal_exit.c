/* The last argument selects how rank 1 terminates: abort, deadlock, failure or success. */
#include <mpi.h>
#include <string.h>

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *exit_mode = rank == 1 ? argv[argc - 1] : "success";
    if (strcmp(exit_mode, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    if (strcmp(exit_mode, "deadlock") == 0)
        MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return strcmp(exit_mode, "failure") == 0;
}
