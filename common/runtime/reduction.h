/* A resumable allreduce of a few maxima, in a task's own stream; with no values it is a barrier.
 * MPI's collectives would not do, since persistent tasks start in any order. It is the
 * dissemination algorithm: in step k a rank sends to rank + 2^k. */
#ifndef XCHG_RUNTIME_REDUCTION_H
#define XCHG_RUNTIME_REDUCTION_H

#include "common/runtime/messages.h"

constexpr size_t MAX_REDUCTION_VALUES = 12;

struct reduction {
    uint64_t values[MAX_REDUCTION_VALUES]; /* the input, and then the result */
    uint64_t received[MAX_REDUCTION_VALUES];
    size_t count;
    int distance;
    bool uses_shm; /* set by the owner, alike on all ranks */
    bool is_posted;
    bool has_failed; /* a peer was not in this reduction */
    MPI_Request requests[2];
    struct shm_message messages[2];
    struct shm_batch batch;
};

/* Reduces the first `count` of the reduction's `values`. */
void reduction_start(struct task *task, struct reduction *reduction, size_t count);
bool reduction_progress(struct task *task, struct reduction *reduction, bool is_waiting);

#endif
