/* Predicts which calls the vendor rejects, beyond those of check_arguments. A rank passes such a
 * call to the vendor without telling its peers, so a prediction must have no false positives. */
#ifndef XCHG_PRELOAD_VENDOR_CHECKS_H
#define XCHG_PRELOAD_VENDOR_CHECKS_H

#include "lib/comm_state.h"

/* Local: finds out which of the checks that differ among libraries and builds this one makes. */
void probe_vendor_checks();

/* For arguments that have passed check_arguments. `predefined_type` caches the last predefined
 * datatype seen, and is initially MPI_BYTE. */
bool is_rejected_by_vendor(const struct comm_state *state, enum collective collective,
                           const struct collective_args *args, MPI_Datatype *predefined_type);

/* A fast filter: false means that is_rejected_by_vendor is false too. */
static inline bool needs_vendor_checks(const struct comm_state *state, enum collective collective,
                                       const struct collective_args *args,
                                       MPI_Datatype predefined_type)
{
    uintptr_t distance = (uintptr_t)args->send.buffer - (uintptr_t)args->recv.buffer;
    constexpr uintptr_t MAX_PREDEFINED_BYTES = 32;
    if (has_peer_types(collective) || args->recv.type != predefined_type || !args->recv.buffer)
        return true;
    if (args->in_place)
        return false;
    if (args->send.type != predefined_type || !args->send.buffer || distance == 0)
        return true;
    return collective == ALLGATHERV ||
           (collective == ALLGATHER && distance <= MAX_PREDEFINED_BYTES * (uintptr_t)state->rank *
                                                       (uintptr_t)args->recv.count);
}

#endif
