/* The progress engine. A rank that waits advances the active tasks of all its teams, since a peer
 * may need one of them to complete first.
 *
 * Under MPI_THREAD_MULTIPLE, a thread locks a team that has requests while it uses it, and only
 * tries the locks of other teams. */
#ifndef XCHG_RUNTIME_PROGRESS_H
#define XCHG_RUNTIME_PROGRESS_H

#include "common/runtime/task.h"

constexpr unsigned SPINS_BEFORE_YIELD = 200;

/* Count a team's non-blocking and persistent tasks. */
void register_request(struct team *team);
void unregister_request(struct team *team);

/* Returns whether the team must be unlocked. */
bool lock_team(struct team *team);
void unlock_team(struct team *team);

/* An active task has started, and no thread is in task_wait for it. */
void activate_task(struct task *task);
void deactivate_task(struct task *task);

extern atomic_int active_task_count;

static inline bool has_active_tasks()
{
    return atomic_load_explicit(&active_task_count, memory_order_relaxed) > 0;
}

/* The caller has locked `team`, which may be null. */
void progress_all_tasks(struct team *team);
void yield_to_other_work(struct team *team, unsigned spin_count);

/* One step of a busy wait. Reset `spin_count` whenever the caller advances. */
static inline void spin_or_yield(struct team *team, unsigned *spin_count)
{
    if (++*spin_count > SPINS_BEFORE_YIELD || has_active_tasks())
        yield_to_other_work(team, *spin_count);
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

/* Call before blocking MPI collectives, which do not advance our tasks. Once all ranks are here,
 * none is waiting for a task. `team` is the one that the caller has locked, or null. */
void synchronize_ranks(MPI_Comm comm, struct team *team);

#endif
