/* Agreement of all ranks on the outcome of a local step. */
#ifndef XCHG_TRANSPORT_STATUS_H
#define XCHG_TRANSPORT_STATUS_H

#include "common/base/error.h"

#include <mpi.h>

/* True if `ok` holds on every rank. Otherwise all ranks get the lowest failed rank's error. */
[[nodiscard]] bool allreduce_status(MPI_Comm comm, bool ok, struct error *error);

/* Calls a local function that may run out of memory. If it does, sets `error`, with the code
 * XCHG_ERR_NO_MEMORY, and returns false. */
[[nodiscard]] bool run_allocating_step(void (*step)(void *), void *argument, struct error *error);

#endif
