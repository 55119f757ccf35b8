/* Point-to-point MPI messages of any length. The functions return XCHG_ codes. */
#ifndef XCHG_TRANSPORT_MPI_MESSAGE_H
#define XCHG_TRANSPORT_MPI_MESSAGE_H

#include "common/transport/region.h"

struct mpi_envelope {
    MPI_Comm comm;
    int peer, tag;
};

/* Whether MPI can move the data in place: it is whole elements of its type. */
bool can_post_region(const struct region *region, size_t bytes);

int post_mpi_message(struct mpi_envelope envelope, bool is_send, struct region data, size_t bytes,
                     MPI_Request *request);

/* Both keep the first error in `status`. */
bool test_mpi_requests(MPI_Request *requests, size_t count, int *status);
void wait_mpi_requests(MPI_Request *requests, size_t count, int *status);

int translate_mpi_error(int mpi_code);

ALWAYS_INLINE int post_mpi_elements(struct mpi_envelope envelope, bool is_send, void *data,
                                    int count, MPI_Datatype type, MPI_Request *request)
{
    int code =
        is_send ? MPI_Isend(data, count, type, envelope.peer, envelope.tag, envelope.comm, request)
                : MPI_Irecv(data, count, type, envelope.peer, envelope.tag, envelope.comm, request);
    return code == MPI_SUCCESS ? 0 : translate_mpi_error(code);
}

#endif
