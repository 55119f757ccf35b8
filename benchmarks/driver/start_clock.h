/* --start clock: ranks enter a call at an agreed time of synchronized clocks, as in ReproMPI's
 * round-time scheme, so that the exit skew of MPI_Barrier is not measured. */
#ifndef XCHG_BENCHMARKS_DRIVER_START_CLOCK_H
#define XCHG_BENCHMARKS_DRIVER_START_CLOCK_H

#include "benchmarks/driver/job.h"

struct start_clock {
    const struct job *job;
    double offset_seconds; /* rank 0's clock minus this rank's */
    double lead_seconds;   /* between the agreement on a start time and that time */
    bool missed_start;     /* this rank received the last start time after it had passed */
};

/* Collective. Drift is not modelled, so synchronize again for each run. */
struct start_clock start_clock_synchronize(const struct job *job);

/* Collective. Agrees on a start time, and returns at that time. */
void start_clock_wait(struct start_clock *clock);

/* Collective, after the timed call. False if any rank missed the start time: the caller discards
 * the sample and repeats the call, which then has a longer lead. */
[[nodiscard]] bool start_clock_accept_sample(struct start_clock *clock);

#endif
