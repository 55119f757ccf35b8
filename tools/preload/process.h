/* The process-wide state of the preload library, from MPI_Init to MPI_Finalize. */
#ifndef XCHG_PRELOAD_PROCESS_H
#define XCHG_PRELOAD_PROCESS_H

#include "lib/comm_state.h"

struct process {
    /* Carries the messages of all communicators, so that activating one creates no other. Null
     * before MPI_Init and after MPI_Finalize. */
    struct message_context *context;
    MPI_Comm self_comm; /* a private duplicate of MPI_COMM_SELF that returns errors */

    /* The same on all ranks. */
    int first_call;        /* XCHG_PRELOAD_AFTER, or 0 */
    bool is_multithreaded; /* some rank has MPI_THREAD_MULTIPLE */
};

extern struct process process;

/* Ends the job with exit status 2. All ranks of `comm` call it with the same error. */
[[noreturn]] void abort_job(MPI_Comm comm, const struct error *error);

#endif
