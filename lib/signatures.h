/* The C signatures of the collectives, for the files that define a function for each. A signature's
 * _PARAMETERS lists the parameters before the communicator, and its _ARGS packs them. The LARGE
 * forms are those of the _c functions. */
#ifndef XCHG_LIB_SIGNATURES_H
#define XCHG_LIB_SIGNATURES_H

#include "common/vendor/collective_args.h"

/* X(enum value, MPI's name, our name, signature) */
#define FOR_EACH_COLLECTIVE(X)                                                                     \
    X(ALLTOALL, Alltoall, alltoall, EQUAL)                                                         \
    X(ALLTOALLV, Alltoallv, alltoallv, VARIABLE)                                                   \
    X(ALLTOALLW, Alltoallw, alltoallw, TYPED)                                                      \
    X(ALLGATHER, Allgather, allgather, EQUAL)                                                      \
    X(ALLGATHERV, Allgatherv, allgatherv, GATHERV)                                                 \
    X(NEIGHBOR_ALLGATHER, Neighbor_allgather, neighbor_allgather, EQUAL)                           \
    X(NEIGHBOR_ALLGATHERV, Neighbor_allgatherv, neighbor_allgatherv, GATHERV)                      \
    X(NEIGHBOR_ALLTOALL, Neighbor_alltoall, neighbor_alltoall, EQUAL)                              \
    X(NEIGHBOR_ALLTOALLV, Neighbor_alltoallv, neighbor_alltoallv, VARIABLE)                        \
    X(NEIGHBOR_ALLTOALLW, Neighbor_alltoallw, neighbor_alltoallw, NEIGHBOR_TYPED)

#define EQUAL_PARAMETERS_WITH(count_type)                                                          \
    const void *sendbuf, count_type sendcount, MPI_Datatype sendtype, void *recvbuf,               \
        count_type recvcount, MPI_Datatype recvtype
#define GATHERV_PARAMETERS_WITH(count_type, displacement_type)                                     \
    const void *sendbuf, count_type sendcount, MPI_Datatype sendtype, void *recvbuf,               \
        const count_type recvcounts[], const displacement_type displs[], MPI_Datatype recvtype
#define VARIABLE_PARAMETERS_WITH(count_type, displacement_type)                                    \
    const void *sendbuf, const count_type sendcounts[], const displacement_type sdispls[],         \
        MPI_Datatype sendtype, void *recvbuf, const count_type recvcounts[],                       \
        const displacement_type rdispls[], MPI_Datatype recvtype
#define TYPED_PARAMETERS_WITH(count_type, displacement_type)                                       \
    const void *sendbuf, const count_type sendcounts[], const displacement_type sdispls[],         \
        const MPI_Datatype sendtypes[], void *recvbuf, const count_type recvcounts[],              \
        const displacement_type rdispls[], const MPI_Datatype recvtypes[]

#define EQUAL_PARAMETERS EQUAL_PARAMETERS_WITH(int)
#define GATHERV_PARAMETERS GATHERV_PARAMETERS_WITH(int, int)
#define VARIABLE_PARAMETERS VARIABLE_PARAMETERS_WITH(int, int)
#define TYPED_PARAMETERS TYPED_PARAMETERS_WITH(int, int)
#define NEIGHBOR_TYPED_PARAMETERS TYPED_PARAMETERS_WITH(int, MPI_Aint)

#define EQUAL_LARGE_PARAMETERS EQUAL_PARAMETERS_WITH(MPI_Count)
#define GATHERV_LARGE_PARAMETERS GATHERV_PARAMETERS_WITH(MPI_Count, MPI_Aint)
#define VARIABLE_LARGE_PARAMETERS VARIABLE_PARAMETERS_WITH(MPI_Count, MPI_Aint)
#define TYPED_LARGE_PARAMETERS TYPED_PARAMETERS_WITH(MPI_Count, MPI_Aint)
#define NEIGHBOR_TYPED_LARGE_PARAMETERS TYPED_LARGE_PARAMETERS

#define MAKE_ARGS(send_args, recv_args)                                                            \
    {.send = send_args, .recv = recv_args, .in_place = sendbuf == MPI_IN_PLACE}
#define EQUAL_BUFFER(side)                                                                         \
    ((struct buffer_args){.buffer = (void *)side##buf, .type = side##type, .count = side##count})

/* `type_field` is `type` or `types`. The prefixes are empty or `large_`. */
#define VARIABLE_BUFFER(side, displs, type_field, count_prefix, displacement_prefix)               \
    ((struct buffer_args){.buffer = (void *)side##buf,                                             \
                          .type_field = side##type_field,                                          \
                          .count_prefix##counts = side##counts,                                    \
                          .displacement_prefix##displacements = displs})
#define VARIABLE_ARGS_WITH(...)                                                                    \
    MAKE_ARGS(VARIABLE_BUFFER(send, sdispls, __VA_ARGS__),                                         \
              VARIABLE_BUFFER(recv, rdispls, __VA_ARGS__))

#define EQUAL_ARGS MAKE_ARGS(EQUAL_BUFFER(send), EQUAL_BUFFER(recv))
#define GATHERV_ARGS MAKE_ARGS(EQUAL_BUFFER(send), VARIABLE_BUFFER(recv, displs, type, , ))
#define VARIABLE_ARGS VARIABLE_ARGS_WITH(type, , )
#define TYPED_ARGS VARIABLE_ARGS_WITH(types, , )
#define NEIGHBOR_TYPED_ARGS VARIABLE_ARGS_WITH(types, , large_)

#define EQUAL_LARGE_ARGS EQUAL_ARGS
#define GATHERV_LARGE_ARGS                                                                         \
    MAKE_ARGS(EQUAL_BUFFER(send), VARIABLE_BUFFER(recv, displs, type, large_, large_))
#define VARIABLE_LARGE_ARGS VARIABLE_ARGS_WITH(type, large_, large_)
#define TYPED_LARGE_ARGS VARIABLE_ARGS_WITH(types, large_, large_)
#define NEIGHBOR_TYPED_LARGE_ARGS TYPED_LARGE_ARGS

#endif
