/* A task runs the calls of one plan, one at a time, and holds the state of the call in progress.
 *
 * Several tasks may be active, with two limits that only the benchmarks meet: a blocking task of
 * `vendor` advances no other, and a non-blocking task of `auto` must be the only active one. */
#ifndef XCHG_RUNTIME_TASK_H
#define XCHG_RUNTIME_TASK_H

#include "common/runtime/plan.h"
#include "common/vendor/collective_args.h"

#include <xchg.h>

/* Each engine extends it. */
struct task {
    const struct engine *engine;
    const struct plan *plan;
    struct team *team;
    enum call_mode mode;
    struct message_stream *stream;
    int status;       /* an XCHG_ code: the first error of the call */
    int vendor_error; /* MPI's code, if its blocking collective has failed and so raised the error
                       */

    /* Not used by blocking tasks. */
    struct collective_args args;
    struct message_stream own_stream;
    ARRAY(MPI_Datatype) own_types;
    bool is_active;
    struct task *next_active;
};

/* Collective; null on all ranks if it fails. A persistent task is bound to `args`, whose arrays
 * must outlive it; the other modes ignore `args`. */
struct task *task_create(const struct plan *plan, enum call_mode mode,
                         const struct collective_args *args, struct error *error);

/* A task that `parent` starts and progresses as part of its own calls. */
struct task *task_create_child(const struct plan *plan, const struct task *parent,
                               struct error *error);

/* Local, for a task that is not active. */
void task_free(struct task *task);
void free_task_and_plan(struct task *task);

/* A whole call, in any mode. It and task_wait return the call's status. */
int task_run(struct task *task, const struct collective_args *args);

/* For non-blocking and persistent tasks; the latter ignore `args`. */
void task_start(struct task *task, const struct collective_args *args);
bool task_test(struct task *task);
int task_wait(struct task *task);

static inline void task_record_status(struct task *task, int status)
{
    if (status && !task->status)
        task->status = status;
}

#endif
