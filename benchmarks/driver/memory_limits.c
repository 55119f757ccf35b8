#include "benchmarks/driver/memory_limits.h"

#include "benchmarks/driver/procfs.h"
#include "common/transport/simulation.h"

#include <math.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#if defined __GLIBC__ && !SIMULATED
#include <malloc.h>
#endif

static double read_process_bytes(const char *key)
{
    return 1024 * read_proc_value("/proc/self/status", key);
}

static double get_free_address_space()
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    return (double)limit.rlim_cur - read_process_bytes("VmSize:");
}

static double get_free_shared_memory()
{
    struct statvfs usage;
    return statvfs("/dev/shm", &usage) == 0 ? (double)usage.f_bavail * (double)usage.f_frsize
                                            : INFINITY;
}

/* `available_bytes` is NaN if it is unknown, which passes. */
static bool check_limit(double required_bytes, double available_bytes, const char *scope,
                        struct error *error)
{
    if (required_bytes == 0 || !(required_bytes > available_bytes))
        return true;
    return FAIL(error, "insufficient memory: the run requires %s %s, and %s is available",
                format_size((size_t)fmin(required_bytes, 0x1p63)).text, scope,
                format_size((size_t)fmax(available_bytes, 0)).text);
}

static bool check_host_limits(double bytes, double shared_bytes, struct error *error)
{
    return check_limit(bytes, 1024 * read_proc_value("/proc/meminfo", "MemAvailable:"),
                       "on one host", error) &&
           check_limit(bytes, get_cgroup_free_bytes("/proc/self/cgroup", "/sys/fs/cgroup"),
                       "in one host's cgroup", error) &&
           check_limit(shared_bytes, get_free_shared_memory(), "in /dev/shm", error);
}

bool check_available_memory(const struct job *job, size_t bytes, size_t shared_bytes,
                            struct error *error)
{
    double host_bytes[] = {(double)bytes, (double)shared_bytes};
    int local_rank = 0;
    MPI_Allreduce(MPI_IN_PLACE, host_bytes, 2, MPI_DOUBLE, MPI_SUM, job->host_comm);
    MPI_Comm_rank(job->host_comm, &local_rank);
    bool ok = (local_rank > 0 || check_host_limits(host_bytes[0], host_bytes[1], error)) &&
              check_limit((double)bytes, get_free_address_space(), "in one process", error);
    return job_allreduce_status(job, ok, error);
}

double estimate_peak_bytes(double additional_bytes)
{
#ifdef M_TRIM_THRESHOLD
    /* Freed heap memory will be reused, so it must not count as resident as well. */
    malloc_trim(0);
#endif
    double resident_bytes = fmax(read_process_bytes("VmRSS:"), 0);
    return fmax(resident_bytes + additional_bytes, read_process_bytes("VmHWM:"));
}
