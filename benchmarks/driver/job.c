#include "benchmarks/driver/job.h"

#include "common/base/random.h"
#include "common/memory/shared_heap.h"
#include "common/transport/simulation.h"
#include "common/vendor/algorithm_override.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* At 20 ns per reading, enough to observe a tick of 0.5 s. */
constexpr int MAX_CLOCK_READINGS = 25000000;

void job_init(struct job *job)
{
    job->world = MPI_COMM_WORLD;
    job->host_comm = MPI_COMM_NULL;
    job->leader_comm = MPI_COMM_NULL;
    if (specs_force_vendor_algorithm(&job->settings.algorithms))
        enable_algorithm_overrides();
#if MPI_VERSION >= 4
    if (job->settings.use_session) {
        MPI_Group group = MPI_GROUP_NULL;
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &job->session);
        MPI_Group_from_session_pset(job->session, "mpi://WORLD", &group);
        MPI_Comm_create_from_group(group, "xchg", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &job->world);
        MPI_Group_free(&group);
    }
#endif
    if (!job->settings.use_session)
        MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(job->world, &job->rank);
    MPI_Comm_size(job->world, &job->rank_count);
}

void job_finalize(struct job *job)
{
    if (job->team)
        team_free(job->team);
    if (job->host_comm != MPI_COMM_NULL && job->host_comm != job->world)
        MPI_Comm_free(&job->host_comm);
    if (job->leader_comm != MPI_COMM_NULL)
        MPI_Comm_free(&job->leader_comm);
    free(job->host_names);
#if MPI_VERSION >= 4
    if (job->settings.use_session) {
        MPI_Comm_free(&job->world);
        MPI_Session_finalize(&job->session);
    }
#endif
    if (!job->settings.use_session)
        MPI_Finalize();
    settings_free(&job->settings);
}

/* The version string up to its first comma or newline, with runs of white space collapsed:
 * "MPICH Version: 4.0.2". */
static void get_library_name(char *name, size_t size)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    char *rest = nullptr;
    MPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    for (char *word = strtok_r(version, " \t", &rest); word; word = strtok_r(nullptr, " \t", &rest))
        string_append(name, size, "%s%s", *name ? " " : "", word);
}

/* Hosts are identified by name, because MPI can be configured to report several nodes on one host.
 * All simulated ranks share the memory of the simulator's host. */
static void detect_hosts(struct job *job)
{
    char name[MPI_MAX_PROCESSOR_NAME] = "";
    int length = 0;
    MPI_Get_processor_name(name, &length);
    job->host_names = allocate_array(job->rank == 0 ? (size_t)job->rank_count : 0, sizeof name);
    MPI_Gather(name, sizeof name, MPI_CHAR, job->host_names, sizeof name, MPI_CHAR, 0, job->world);
    job->host_comm = job->world;
    if (SIMULATED)
        return;
    uint64_t hash = hash_string(name);
    MPI_Comm partial_match = MPI_COMM_NULL;
    MPI_Comm_split(job->world, (int)(hash & INT_MAX), job->rank, &partial_match);
    MPI_Comm_split(partial_match, (int)(hash >> 33), job->rank, &job->host_comm);
    MPI_Comm_free(&partial_match);
    int local_rank = 0;
    MPI_Comm_rank(job->host_comm, &local_rank);
    MPI_Comm_split(job->world, local_rank == 0 ? 0 : MPI_UNDEFINED, job->rank, &job->leader_comm);
}

static bool is_oversubscribed(const struct job *job)
{
    constexpr int MAX_CPUS = 8192;
    cpu_set_t cpus[MAX_CPUS / CPU_SETSIZE] = {};
    int host_rank_count = 0;
    sched_getaffinity(0, sizeof cpus, cpus);
    MPI_Allreduce(MPI_IN_PLACE, cpus, sizeof cpus, MPI_BYTE, MPI_BOR, job->host_comm);
    MPI_Comm_size(job->host_comm, &host_rank_count);
    return job_allreduce_max(job, host_rank_count > CPU_COUNT_S(sizeof cpus, cpus)) > 0;
}

/* The minimum of three observed increments, since MPI_Wtick may report a finer resolution than the
 * clock has. Returns 0 if the clock does not advance. */
static double measure_tick_seconds()
{
    double min_increment = 0;
    double previous = MPI_Wtime();
    for (int i = 0, increment_count = 0; i < MAX_CLOCK_READINGS && increment_count < 3; i++) {
        double now = MPI_Wtime();
        if (now > previous && (increment_count++ == 0 || now - previous < min_increment))
            min_increment = now - previous;
        previous = now;
    }
    return min_increment;
}

