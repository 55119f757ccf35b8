/* The running MPI job: its ranks, hosts and clock. */
#ifndef XCHG_BENCHMARKS_DRIVER_JOB_H
#define XCHG_BENCHMARKS_DRIVER_JOB_H

#include "benchmarks/driver/settings.h"
#include "common/runtime/team.h"

enum clock_kind { CLOCK_IS_REAL, CLOCK_IS_OVERSUBSCRIBED, CLOCK_IS_SIMULATED };

struct job {
    struct settings settings;
    MPI_Comm world;
    int rank, rank_count;

    /* Set by job_detect_environment. */
    struct team *team;
    MPI_Comm host_comm;   /* the ranks that share this host's cores and memory */
    MPI_Comm leader_comm; /* rank 0 of each `host_comm`; MPI_COMM_NULL on other ranks */
    enum clock_kind clock;
    double tick_seconds;                        /* the resolution of MPI_Wtime */
    char mpi_name[128];                         /* the library and its version */
    const char *platform;                       /* of a simulation; otherwise empty */
    char (*host_names)[MPI_MAX_PROCESSOR_NAME]; /* by rank, on rank 0 */

#if MPI_VERSION >= 4
    MPI_Session session;
#endif
};

/* Initializes MPI as `job->settings` specifies. */
void job_init(struct job *job);

/* Collective. Fails if MPI_Wtime does not advance. */
[[nodiscard]] bool job_detect_environment(struct job *job, struct error *error);
void job_finalize(struct job *job);

[[nodiscard]] bool job_check_multiple_ranks(const struct job *job, struct error *error);
const char *get_clock_name(enum clock_kind clock);

/* Collective. True if `ok` holds on all ranks; otherwise all ranks get the error of the lowest rank
 * that failed. On several hosts, an error that only some ranks have is prefixed with the host. */
[[nodiscard]] bool job_allreduce_status(const struct job *job, bool ok, struct error *error);

double job_allreduce_min(const struct job *job, double value);
double job_allreduce_max(const struct job *job, double value);
double job_allreduce_sum(const struct job *job, double value);

/* Delays this rank without making MPI progress. */
void job_delay(const struct job *job, double seconds);

/* Page-aligned communication buffers in the memory that --buffers and -d select. The allocation is
 * collective, and fails on all ranks or none. */
void *job_allocate_buffers(const struct job *job, size_t bytes, struct error *error);
void job_free_buffers(const struct job *job, void *buffers);

#endif
