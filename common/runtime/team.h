/* The ranks of one communicator, and the resources that all their plans and tasks share. */
#ifndef XCHG_RUNTIME_TEAM_H
#define XCHG_RUNTIME_TEAM_H

#include "common/memory/pinned_buffer.h"
#include "common/runtime/message_context.h"
#include "common/schedule/problem.h"
#include "common/transport/shm.h"
#include "common/transport/status.h"

#include <pthread.h>

constexpr int MAX_STREAMS = 1 << (ENVELOPE_ORDINAL_SHIFT - ENVELOPE_STREAM_SHIFT);

/* A sequence of calls in the same order on all ranks: a team's blocking calls, which have id 0, or
 * the starts of one request. Messages match only within a stream. */
struct message_stream {
    int id;
    uint32_t call;
    struct pinned_buffer pinned_buffer; /* stages the GPU buffers of one call at a time */
};

/* How to reach a rank through the message context. */
struct peer_address {
    int rank;
    int first_tag;
};

struct team_options {
    int ranks_per_node; /* 0 to detect the nodes */

    /* A promise that all ranks pass the same block size to the neighborhood collectives without
     * counts. MPI requires that only along edges. */
    bool has_uniform_neighbor_blocks;

    /* Contains all ranks of the team, which can then make blocking calls only. Null to create one.
     */
    struct message_context *shared_context;
};

struct team {
    MPI_Comm user_comm; /* for the vendor's collectives; a congruent one may replace it */
    MPI_Comm comm;      /* for collectives during set-up */
    int rank, rank_count;
    struct node_map node_map;
    struct team_options options;
    struct message_context *context;
    struct peer_address *peers; /* by rank */

    struct shm *shm; /* null until team_open_shm */
    double shm_setup_seconds;
    struct scratch_cache scratch, staging;

    struct message_stream blocking_stream;
    uint64_t used_stream_ids[MAX_STREAMS / 64];
    bool has_had_requests; /* the same on all ranks */

    /* The progress engine's. */
    int request_count;
    struct task *active_tasks;
    struct team *next_with_requests;
    unsigned pass_count;
    pthread_mutex_t mutex;
};

/* Collective; these fail on all ranks or on none. */
struct team *team_create(MPI_Comm comm, struct team_options options, struct error *error);
[[nodiscard]] bool team_open_shm(struct team *team, struct error *error);
[[nodiscard]] bool team_acquire_stream(struct team *team, struct message_stream *stream,
                                       struct error *error);

/* Local. */
void team_release_stream(struct team *team, struct message_stream *stream);
void team_free(struct team *team);

/* What an algorithm may know about this rank. `neighborhood` may be null. */
struct problem team_make_problem(const struct team *team, enum collective collective,
                                 const struct neighborhood *neighborhood);

static inline struct shm_endpoint *team_get_endpoint(const struct team *team, int peer)
{
    return &team->shm->endpoints[team->node_map.local_rank_by_rank[peer]];
}

#endif
