/* A preloaded library that delays one rank. XCHG_DELAY is POINT:RANK or send:RANK:PEER, where POINT
 * is `before` or `after` MPI_Alltoall, after each `barrier`, or before each `send`. With
 * XCHG_STALLS set, rank 0 is also delayed by twice that time in three of every five calls of
 * MPI_Alltoall.
 *
 * With XCHG_DELAY=log, every rank instead appends "TIME +1" to channels.log when it starts a send
 * to a higher rank, sleeps for LOGGED_SEND_US, and appends "TIME -1" when the send is complete.
 * The messages of barriers are not logged. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

constexpr int DELAY_US = 30000;
constexpr int LOGGED_SEND_US = 3000;
constexpr int BARRIER_MESSAGE_BYTES = 8;

static int get_world_rank()
{
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

static bool is_delay_enabled(const char *text)
{
    const char *delay = getenv("XCHG_DELAY");
    return delay && strcmp(delay, text) == 0;
}

static void inject_delay(const char *point, int peer)
{
    char any_peer[64];
    char this_peer[64];
    snprintf(any_peer, sizeof any_peer, "%s:%d", point, get_world_rank());
    snprintf(this_peer, sizeof this_peer, "%s:%d:%d", point, get_world_rank(), peer);
    if (is_delay_enabled(any_peer) || is_delay_enabled(this_peer))
        usleep(DELAY_US);
}

static const MPI_Request *active_send;

static void log_send_state(bool is_active)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    FILE *file = fopen("channels.log", "a");
    if (!file)
        abort();
    fprintf(file, "%lld%09ld %+d\n", (long long)now.tv_sec, now.tv_nsec, is_active ? 1 : -1);
    fclose(file);
}

EXPORTED int MPI_Isend(const void *data, int count, MPI_Datatype type, int peer, int tag,
                       MPI_Comm comm, MPI_Request *request)
{
    inject_delay("send", peer);
    if (is_delay_enabled("log") && peer > get_world_rank() && count > BARRIER_MESSAGE_BYTES) {
        active_send = request;
        log_send_state(true);
        usleep(LOGGED_SEND_US);
    }
    return PMPI_Isend(data, count, type, peer, tag, comm, request);
}

EXPORTED int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    int code = PMPI_Wait(request, status);
    if (request == active_send) {
        active_send = nullptr;
        log_send_state(false);
    }
    return code;
}

EXPORTED int MPI_Barrier(MPI_Comm comm)
{
    int status = PMPI_Barrier(comm);
    inject_delay("barrier", -1);
    return status;
}

EXPORTED int MPI_Alltoall(const void *send, int sendcount, MPI_Datatype sendtype, void *recv,
                          int recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
    static int call_count;
    if (getenv("XCHG_STALLS") && get_world_rank() == 0 && call_count++ % 5 < 3)
        usleep(2 * DELAY_US);
    inject_delay("before", -1);
    int status = PMPI_Alltoall(send, sendcount, sendtype, recv, recvcount, recvtype, comm);
    inject_delay("after", -1);
    return status;
}
