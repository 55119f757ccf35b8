#include "benchmarks/driver/start_clock.h"

#include <math.h>
#include <time.h>

constexpr int ROUND_TRIP_COUNT = 20;
constexpr double MIN_LEAD_SECONDS = 2e-6;
/* The lead doubles after a miss and decays by this factor otherwise: about 1 call in 45 repeats. */
constexpr double LEAD_DECAY = 63.0 / 64;

/* Unlike MPI_Wtime, this clock has the same origin in all processes of a host. */
static double read_global_time(const struct start_clock *clock)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec + clock->offset_seconds;
}

static void serve_time_requests(const struct start_clock *clock, int client, MPI_Comm comm)
{
    for (int i = 0; i < ROUND_TRIP_COUNT; i++) {
        MPI_Recv(nullptr, 0, MPI_BYTE, client, 0, comm, MPI_STATUS_IGNORE);
        double now = read_global_time(clock);
        MPI_Send(&now, 1, MPI_DOUBLE, client, 0, comm);
    }
}

/* Cristian's algorithm: the error is at most half of the shortest round trip. */
static double measure_offset(const struct start_clock *clock, int server, MPI_Comm comm)
{
    double min_round_trip = INFINITY;
    double offset = 0;
    for (int i = 0; i < ROUND_TRIP_COUNT; i++) {
        double server_time = 0;
        double send_time = read_global_time(clock);
        MPI_Send(nullptr, 0, MPI_BYTE, server, 0, comm);
        MPI_Recv(&server_time, 1, MPI_DOUBLE, server, 0, comm, MPI_STATUS_IGNORE);
        double round_trip = read_global_time(clock) - send_time;
        if (round_trip < min_round_trip) {
            min_round_trip = round_trip;
            offset = server_time - (send_time + round_trip / 2);
        }
    }
    return offset;
}

/* Propagates rank 0's time along a binomial tree of `leader_comm`, which has one rank per host. */
static void synchronize_hosts(struct start_clock *clock, MPI_Comm leader_comm)
{
    int host = 0;
    int host_count = 0;
    MPI_Comm_rank(leader_comm, &host);
    MPI_Comm_size(leader_comm, &host_count);
    for (int distance = 1; distance < host_count; distance *= 2) {
        if (host < distance && host + distance < host_count)
            serve_time_requests(clock, host + distance, leader_comm);
        else if (host >= distance && host < 2 * distance)
            clock->offset_seconds = measure_offset(clock, host - distance, leader_comm);
    }
}

struct start_clock start_clock_synchronize(const struct job *job)
{
    struct start_clock clock = {.job = job, .lead_seconds = MIN_LEAD_SECONDS};
    if (job->leader_comm != MPI_COMM_NULL)
        synchronize_hosts(&clock, job->leader_comm);
    MPI_Bcast(&clock.offset_seconds, 1, MPI_DOUBLE, 0, job->host_comm);
    return clock;
}

void start_clock_wait(struct start_clock *clock)
{
    const struct job *job = clock->job;
    double start_time = job_allreduce_max(job, read_global_time(clock)) + clock->lead_seconds;
    double remaining_seconds = start_time - read_global_time(clock);
    clock->missed_start = remaining_seconds < 0;
    if (job->clock != CLOCK_IS_REAL)
        job_delay(job, remaining_seconds);
    else
        while (read_global_time(clock) < start_time)
            continue;
}

bool start_clock_accept_sample(struct start_clock *clock)
{
    bool is_accepted = job_allreduce_max(clock->job, clock->missed_start) == 0;
    clock->lead_seconds =
        fmax(clock->lead_seconds * (is_accepted ? LEAD_DECAY : 2), MIN_LEAD_SECONDS);
    return is_accepted;
}
