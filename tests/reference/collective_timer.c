/* A preloaded library that times the blocking all-to-all and allgather calls of a C or Fortran
 * program, and forwards each to the next library: libxchg_preload.so or MPI. At exit each process
 * appends "CALL_COUNT SECONDS" to the file $XCHG_TIMER_FILE. Not thread-safe. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static long call_count;
static double total_seconds;

[[gnu::destructor]] static void write_totals()
{
    const char *path = getenv("XCHG_TIMER_FILE");
    if (!path || call_count == 0)
        return;
    FILE *file = fopen(path, "a");
    if (!file) {
        perror(path);
        return;
    }
    int length = fprintf(file, "%ld %.9f\n", call_count, total_seconds);
    if (fclose(file) != 0 || length < 0)
        perror(path);
}

static void record_call(double start_time)
{
    total_seconds += PMPI_Wtime() - start_time;
    call_count++;
}

#define DECLARE_NEXT(name)                                                                         \
    static typeof(&name) next;                                                                     \
    if (!next)                                                                                     \
    next = __extension__(typeof(&name)) dlsym(RTLD_NEXT, #name)

#define DEFINE_C_TIMER(name, parameters, arguments)                                                \
    __attribute__((visibility("default"))) int name parameters                                     \
    {                                                                                              \
        DECLARE_NEXT(name);                                                                        \
        double start_time = PMPI_Wtime();                                                          \
        int status = next arguments;                                                               \
        record_call(start_time);                                                                   \
        return status;                                                                             \
    }

/* Fortran passes every argument by reference, so only the argument count matters. Open MPI's
 * bindings do not call the C functions; MPICH's do, and would be counted twice. */
#define DEFINE_FORTRAN_TIMER(name, parameters, arguments)                                          \
    __attribute__((visibility("default"))) void name parameters;                                   \
    void name parameters                                                                           \
    {                                                                                              \
        DECLARE_NEXT(name);                                                                        \
        double start_time = PMPI_Wtime();                                                          \
        next arguments;                                                                            \
        record_call(start_time);                                                                   \
    }

#define SCALAR_PARAMETERS(side) void *side, int side##_count, MPI_Datatype side##_type
#define VECTOR_PARAMETERS(side)                                                                    \
    void *side, const int *side##_count, const int *side##_displacements, MPI_Datatype side##_type
#define TYPED_PARAMETERS(side)                                                                     \
    void *side, const int *side##_count, const int *side##_displacements,                          \
        const MPI_Datatype *side##_type
#define SCALAR_REFERENCES(side) void *side, void *side##_count, void *side##_type
#define VECTOR_REFERENCES(side)                                                                    \
    void *side, void *side##_count, void *side##_displacements, void *side##_type
#define TYPED_REFERENCES VECTOR_REFERENCES
#define SCALAR_ARGUMENTS(side) side, side##_count, side##_type
#define VECTOR_ARGUMENTS(side) side, side##_count, side##_displacements, side##_type
#define TYPED_ARGUMENTS VECTOR_ARGUMENTS

#define FOR_EACH_TIMED_COLLECTIVE(X)                                                               \
    X(MPI_Alltoall, mpi_alltoall_, SCALAR, SCALAR)                                                 \
    X(MPI_Alltoallv, mpi_alltoallv_, VECTOR, VECTOR)                                               \
    X(MPI_Alltoallw, mpi_alltoallw_, TYPED, TYPED)                                                 \
    X(MPI_Allgather, mpi_allgather_, SCALAR, SCALAR)                                               \
    X(MPI_Allgatherv, mpi_allgatherv_, SCALAR, VECTOR)

#define DEFINE_C_COLLECTIVE(c_name, fortran_name, SEND, RECV)                                      \
    DEFINE_C_TIMER(c_name,                                                                         \
                   (const SEND##_PARAMETERS(send), RECV##_PARAMETERS(recv), MPI_Comm comm),        \
                   (SEND##_ARGUMENTS(send), RECV##_ARGUMENTS(recv), comm))
#define DEFINE_FORTRAN_COLLECTIVE(c_name, fortran_name, SEND, RECV)                                \
    DEFINE_FORTRAN_TIMER(                                                                          \
        fortran_name,                                                                              \
        (SEND##_REFERENCES(send), RECV##_REFERENCES(recv), void *comm, void *ierror),              \
        (SEND##_ARGUMENTS(send), RECV##_ARGUMENTS(recv), comm, ierror))

FOR_EACH_TIMED_COLLECTIVE(DEFINE_C_COLLECTIVE)
#ifdef OPEN_MPI
FOR_EACH_TIMED_COLLECTIVE(DEFINE_FORTRAN_COLLECTIVE)
#endif
