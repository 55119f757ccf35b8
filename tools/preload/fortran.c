/* Open MPI's Fortran collectives, which would call PMPI directly. MPICH's call the C functions. */
#include "tools/preload/intercept.h"

#ifdef OPEN_MPI

#include "common/base/memory.h"
#include "lib/signatures.h"
#include "tools/preload/export.h"

/* Fortran's MPI_IN_PLACE and MPI_BOTTOM are the addresses of common blocks. Open MPI defines the
 * spelling of the compiler that built it. */
[[gnu::weak, gnu::visibility("default")]] extern char mpi_fortran_in_place_, mpi_fortran_in_place,
    MPI_FORTRAN_IN_PLACE, mpi_fortran_bottom_, mpi_fortran_bottom, MPI_FORTRAN_BOTTOM;

/* One buffer's arguments. A scalar is an array of one element. */
struct fortran_buffer {
    void *buffer;
    const MPI_Fint *counts, *types;
    const void *displacements; /* null if there is one count */
};

struct converted_buffer {
    struct buffer_args args;
    int *counts, *displacements;
    MPI_Datatype *types;
};

static void *convert_address(void *address)
{
    if (!address || address == &mpi_fortran_bottom_ || address == &mpi_fortran_bottom ||
        address == &MPI_FORTRAN_BOTTOM)
        return MPI_BOTTOM;
    bool is_in_place = address == &mpi_fortran_in_place_ || address == &mpi_fortran_in_place ||
                       address == &MPI_FORTRAN_IN_PLACE;
    return is_in_place ? MPI_IN_PLACE : address;
}

static int count_blocks(enum collective collective, MPI_Comm comm, bool is_send)
{
    int count = 0;
    int topology = MPI_UNDEFINED;
    if (comm == MPI_COMM_NULL)
        return 0;
    if (!is_neighborhood(collective)) {
        int is_intercomm = false;
        PMPI_Comm_test_inter(comm, &is_intercomm);
        (is_intercomm ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &count);
        return count;
    }
    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_CART) {
        PMPI_Cartdim_get(comm, &count);
        count *= 2;
    } else if (topology == MPI_GRAPH) {
        int rank = 0;
        PMPI_Comm_rank(comm, &rank);
        PMPI_Graph_neighbors_count(comm, rank, &count);
    } else if (topology == MPI_DIST_GRAPH) {
        int degrees[2];
        PMPI_Dist_graph_neighbors_count(comm, &degrees[0], &degrees[1], &(int){});
        count = degrees[is_send];
    }
    return count;
}

/* Copies into `*copy` only if Open MPI was built with an INTEGER that is wider than int. */
static const int *convert_integers(const MPI_Fint *values, int count, int **copy)
{
    if (sizeof(MPI_Fint) == sizeof(int))
        return (const int *)values;
    *copy = allocate_array((size_t)count, sizeof **copy);
    for (int i = 0; i < count; i++)
        (*copy)[i] = (int)values[i];
    return *copy;
}

static struct converted_buffer convert_buffer(enum collective collective, MPI_Comm comm,
                                              struct fortran_buffer source, bool is_send)
{
    struct converted_buffer result = {.args.buffer = convert_address(source.buffer)};
    struct buffer_args *args = &result.args;
    if (is_send && args->buffer == MPI_IN_PLACE)
        return result;
    if (!has_peer_types(collective))
        args->type = PMPI_Type_f2c(*source.types);
    if (!source.displacements) {
        args->count = *source.counts;
        return result;
    }
    int block_count = count_blocks(collective, comm, is_send);
    args->counts = convert_integers(source.counts, block_count, &result.counts);
    if (has_peer_types(collective) && is_neighborhood(collective))
        args->large_displacements = source.displacements;
    else
        args->displacements =
            convert_integers(source.displacements, block_count, &result.displacements);
    if (has_peer_types(collective)) {
        args->types = result.types = allocate_array((size_t)block_count, sizeof(MPI_Datatype));
        for (int i = 0; i < block_count; i++)
            result.types[i] = PMPI_Type_f2c(source.types[i]);
    }
    return result;
}

static void free_converted_buffer(struct converted_buffer *buffer)
{
    free(buffer->counts);
    free(buffer->displacements);
    free((void *)buffer->types);
}

/* `ierror` is optional in mpi_f08. */
static void run_fortran_collective(enum collective collective, struct fortran_buffer fortran_send,
                                   struct fortran_buffer fortran_recv, MPI_Fint fortran_comm,
                                   MPI_Fint *ierror)
{
    MPI_Comm comm = PMPI_Comm_f2c(fortran_comm);
    struct converted_buffer send = convert_buffer(collective, comm, fortran_send, true);
    struct converted_buffer recv = convert_buffer(collective, comm, fortran_recv, false);
    struct collective_args args = {
        .send = send.args, .recv = recv.args, .in_place = send.args.buffer == MPI_IN_PLACE};
    int code = intercept_collective(collective, &args, comm);
    if (ierror)
        *ierror = code;
    free_converted_buffer(&send);
    free_converted_buffer(&recv);
}

#define SCALAR_PARAMETERS(side)                                                                    \
    void *side##_buffer, const MPI_Fint *side##_count, const MPI_Fint *side##_type
#define ARRAY_PARAMETERS(side)                                                                     \
    void *side##_buffer, const MPI_Fint *side##_counts, const void *side##_displacements,          \
        const MPI_Fint *side##_types
#define SCALAR_BUFFER(side)                                                                        \
    ((struct fortran_buffer){.buffer = side##_buffer, .counts = side##_count, .types = side##_type})
#define ARRAY_BUFFER(side)                                                                         \
    ((struct fortran_buffer){.buffer = side##_buffer,                                              \
                             .counts = side##_counts,                                              \
                             .types = side##_types,                                                \
                             .displacements = side##_displacements})

#define EQUAL_FORTRAN(part) SCALAR_##part(send), SCALAR_##part(recv)
#define GATHERV_FORTRAN(part) SCALAR_##part(send), ARRAY_##part(recv)
#define VARIABLE_FORTRAN(part) ARRAY_##part(send), ARRAY_##part(recv)
#define TYPED_FORTRAN VARIABLE_FORTRAN
#define NEIGHBOR_TYPED_FORTRAN VARIABLE_FORTRAN

/* A handle of mpi_f08 is a derived type with one INTEGER, so all three bindings have one ABI. The
 * aliases are the other compilers' spellings, and mpi_f08's. */
#define DEFINE_COLLECTIVE(collective, Name, name, signature)                                       \
    typedef void name##_fn(signature##_FORTRAN(PARAMETERS), const MPI_Fint *, MPI_Fint *);         \
    EXPORTED name##_fn mpi_##name##_;                                                              \
    void mpi_##name##_(signature##_FORTRAN(PARAMETERS), const MPI_Fint *comm, MPI_Fint *ierror)    \
    {                                                                                              \
        run_fortran_collective(collective, signature##_FORTRAN(BUFFER), *comm, ierror);            \
    }                                                                                              \
    EXPORTED __attribute__((alias("mpi_" #name "_"))) name##_fn mpi_##name, mpi_##name##__,        \
        MPI_##collective, mpi_##name##_f08, mpi_##name##_f08_;

FOR_EACH_COLLECTIVE(DEFINE_COLLECTIVE)

#endif
