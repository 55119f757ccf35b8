/* Erroneous calls on 2 ranks.
 *
 *   preload_errors arguments   prints the outcome of each invalid call, to compare with the
 * vendor's preload_errors truncation  checks that rank 0's excess is an error that leaves later
 * calls intact preload_errors fatal WARMUP_CALLS SEND_COUNT RECV_COUNT rank 0 passes these counts
 * and rank 1 passes 12, which must abort */
#include "tests/mpi/preload_calls.h"

#include <stdio.h>
#include <string.h>

static int rank, handler_call_count;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI's signature
static void count_handler_call(MPI_Comm *, int *, ...)
{
    handler_call_count++;
}

static MPI_Comm create_comm_with_handler()
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_create_errhandler(count_handler_call, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
    return comm;
}

static int get_error_class(int code)
{
    MPI_Error_class(code, &code);
    return code;
}

static void print_outcome(const char *label, int code)
{
    if (rank == 0)
        printf("%s: class %d, %d handler calls\n", label, get_error_class(code),
               handler_call_count);
    handler_call_count = 0;
}

static void test_arguments(MPI_Comm comm)
{
    int send[4] = {};
    int recv[4] = {};
    const int ones[] = {1, 1};
    const int zeros[] = {0, 0};
    const int offsets[] = {0, 1};
    const MPI_Datatype null_types[] = {MPI_DATATYPE_NULL, MPI_DATATYPE_NULL};
    MPI_Datatype uncommitted = MPI_DATATYPE_NULL;
    MPI_Type_vector(1, 1, 2, MPI_INT, &uncommitted);
    /* Open MPI raises some errors on the world. */
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    check_collectives(comm, (struct call_options){.count = 1});
    print_outcome("negative count", MPI_Alltoall(send, -1, MPI_INT, recv, -1, MPI_INT, comm));
    print_outcome(
        "negative count in an array",
        MPI_Alltoallv(send, ones, offsets, MPI_INT, recv, (int[]){-1, -1}, offsets, MPI_INT, comm));
    print_outcome("null type", MPI_Allgather(send, 1, MPI_DATATYPE_NULL, recv, 1, MPI_INT, comm));
    print_outcome("null type, count 0",
                  MPI_Alltoall(send, 0, MPI_DATATYPE_NULL, recv, 0, MPI_INT, comm));
    print_outcome("null types, counts 0", MPI_Alltoallw(send, zeros, zeros, null_types, recv, zeros,
                                                        zeros, null_types, comm));
    print_outcome("uncommitted type", MPI_Alltoall(send, 1, uncommitted, recv, 1, MPI_INT, comm));
    print_outcome("receive in place",
                  MPI_Alltoall(send, 1, MPI_INT, MPI_IN_PLACE, 1, MPI_INT, comm));
    print_outcome("aliased alltoall", MPI_Alltoall(recv, 1, MPI_INT, recv, 1, MPI_INT, comm));
    print_outcome("aliased alltoallv",
                  MPI_Alltoallv(recv, ones, offsets, MPI_INT, recv, ones, offsets, MPI_INT, comm));
    print_outcome("aliased allgather",
                  MPI_Allgather(recv + rank, 1, MPI_INT, recv, 1, MPI_INT, comm));
    print_outcome("aliased allgatherv",
                  MPI_Allgatherv(recv + rank, 1, MPI_INT, recv, ones, offsets, MPI_INT, comm));
    if (rank == 0)
        print_outcome("one rank only", MPI_Alltoall(send, -1, MPI_INT, recv, 1, MPI_INT, comm));
    check_collectives(comm, (struct call_options){.count = 1});
    MPI_Type_free(&uncommitted);
}

/* Rank 0's own block fits, since a vendor may reject the call before communicating otherwise. */
static void test_truncation(MPI_Comm comm)
{
    constexpr int MAX_COUNT = 3 << 15;
    static int send[3 * MAX_COUNT];
    static int recv[4 * MAX_COUNT];
    for (int count = 3; count <= MAX_COUNT; count *= 8) {
        int offsets[] = {0, count};
        memset(recv, -1, sizeof recv);
        handler_call_count = 0;
        int code =
            MPI_Alltoallv(send, (int[]){count, rank == 0 ? 2 * count : count}, offsets, MPI_INT,
                          recv, (int[]){count, count}, (int[]){count, 0}, MPI_INT, comm);
        assert_condition(get_error_class(code) == (rank == 1 ? MPI_ERR_TRUNCATE : MPI_SUCCESS),
                         "a truncation error on rank 1 only");
        assert_condition(handler_call_count == (rank == 1), "one call of the error handler");
        assert_condition(recv[2 * (size_t)count] == -1, "no write past the receive buffer");
        check_collectives(comm, (struct call_options){.count = count});
    }
}

static void test_fatal(char **arguments)
{
    constexpr int COUNT = 12;
    static int send[4096];
    static int recv[4096];
    int values[3];
    for (int i = 0; i < 3; i++)
        values[i] = (int)strtol(arguments[i], nullptr, 10);
    for (int i = 0; i < values[0]; i++)
        MPI_Alltoall(send, COUNT, MPI_INT, recv, COUNT, MPI_INT, MPI_COMM_WORLD);
    MPI_Alltoall(send, rank == 0 ? values[1] : COUNT, MPI_INT, recv, rank == 0 ? values[2] : COUNT,
                 MPI_INT, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm comm = create_comm_with_handler();
    if (argc == 2 && strcmp(argv[1], "arguments") == 0)
        test_arguments(comm);
    else if (argc == 2 && strcmp(argv[1], "truncation") == 0)
        test_truncation(comm);
    else if (argc == 5 && strcmp(argv[1], "fatal") == 0)
        test_fatal(argv + 2);
    else
        fail_test("a known case");
    MPI_Comm_free(&comm);
    return MPI_Finalize();
}
