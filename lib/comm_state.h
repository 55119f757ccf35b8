/* What the library keeps for one communicator, as an attribute of it. */
#ifndef XCHG_LIB_COMM_STATE_H
#define XCHG_LIB_COMM_STATE_H

#include "common/runtime/task.h"

struct comm_state {
    MPI_Comm comm;
    bool is_intercomm, has_topology;
    int rank, rank_count;
    struct neighborhood neighborhood;

    struct team *team;                    /* null until comm_state_open */
    struct task *tasks[COLLECTIVE_COUNT]; /* blocking `auto`; null until first used */

    /* The preload library's state, or null. The destructor runs before the team is freed. */
    void *extension;
    void (*free_extension)(struct comm_state *state);

    atomic_int reference_count; /* the attribute, and each request */
    struct comm_state *previous, *next;
};

/* Local. Null for MPI_COMM_NULL, or if memory runs out. */
struct comm_state *get_comm_state(MPI_Comm comm);
void comm_state_release(struct comm_state *state);

static inline int count_send_blocks(const struct comm_state *state, enum collective collective)
{
    return is_neighborhood(collective) ? state->neighborhood.destinations.count : state->rank_count;
}

static inline int count_recv_blocks(const struct comm_state *state, enum collective collective)
{
    return is_neighborhood(collective) ? state->neighborhood.sources.count : state->rank_count;
}

/* Collective; these do nothing the second time. They fail on all ranks or on none, and set
 * `error->code`. For `shared_context`, see struct team_options. */
[[nodiscard]] bool comm_state_open(struct comm_state *state, struct message_context *shared_context,
                                   struct error *error);
[[nodiscard]] bool comm_state_create_task(struct comm_state *state, enum collective collective,
                                          struct error *error);

/* Collective: a task with a plan of its own, both freed by free_task_and_plan. */
struct task *create_task_and_plan(const struct comm_state *state, enum collective collective,
                                  const char *algorithm,
                                  const struct collective_args *persistent_args,
                                  struct error *error);

#endif
