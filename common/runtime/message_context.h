/* A private communicator for point-to-point messages, with the topology of its ranks. Teams on its
 * subsets can share it, and then create no communicator of their own. */
#ifndef XCHG_RUNTIME_MESSAGE_CONTEXT_H
#define XCHG_RUNTIME_MESSAGE_CONTEXT_H

#include "common/base/error.h"

#include <mpi.h>
#include <stdatomic.h>

constexpr int MAX_CONTEXT_TEAMS = 1024;

struct message_context {
    MPI_Comm comm;     /* returns errors */
    int *host_by_rank; /* the lowest rank that shares its memory */
    int socket_count;  /* of rank 0's host */
    int domain_count;  /* its L3 caches or NUMA nodes, whichever are more */
    atomic_bool is_tag_used[MAX_CONTEXT_TEAMS];
};

/* Collective; null on all ranks if it fails. */
struct message_context *message_context_create(MPI_Comm comm, struct error *error);
void message_context_free(struct message_context *context);

/* Local: an index that distinguishes the messages of one team to this rank; -1 if none is free. */
int message_context_acquire_tag(struct message_context *context);
void message_context_release_tag(struct message_context *context, int index);

#endif
