#include "common/runtime/messages.h"

#include "common/runtime/progress.h"

void post_message(struct task *task, struct message_route route, struct region data, size_t bytes,
                  MPI_Request *request)
{
    struct mpi_envelope envelope = get_mpi_envelope(task, route);
    task_record_status(task, post_mpi_message(envelope, route.is_send, data, bytes, request));
}

bool progress_requests(struct task *task, MPI_Request *requests, size_t count, bool is_waiting)
{
    /* If the team has other requests, a peer may depend on this rank to drain its channels. */
    bool may_need_drain =
        task->team->shm && task->team->request_count > (task->mode != MODE_BLOCKING);
    if (is_waiting && !has_active_tasks() && !may_need_drain) {
        wait_mpi_requests(requests, count, &task->status);
        return true;
    }
    for (unsigned spin_count = 0; !test_mpi_requests(requests, count, &task->status);) {
        if (!is_waiting)
            return false;
        spin_or_yield(task->team, &spin_count);
    }
    return true;
}

struct shm_message *add_to_batch(struct task *task, struct shm_batch *batch,
                                 struct message_route route, struct region data, size_t bytes)
{
    struct shm_message *message = &batch->messages[batch->count++];
    *message = (struct shm_message){
        .endpoint = team_get_endpoint(task->team, route.peer),
        .envelope = make_envelope(task->stream->id, task->stream->call, route.ordinal),
        .data = data,
        .bytes = bytes,
        .is_send = route.is_send};
    return message;
}

/* Gives each message one step and removes the complete ones. Returns whether any advanced. */
static bool run_pass(struct task *task, struct shm_batch *batch, bool includes_recvs)
{
    struct shm *shm = task->team->shm;
    bool has_advanced = false;
    size_t kept_count = 0;
    ring_begin_pass(&shm->ring);
    for (size_t i = 0; i < batch->count; i++) {
        struct shm_message *message = &batch->messages[i];
        enum step_result result = message->is_send ? shm_advance_send(shm, message)
                                  : includes_recvs ? shm_advance_recv(message)
                                                   : STEP_BLOCKED;
        has_advanced |= result != STEP_BLOCKED;
        if (result == STEP_COMPLETE)
            task_record_status(task, message->status);
        else if (kept_count++ != i)
            batch->messages[kept_count - 1] = *message;
    }
    batch->count = kept_count;
    return has_advanced;
}

void start_batch(struct task *task, struct shm_batch *batch)
{
    run_pass(task, batch, false);
}

bool progress_batch(struct task *task, struct shm_batch *batch, bool is_waiting)
{
    for (unsigned spin_count = 0; batch->count > 0;) {
        if (run_pass(task, batch, true))
            spin_count = 0;
        else if (is_waiting)
            spin_or_yield(task->team, &spin_count);
        else
            return false;
    }
    return true;
}
