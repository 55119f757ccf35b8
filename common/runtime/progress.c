#include "common/runtime/progress.h"

#include "common/runtime/engine.h"
#include "common/transport/simulation.h"

#include <sched.h>

/* A channel is drained only after this many passes in which no task has read it. */
constexpr unsigned PASSES_PER_DRAIN = 32;
constexpr unsigned SPINS_PER_DRAIN = 256;

atomic_int active_task_count;

static atomic_bool is_multithreaded;
static pthread_mutex_t registry_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct team *_Atomic teams_with_requests;

static bool needs_locks()
{
    return atomic_load_explicit(&is_multithreaded, memory_order_relaxed);
}

void register_request(struct team *team)
{
    int thread_level = MPI_THREAD_MULTIPLE;
    int has_world = false;
    MPI_Initialized(&has_world);
    if (has_world)
        MPI_Query_thread(&thread_level);
    is_multithreaded = thread_level == MPI_THREAD_MULTIPLE && !SIMULATED;
    pthread_mutex_lock(&registry_mutex);
    if (team->request_count++ == 0) {
        team->next_with_requests = teams_with_requests;
        teams_with_requests = team;
    }
    pthread_mutex_unlock(&registry_mutex);
}

void unregister_request(struct team *team)
{
    pthread_mutex_lock(&registry_mutex);
    if (--team->request_count == 0) {
        if (teams_with_requests == team)
            teams_with_requests = team->next_with_requests;
        for (struct team *other = teams_with_requests; other; other = other->next_with_requests)
            if (other->next_with_requests == team)
                other->next_with_requests = team->next_with_requests;
    }
    pthread_mutex_unlock(&registry_mutex);
}

bool lock_team(struct team *team)
{
    return needs_locks() && pthread_mutex_lock(&team->mutex) == 0;
}

void unlock_team(struct team *team)
{
    pthread_mutex_unlock(&team->mutex);
}

/* A locked instruction would wait for the stores of the messages just sent. */
static void add_active_tasks(int count)
{
    if (needs_locks())
        active_task_count += count;
    else
        atomic_store_explicit(&active_task_count,
                              atomic_load_explicit(&active_task_count, memory_order_relaxed) +
                                  count,
                              memory_order_relaxed);
}

void activate_task(struct task *task)
{
    task->is_active = true;
    task->next_active = task->team->active_tasks;
    task->team->active_tasks = task;
    add_active_tasks(1);
}

void deactivate_task(struct task *task)
{
    struct task **link = &task->team->active_tasks;
    while (*link != task)
        link = &(*link)->next_active;
    *link = task->next_active;
    task->is_active = false;
    add_active_tasks(-1);
}

static void progress_team(struct team *team)
{
    for (struct task *task = team->active_tasks, *next; task; task = next) {
        next = task->next_active;
        if (task->engine->progress(task, false))
            deactivate_task(task);
    }
    if (team->shm && ++team->pass_count % PASSES_PER_DRAIN == 0)
        shm_drain(team->shm, nullptr);
}

static void progress_other_teams(const struct team *current)
{
    const struct team *first = teams_with_requests;
    if (!first || pthread_mutex_trylock(&registry_mutex) != 0)
        return;
    for (struct team *team = teams_with_requests; team; team = team->next_with_requests) {
        if (team != current && pthread_mutex_trylock(&team->mutex) == 0) {
            progress_team(team);
            unlock_team(team);
        }
    }
    pthread_mutex_unlock(&registry_mutex);
}

/* A non-blocking `auto` task may plan, and so wait, inside its progress function. */
void progress_all_tasks(struct team *team)
{
    static thread_local bool is_progressing;
    if (is_progressing)
        return;
    is_progressing = true;
    if (team && team->request_count > 0)
        progress_team(team);
    progress_other_teams(team);
    is_progressing = false;
}

/* Ranks may outnumber cores, and a peer may be waiting for an MPI message of the program's. */
void yield_to_other_work(struct team *team, unsigned spin_count)
{
    progress_all_tasks(team);
    if (spin_count <= SPINS_BEFORE_YIELD || !HAS_SHARED_MEMORY)
        return;
    /* The direct exchange receives in a fixed order, which need not be that of arrival. */
    if (team && team->shm && team->request_count == 0 && spin_count % SPINS_PER_DRAIN == 0) {
        uint64_t current_call = make_envelope(0, team->blocking_stream.call, 0);
        shm_drain(team->shm, &current_call);
    }
    int is_found = false;
    if (team)
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, team->context->comm, &is_found, MPI_STATUS_IGNORE);
    sched_yield();
}

void synchronize_ranks(MPI_Comm comm, struct team *team)
{
    /* SimGrid runs only the benchmarks, which plan while no task is active. A team with a shared
     * context has no requests, and under Open MPI a non-blocking collective on the program's
     * communicator could match one of a pending MPI_Comm_idup. */
    if (SIMULATED || (team && team->options.shared_context))
        return;
    MPI_Request request = MPI_REQUEST_NULL;
    int is_complete = false;
    unsigned spin_count = 0;
    MPI_Ibarrier(comm, &request);
    while (MPI_Test(&request, &is_complete, MPI_STATUS_IGNORE) == MPI_SUCCESS && !is_complete)
        spin_or_yield(team, &spin_count);
}
