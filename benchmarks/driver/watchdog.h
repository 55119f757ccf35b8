/* Terminates a process that hangs, and names the step that timed out. */
#ifndef XCHG_BENCHMARKS_DRIVER_WATCHDOG_H
#define XCHG_BENCHMARKS_DRIVER_WATCHDOG_H

#include "benchmarks/driver/job.h"

/* Restarts the --timeout timer for the step that `format` describes. */
void watchdog_arm(const struct job *job, const char *format, ...) PRINTF_LIKE(2);

/* Starts the shorter timer of MPI_Finalize, in which MPICH 4.0 can hang over TCP. All output is
 * complete by then, so on a timeout the process exits with `status`. */
void watchdog_arm_for_shutdown(const struct job *job, enum exit_status status);

void watchdog_disarm();

#endif
