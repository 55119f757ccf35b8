/* Calls xchg_alltoall on host buffers until `auto` has chosen. Then the ranks load the CUDA driver
 * one after another, and pass device buffers. At the end, a failing copy must be reported.
 * With the argument `mpi` it calls MPI_Alltoall instead, for the preload library. */
#include "common/memory/device.h"

#include <stdlib.h>
#include <string.h>
#include <xchg.h>

constexpr int CALLS_PER_PHASE = 300;
constexpr int MAX_RANKS = 8;

static int rank, rank_count;
static typeof(&MPI_Alltoall) run_alltoall = xchg_alltoall;

static void require_condition(bool condition, const char *description)
{
    if (!condition) {
        log_message("rank %d: %s", rank, description);
        MPI_Abort(MPI_COMM_WORLD, STATUS_FAILURE);
    }
}

static void copy_blocks(int *to, const int *from)
{
    device_copy_async(to, from, (size_t)rank_count * sizeof *to);
    require_condition(device_synchronize(), "a copy failed");
}

static void run_checked_calls(int *send, int *recv)
{
    int values[MAX_RANKS] = {};
    for (int call = 0; call < CALLS_PER_PHASE; call++) {
        for (int peer = 0; peer < rank_count; peer++)
            values[peer] = (call * MAX_RANKS + rank) * MAX_RANKS + peer;
        copy_blocks(send, values);
        int status = run_alltoall(send, 1, MPI_INT, recv, 1, MPI_INT, MPI_COMM_WORLD);
        require_condition(status == 0, "the call failed");
        copy_blocks(values, recv);
        for (int peer = 0; peer < rank_count; peer++)
            require_condition(values[peer] == (call * MAX_RANKS + peer) * MAX_RANKS + rank,
                              "wrong data");
    }
}

int main(int argc, char **argv)
{
    int host_buffers[2 * MAX_RANKS];
    int *buffers = host_buffers;
    struct error error;
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    if (argc > 1 && strcmp(argv[1], "mpi") == 0)
        run_alltoall = MPI_Alltoall;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    require_condition(rank_count <= MAX_RANKS, "too many ranks");
    run_checked_calls(buffers, buffers + MAX_RANKS);
    require_condition(!may_have_device_memory(), "a GPU driver was loaded too early");
    for (int loading_rank = 0; loading_rank < rank_count; loading_rank++) {
        if (rank == loading_rank) {
            require_condition(device_open(rank, &error), error.text);
            buffers = device_allocate(sizeof host_buffers, MEMORY_CUDA);
        }
        run_checked_calls(buffers, buffers + MAX_RANKS);
    }
    setenv("FAKE_CUDA_FAIL", "cuStreamSynchronize", true);
    require_condition(
        run_alltoall(buffers, 1, MPI_INT, buffers + MAX_RANKS, 1, MPI_INT, MPI_COMM_WORLD) != 0,
        "a failed copy was not reported");
    MPI_Finalize();
}
