/* Decides from which call a communicator's collectives run through `auto`. MPI lets one thread at a
 * time call them, so this state needs no lock. */
#ifndef XCHG_PRELOAD_ACTIVATION_H
#define XCHG_PRELOAD_ACTIVATION_H

#include "lib/call_report.h"
#include "lib/comm_state.h"

/* The `extension` of a comm_state. */
struct activation {
    struct task *tasks[COLLECTIVE_COUNT]; /* not owned; null while calls go to the vendor */
    MPI_Datatype predefined_type;         /* for is_rejected_by_vendor */
    uint64_t call_count;                  /* of calls with valid arguments */
    uint64_t next_attempt_call;
    enum vendor_reason reason; /* why the communicator has no team */
    bool is_unshared;          /* known to be congruent to neither the world nor a single rank */
    bool has_repeated_neighbors;
    bool has_failed[COLLECTIVE_COUNT];
};

/* Local. */
void attach_activation(struct comm_state *state);

/* Collective, for a call that finds no task: either sets the task and returns VENDOR_REASON_NONE,
 * or returns why the call goes to the vendor, on all ranks alike. */
enum vendor_reason try_activate_collective(struct comm_state *state, enum collective collective);

#endif
