#include "benchmarks/driver/watchdog.h"

#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

/* Rank 0 times out first, and the launcher then kills the others, so the message appears once.
 * Rank 1 and then the rest follow at this interval, in case rank 0 is the process that stopped. */
constexpr int GRACE_SECONDS = 3;
constexpr int SHUTDOWN_TIMEOUT_SECONDS = 20;

/* Formatted in advance, because the signal handler cannot call snprintf. */
static char timeout_message[512];
static volatile sig_atomic_t timeout_status;
static bool is_armed;

static void handle_timeout(int)
{
    /* The process exits whether or not the write succeeds. */
    [[maybe_unused]] ssize_t byte_count =
        write(STDERR_FILENO, timeout_message, strlen(timeout_message));
    _exit(timeout_status);
}

static void start_timer(double seconds, enum exit_status status)
{
    seconds = fmax(seconds, 1e-3);
    struct itimerval timer = {
        .it_value = {.tv_sec = (time_t)seconds, .tv_usec = (suseconds_t)(1e6 * fmod(seconds, 1))}};
    timeout_status = (sig_atomic_t)status;
    is_armed = true;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handle_timeout}, nullptr);
    setitimer(ITIMER_REAL, &timer, nullptr);
}

void watchdog_disarm()
{
    if (is_armed)
        setitimer(ITIMER_REAL, &(struct itimerval){}, nullptr);
    is_armed = false;
}

void watchdog_arm(const struct job *job, const char *format, ...)
{
    double seconds = job->settings.timeout_seconds;
    if (seconds == 0)
        return;
    char step[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(step, sizeof step, format, arguments);
    va_end(arguments);

    watchdog_disarm();
    snprintf(timeout_message, sizeof timeout_message,
             "xchg: timeout: %s did not complete within %g s\n", step, seconds);
    start_timer(seconds + MIN(job->rank, 2) * GRACE_SECONDS, STATUS_FAILURE);
}

void watchdog_arm_for_shutdown(const struct job *job, enum exit_status status)
{
    double seconds = fmin(job->settings.timeout_seconds, SHUTDOWN_TIMEOUT_SECONDS);
    if (seconds == 0)
        return;
    watchdog_disarm();
    *timeout_message = '\0';
    if (job->rank == 0)
        snprintf(timeout_message, sizeof timeout_message,
                 "xchg: MPI_Finalize did not return within %g s; all output is complete\n",
                 seconds);
    start_timer(seconds, status);
}
