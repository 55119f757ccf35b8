/* A profiling tool that prints "tool: NAME" for each call of some MPI functions. */
#include <mpi.h>
#include <stdio.h>

#define TRACE_FUNCTION(name, parameters, arguments)                                                \
    __attribute__((visibility("default"))) int name parameters                                     \
    {                                                                                              \
        fputs("tool: " #name "\n", stdout);                                                        \
        return P##name arguments;                                                                  \
    }

TRACE_FUNCTION(MPI_Init_thread, (int *argc, char ***argv, int required, int *provided),
               (argc, argv, required, provided))
TRACE_FUNCTION(MPI_Comm_split, (MPI_Comm comm, int color, int key, MPI_Comm *newcomm),
               (comm, color, key, newcomm))
TRACE_FUNCTION(MPI_Comm_free, (MPI_Comm * comm), (comm))
TRACE_FUNCTION(MPI_Barrier, (MPI_Comm comm), (comm))
TRACE_FUNCTION(MPI_Allreduce,
               (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                MPI_Comm comm),
               (sendbuf, recvbuf, count, datatype, op, comm))