bool job_detect_environment(struct job *job, struct error *error)
{
    struct team_options options = {.ranks_per_node = job->settings.ranks_per_node,
                                   .has_uniform_neighbor_blocks = true};
    job->team = team_create(job->world, options, error);
    if (!job->team)
        return false;
    get_library_name(job->mpi_name, sizeof job->mpi_name);
    detect_hosts(job);
    const char *platform = SIMULATED ? getenv("XCHG_SIM_PLATFORM") : nullptr;
    job->platform = platform ? platform : "";
    if (SIMULATED) {
        job->clock = CLOCK_IS_SIMULATED;
        return true;
    }
    job->clock = is_oversubscribed(job) ? CLOCK_IS_OVERSUBSCRIBED : CLOCK_IS_REAL;
    double tick = measure_tick_seconds();
    job->tick_seconds = job_allreduce_max(job, tick);
    return job_allreduce_status(
        job, tick > 0 || FAIL(error, "the clock, MPI_Wtime, does not advance"), error);
}

bool job_check_multiple_ranks(const struct job *job, struct error *error)
{
    return job->rank_count > 1 ||
           FAIL(error, "this job has one rank. If it was launched with more, the launcher and the "
                       "MPI library that this program was built with may not match");
}

const char *get_clock_name(enum clock_kind clock)
{
    static const char *const names[] = {"real", "oversubscribed", "simulated"};
    return names[clock];
}

static double allreduce_double(const struct job *job, double value, MPI_Op op)
{
    double result = 0;
    MPI_Allreduce(&value, &result, 1, MPI_DOUBLE, op, job->world);
    return result;
}

double job_allreduce_min(const struct job *job, double value)
{
    return allreduce_double(job, value, MPI_MIN);
}

double job_allreduce_max(const struct job *job, double value)
{
    return allreduce_double(job, value, MPI_MAX);
}

double job_allreduce_sum(const struct job *job, double value)
{
    return allreduce_double(job, value, MPI_SUM);
}

bool job_allreduce_status(const struct job *job, bool ok, struct error *error)
{
    double failure_count = job_allreduce_sum(job, !ok);
    if (failure_count == 0)
        return true;
    char host[MPI_MAX_PROCESSOR_NAME] = "";
    int length = 0;
    MPI_Get_processor_name(host, &length);
    double hash = (double)(hash_string(host) >> 11);
    double min_hash = job_allreduce_min(job, hash);
    double max_hash = job_allreduce_max(job, hash);
    if (!ok && failure_count < job->rank_count && min_hash < max_hash)
        error_prefix(error, "host %s", host);
    return allreduce_status(job->world, ok, error);
}

void job_delay(const struct job *job, double seconds)
{
    /* Spins if this rank has a core to itself, because a core is slow after it has been idle. */
    if (job->clock == CLOCK_IS_REAL) {
        for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;)
            continue;
    } else if (seconds > 0) {
        struct timespec duration = {.tv_sec = (time_t)seconds,
                                    .tv_nsec = (long)(1e9 * fmod(seconds, 1))};
        nanosleep(&duration, nullptr);
    }
}

static void *allocate_local_buffers(const struct job *job, size_t bytes, struct error *error)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    size_t rounded_bytes = round_up(MAX(bytes, 1), page_bytes);
    const char *location = "";
    void *buffers = nullptr;
    if (job->settings.shared_buffers) {
        buffers = shared_heap_allocate(rounded_bytes, page_bytes);
        location = " in /dev/shm";
    } else if (job->settings.memory_type != MEMORY_HOST) {
        buffers = device_allocate(rounded_bytes, job->settings.memory_type);
        location = " on the GPU";
    } else {
        buffers = aligned_alloc(page_bytes, rounded_bytes);
    }
    if (!buffers)
        error_set(error, "insufficient memory: rank %d cannot allocate %s%s", job->rank,
                  format_size(bytes).text, location);
    return buffers;
}

void *job_allocate_buffers(const struct job *job, size_t bytes, struct error *error)
{
    void *buffers = allocate_local_buffers(job, bytes, error);
    if (job_allreduce_status(job, buffers != nullptr, error))
        return buffers;
    if (buffers)
        job_free_buffers(job, buffers);
    return nullptr;
}

void job_free_buffers(const struct job *job, void *buffers)
{
    if (job->settings.shared_buffers)
        shared_heap_free(buffers);
    else if (job->settings.memory_type == MEMORY_HOST)
        free(buffers);
    else
        device_free(buffers);
}
