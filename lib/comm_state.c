#include "lib/comm_state.h"

#include "common/base/random.h"
#include "common/runtime/progress.h"
#include "lib/call_report.h"
#include "lib/neighborhood.h"

static pthread_mutex_t list_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct comm_state states = {.previous = &states, .next = &states};
static atomic_int state_key = MPI_KEYVAL_INVALID;

/* Only this handle cannot be freed and come to name another communicator. */
static struct comm_state *_Atomic world_state;

static void report_tasks(const struct comm_state *state)
{
    for (int collective = 0; collective < COLLECTIVE_COUNT; collective++)
        if (state->tasks[collective])
            report_auto_calls(state->tasks[collective]);
}

void comm_state_release(struct comm_state *state)
{
    if (--state->reference_count > 0)
        return;
    pthread_mutex_lock(&list_mutex);
    state->previous->next = state->next;
    state->next->previous = state->previous;
    pthread_mutex_unlock(&list_mutex);
    report_tasks(state);
    if (state->extension)
        state->free_extension(state);
    for (int collective = 0; collective < COLLECTIVE_COUNT; collective++)
        if (state->tasks[collective])
            free_task_and_plan(state->tasks[collective]);
    if (state->team)
        team_free(state->team);
    neighborhood_free(&state->neighborhood);
    free(state);
}

/* It must not communicate: MPICH calls it when the communicator's last request ends, which is at a
 * different point on each rank. */
static int delete_state_attribute(MPI_Comm, int, void *value, void *)
{
    if (world_state == value)
        world_state = nullptr;
    comm_state_release(value);
    return MPI_SUCCESS;
}

static int print_final_report(MPI_Comm, int, void *, void *)
{
    for (const struct comm_state *state = states.next; state != &states; state = state->next)
        report_tasks(state);
    print_call_report();
    return MPI_SUCCESS;
}

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF. A program that uses only
 * sessions has no such communicator. */
static void create_keys()
{
    int key = MPI_KEYVAL_INVALID;
    int has_world = false;
    MPI_Initialized(&has_world);
    if (has_world && is_reporting_calls()) {
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, print_final_report, &key, nullptr);
        MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
        MPI_Comm_free_keyval(&key);
    }
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_state_attribute, &key, nullptr);
    state_key = key;
}

struct state_step {
    MPI_Comm comm;
    struct comm_state *state;
};

static void create_state(void *argument)
{
    struct state_step *step = argument;
    struct comm_state *state = allocate_array(1, sizeof *state);
    int is_intercomm = false;
    *state = (struct comm_state){.comm = step->comm, .reference_count = 1, .previous = &states};
    MPI_Comm_test_inter(step->comm, &is_intercomm);
    MPI_Comm_rank(step->comm, &state->rank);
    MPI_Comm_size(step->comm, &state->rank_count);
    state->is_intercomm = is_intercomm;
    state->has_topology = !is_intercomm && read_neighborhood(step->comm, &state->neighborhood);
    pthread_mutex_lock(&list_mutex);
    state->next = states.next;
    states.next = state->next->previous = state;
    pthread_mutex_unlock(&list_mutex);
    MPI_Comm_set_attr(step->comm, state_key, state);
    if (step->comm == MPI_COMM_WORLD)
        world_state = state;
    step->state = state;
}

[[gnu::noinline]] static struct comm_state *find_or_create_state(MPI_Comm comm)
{
    static pthread_once_t keys_once = PTHREAD_ONCE_INIT;
    struct state_step step = {.comm = comm};
    int is_found = false;
    if (comm == MPI_COMM_NULL)
        return nullptr;
    if (state_key == MPI_KEYVAL_INVALID)
        pthread_once(&keys_once, create_keys);
    if (MPI_Comm_get_attr(comm, state_key, (void *)&step.state, &is_found) != MPI_SUCCESS)
        return nullptr;
    return is_found || catch_allocation_failure(create_state, &step) ? step.state : nullptr;
}

struct comm_state *get_comm_state(MPI_Comm comm)
{
    struct comm_state *state = atomic_load_explicit(&world_state, memory_order_acquire);
    return state && comm == MPI_COMM_WORLD ? state : find_or_create_state(comm);
}

struct team_step {
    struct comm_state *state;
    struct message_context *shared_context;
    struct error *error;
};

static void create_team(void *argument)
{
    const struct team_step *step = argument;
    if (!step->shared_context)
        synchronize_ranks(step->state->comm, nullptr);
    step->state->team =
        team_create(step->state->comm,
                    (struct team_options){.shared_context = step->shared_context}, step->error);
}

bool comm_state_open(struct comm_state *state, struct message_context *shared_context,
                     struct error *error)
{
    struct team_step step = {.state = state, .shared_context = shared_context, .error = error};
    error->code = XCHG_ERR_COMM;
    return state->team || (run_allocating_step(create_team, &step, error) && state->team);
}

struct task_step {
    const struct comm_state *state;
    enum collective collective;
    const char *algorithm;
    const struct collective_args *persistent_args;
    struct error *error;
    struct task *task;
};

static bool parse_common_spec(const struct task_step *step, const struct problem *problem,
                              struct spec *spec)
{
    MPI_Comm comm = step->state->team->comm;
    bool ok = spec_parse(spec, step->algorithm, problem, step->error);
    uint64_t hash = ok ? hash_string(spec->name) : 0;
    uint64_t first_hash = hash;
    MPI_Bcast(&first_hash, 1, MPI_UINT64_T, 0, comm);
    if (ok && hash != first_hash)
        ok = FAIL(step->error, "rank %d and rank 0 name different algorithms", problem->rank);
    return allreduce_status(comm, ok, step->error);
}

static void create_task(void *argument)
{
    struct task_step *step = argument;
    struct team *team = step->state->team;
    struct problem problem =
        team_make_problem(team, step->collective,
                          is_neighborhood(step->collective) ? &step->state->neighborhood : nullptr);
    struct spec spec;
    synchronize_ranks(team->comm, team);
    if (!parse_common_spec(step, &problem, &spec))
        return;
    struct plan *plan = plan_create(team, &spec, &problem, step->error);
    if (!plan)
        return;
    step->task = task_create(plan, step->persistent_args ? MODE_PERSISTENT : MODE_BLOCKING,
                             step->persistent_args, step->error);
    if (!step->task)
        plan_free(plan);
}

struct task *create_task_and_plan(const struct comm_state *state, enum collective collective,
                                  const char *algorithm,
                                  const struct collective_args *persistent_args,
                                  struct error *error)
{
    struct task_step step = {.state = state,
                             .collective = collective,
                             .algorithm = algorithm,
                             .persistent_args = persistent_args,
                             .error = error};
    error->code = XCHG_ERR_ALGORITHM;
    return run_allocating_step(create_task, &step, error) ? step.task : nullptr;
}

bool comm_state_create_task(struct comm_state *state, enum collective collective,
                            struct error *error)
{
    if (!state->tasks[collective])
        state->tasks[collective] = create_task_and_plan(state, collective, "auto", nullptr, error);
    return state->tasks[collective] != nullptr;
}
