/* A preloaded library that injects the fault named in XCHG_FAULT, to test that it is detected. */
#include <dlfcn.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#define EXPORTED __attribute__((visibility("default")))

/* The faults of MPI_Alltoall and MPI_Ialltoall affect blocks of at least this size. */
constexpr int MIN_AFFECTED_BYTES = 64;
constexpr int AFFECTED_RANK = 1;
constexpr int PAPI_CONFLICT_ERROR = -8; /* PAPI_ECNFLCT */

static bool is_fault_enabled(const char *name)
{
    const char *fault = getenv("XCHG_FAULT");
    return fault && strcmp(fault, name) == 0;
}

static int get_rank(MPI_Comm comm)
{
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

static int get_block_bytes(int count, MPI_Datatype type)
{
    int size = 0;
    MPI_Type_size(type, &size);
    return count * size;
}

static void swap_first_blocks(char *blocks, int block_bytes)
{
    for (int i = 0; i < block_bytes; i++) {
        char saved = blocks[i];
        blocks[i] = blocks[block_bytes + i];
        blocks[block_bytes + i] = saved;
    }
}

static void inject_alltoall_fault(char *blocks, int block_bytes, int rank_count)
{
    if (is_fault_enabled("flip"))
        blocks[37] ^= 1;
    if (is_fault_enabled("swap"))
        swap_first_blocks(blocks, block_bytes);
    if (is_fault_enabled("repeat-half"))
        memcpy(blocks + block_bytes / 2, blocks, (size_t)block_bytes / 2);
    if (is_fault_enabled("overrun"))
        blocks[block_bytes * rank_count] = 0;
    if (is_fault_enabled("late"))
        usleep(2000);
    while (is_fault_enabled("hang"))
        pause();
}

static bool should_skip_call(int block_bytes)
{
    static int call_count;
    return block_bytes >= MIN_AFFECTED_BYTES &&
           (is_fault_enabled("nothing") ||
            (is_fault_enabled("skip-after-two") && ++call_count > 2));
}

EXPORTED int MPI_Alltoall(const void *send, int send_count, MPI_Datatype send_type, void *recv,
                          int recv_count, MPI_Datatype recv_type, MPI_Comm comm)
{
    int block_bytes = get_block_bytes(recv_count, recv_type);
    int rank_count = 0;
    MPI_Comm_size(comm, &rank_count);
    if (should_skip_call(block_bytes))
        return MPI_SUCCESS;
    int status = PMPI_Alltoall(send, send_count, send_type, recv, recv_count, recv_type, comm);
    if (block_bytes >= MIN_AFFECTED_BYTES && get_rank(comm) == AFFECTED_RANK)
        inject_alltoall_fault(recv, block_bytes, rank_count);
    return status;
}

EXPORTED int MPI_Ialltoall(const void *send, int send_count, MPI_Datatype send_type, void *recv,
                           int recv_count, MPI_Datatype recv_type, MPI_Comm comm,
                           MPI_Request *request)
{
    if (should_skip_call(get_block_bytes(recv_count, recv_type)))
        return PMPI_Ibarrier(comm, request);
    return PMPI_Ialltoall(send, send_count, send_type, recv, recv_count, recv_type, comm, request);
}

EXPORTED int MPI_Neighbor_alltoall(const void *send, int send_count, MPI_Datatype send_type,
                                   void *recv, int recv_count, MPI_Datatype recv_type,
                                   MPI_Comm comm)
{
    int status =
        PMPI_Neighbor_alltoall(send, send_count, send_type, recv, recv_count, recv_type, comm);
    if (get_rank(comm) == AFFECTED_RANK && is_fault_enabled("swap"))
        swap_first_blocks(recv, get_block_bytes(recv_count, recv_type));
    return status;
}

/* The faults of the collectives that the applications use. */
static void corrupt_block(unsigned char *block, int block_bytes, MPI_Comm comm)
{
    if (get_rank(comm) != AFFECTED_RANK)
        return;
    if (block_bytes >= 48 && is_fault_enabled("flip"))
        block[36] ^= 1;
    for (int i = 0; i < block_bytes && is_fault_enabled("garble"); i++)
        block[i] = (unsigned char)(i * i / 7);
}

EXPORTED int MPI_Alltoallv(const void *send, const int *send_counts, const int *send_displacements,
                           MPI_Datatype send_type, void *recv, const int *recv_counts,
                           const int *recv_displacements, MPI_Datatype recv_type, MPI_Comm comm)
{
    if (!is_fault_enabled("nothing"))
        PMPI_Alltoallv(send, send_counts, send_displacements, send_type, recv, recv_counts,
                       recv_displacements, recv_type, comm);
    corrupt_block(recv, get_block_bytes(recv_counts[0], recv_type), comm);
    return MPI_SUCCESS;
}

EXPORTED int MPI_Neighbor_allgather(const void *send, int send_count, MPI_Datatype send_type,
                                    void *recv, int recv_count, MPI_Datatype recv_type,
                                    MPI_Comm comm)
{
    if (!is_fault_enabled("nothing"))
        PMPI_Neighbor_allgather(send, send_count, send_type, recv, recv_count, recv_type, comm);
    corrupt_block(recv, get_block_bytes(recv_count, recv_type), comm);
    return MPI_SUCCESS;
}

EXPORTED int MPI_Isend(const void *data, int count, MPI_Datatype type, int peer, int tag,
                       MPI_Comm comm, MPI_Request *request)
{
    int missing_count = count > 0 && is_fault_enabled("short-send");
    return PMPI_Isend(data, count - missing_count, type, peer, tag, comm, request);
}

EXPORTED double MPI_Wtime()
{
    if (is_fault_enabled("stopped-clock"))
        return 1;
    return is_fault_enabled("coarse-clock") ? floor(PMPI_Wtime() * 250) / 250 : PMPI_Wtime();
}

EXPORTED int MPIX_Query_cuda_support()
{
    return is_fault_enabled("cuda-aware");
}

EXPORTED int MPI_Finalize()
{
    int status = PMPI_Finalize();
    while (is_fault_enabled("finalize-hang"))
        pause();
    return status;
}

/* With "one-counter", a PAPI event set holds only one event. */
EXPORTED int PAPI_add_named_event(int event_set, const char *name);
int PAPI_add_named_event(int event_set, const char *name)
{
    int (*count_events)(int) = nullptr;
    int (*add_event)(int, const char *) = nullptr;
    *(void **)&count_events = dlsym(RTLD_NEXT, "PAPI_num_events");
    *(void **)&add_event = dlsym(RTLD_NEXT, "PAPI_add_named_event");
    return is_fault_enabled("one-counter") && count_events(event_set) > 0
               ? PAPI_CONFLICT_ERROR
               : add_event(event_set, name);
}

/* With "separate-hosts", rank R of an MPICH job is on "host-R", whose clock is R seconds ahead. */
static int get_simulated_host()
{
    const char *rank = is_fault_enabled("separate-hosts") ? getenv("PMI_RANK") : nullptr;
    return rank ? (int)strtol(rank, nullptr, 10) : -1;
}

EXPORTED int MPI_Get_processor_name(char *name, int *length)
{
    if (get_simulated_host() < 0)
        return PMPI_Get_processor_name(name, length);
    *length = snprintf(name, MPI_MAX_PROCESSOR_NAME, "host-%d", get_simulated_host());
    return MPI_SUCCESS;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORTED int clock_gettime(clockid_t clock, struct timespec *time)
{
    static int (*next_clock_gettime)(clockid_t, struct timespec *);
    if (!next_clock_gettime)
        *(void **)&next_clock_gettime = dlsym(RTLD_NEXT, "clock_gettime");
    int status = next_clock_gettime(clock, time);
    if (clock == CLOCK_MONOTONIC && get_simulated_host() > 0)
        time->tv_sec += get_simulated_host();
    return status;
}
