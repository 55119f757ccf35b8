#include "common/transport/mpi_message.h"

#include "common/transport/simulation.h"

#include <limits.h>
#include <xchg.h>

int translate_mpi_error(int mpi_code)
{
    if (mpi_code == MPI_SUCCESS)
        return XCHG_SUCCESS;
    int error_class = MPI_ERR_OTHER;
    MPI_Error_class(mpi_code, &error_class);
    return error_class == MPI_ERR_TRUNCATE ? XCHG_ERR_TRUNCATE : XCHG_ERR_TRANSPORT;
}

bool can_post_region(const struct region *region, size_t bytes)
{
    const struct datatype *type = region->type;
    return !type || (CAN_SEND_DERIVED_TYPES && region->packed_offset % type->size == 0 &&
                     bytes % type->size == 0);
}

int post_mpi_message(struct mpi_envelope envelope, bool is_send, struct region data, size_t bytes,
                     MPI_Request *request)
{
    MPI_Datatype type = MPI_BYTE;
    size_t count = bytes;
    if (data.type) {
        ptrdiff_t first_element = (ptrdiff_t)(data.packed_offset / data.type->size);
        data.address = add_offset(data.address, first_element * data.type->extent);
        type = data.type->handle;
        count = bytes / data.type->size;
    }
    if (count <= INT_MAX)
        return post_mpi_elements(envelope, is_send, data.address, (int)count, type, request);
    type = create_repeated_datatype(count, type);
    int status = post_mpi_elements(envelope, is_send, data.address, 1, type, request);
    MPI_Type_free(&type);
    return status;
}

static void record_result(MPI_Request *request, int mpi_code, int *status)
{
    if (mpi_code == MPI_SUCCESS)
        return;
    *request = MPI_REQUEST_NULL;
    if (!*status)
        *status = translate_mpi_error(mpi_code);
}

bool test_mpi_requests(MPI_Request *requests, size_t count, int *status)
{
    for (MPI_Request *request = requests; request < requests + count; request++) {
        int is_complete = true;
        if (*request != MPI_REQUEST_NULL)
            record_result(request, MPI_Test(request, &is_complete, MPI_STATUS_IGNORE), status);
        if (!is_complete && *request != MPI_REQUEST_NULL)
            return false;
    }
    return true;
}

/* One by one, because MPICH reports an error of MPI_Waitall to MPI_COMM_WORLD's handler. */
void wait_mpi_requests(MPI_Request *requests, size_t count, int *status)
{
    if (NEEDS_WAITALL)
        record_result(requests, MPI_Waitall((int)count, requests, MPI_STATUSES_IGNORE), status);
    for (MPI_Request *request = requests; request < requests + count; request++)
        if (*request != MPI_REQUEST_NULL)
            record_result(request, MPI_Wait(request, MPI_STATUS_IGNORE), status);
}
