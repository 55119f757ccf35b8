/* Sends and receives of a task, through MPI or shared memory. Errors go to the task's status. */
#ifndef XCHG_RUNTIME_MESSAGES_H
#define XCHG_RUNTIME_MESSAGES_H

#include "common/runtime/task.h"
#include "common/transport/mpi_message.h"
#include "common/transport/simulation.h"

struct message_route {
    int peer, ordinal;
    bool is_send;
    bool is_after_header; /* data that follows its length header in a separate MPI message */
};

ALWAYS_INLINE struct mpi_envelope get_mpi_envelope(const struct task *task,
                                                   struct message_route route)
{
    const struct team *team = task->team;
    return (struct mpi_envelope){
        .comm = team->context->comm,
        .peer = team->peers[route.peer].rank,
        .tag = team->peers[route.is_send ? route.peer : team->rank].first_tag +
               get_message_tag(task->stream->id, task->stream->call, route.ordinal) +
               route.is_after_header};
}

void post_message(struct task *task, struct message_route route, struct region data, size_t bytes,
                  MPI_Request *request);

/* These return whether all messages are complete, which they are if `is_waiting`. */
bool progress_requests(struct task *task, MPI_Request *requests, size_t count, bool is_waiting);

struct shm_batch {
    struct shm_message *messages; /* the incomplete ones; the caller provides the capacity */
    size_t count;
};

/* The caller may set the message's optional fields. */
struct shm_message *add_to_batch(struct task *task, struct shm_batch *batch,
                                 struct message_route route, struct region data, size_t bytes);

/* Advances only the sends, so that the caller can work while peers read. */
void start_batch(struct task *task, struct shm_batch *batch);
bool progress_batch(struct task *task, struct shm_batch *batch, bool is_waiting);

#endif
