/* The public functions of libxchg. */
#include "common/memory/shared_heap.h"
#include "common/runtime/progress.h"
#include "lib/argument_check.h"
#include "lib/call_report.h"
#include "lib/signatures.h"

struct xchg_request_state {
    struct comm_state *comm_state;
    struct task *task;
    bool is_started; /* and not yet completed by xchg_test or xchg_wait */
};

static int get_state_error(MPI_Comm comm)
{
    return comm == MPI_COMM_NULL ? XCHG_ERR_COMM : XCHG_ERR_NO_MEMORY;
}

[[gnu::noinline]] static int create_blocking_task(struct comm_state *state,
                                                  enum collective collective)
{
    struct error error;
    if (!comm_state_open(state, nullptr, &error))
        return error.code;
    bool is_locked = lock_team(state->team);
    bool ok = comm_state_create_task(state, collective, &error);
    if (is_locked)
        unlock_team(state->team);
    return ok ? XCHG_SUCCESS : error.code;
}

static inline int run_blocking_call(enum collective collective, const struct collective_args *args,
                                    MPI_Comm comm)
{
    struct comm_state *state = get_comm_state(comm);
    int status = state ? check_arguments(state, collective, args) : get_state_error(comm);
    if (!status && !state->tasks[collective])
        status = create_blocking_task(state, collective);
    return status ? status : task_run(state->tasks[collective], args);
}

static int allreduce_code(struct team *team, int code)
{
    synchronize_ranks(team->comm, nullptr);
    MPI_Allreduce(MPI_IN_PLACE, &code, 1, MPI_INT, MPI_MAX, team->comm);
    return code;
}

static int create_request(enum collective collective, const struct collective_args *args,
                          MPI_Comm comm, const char *algorithm, xchg_request *result)
{
    struct comm_state *state = get_comm_state(comm);
    struct error error;
    if (result)
        *result = XCHG_REQUEST_NULL;
    if (!state || state->is_intercomm)
        return state ? XCHG_ERR_COMM : get_state_error(comm);
    if (!comm_state_open(state, nullptr, &error))
        return error.code;
    xchg_request request = malloc(sizeof *request);
    int status = !result    ? XCHG_ERR_ARGUMENT
                 : !request ? XCHG_ERR_NO_MEMORY
                            : check_arguments(state, collective, args);
    status = allreduce_code(state->team, status);
    struct task *task = nullptr;
    if (!status) {
        bool is_locked = lock_team(state->team);
        task =
            create_task_and_plan(state, collective, algorithm ? algorithm : "auto", args, &error);
        if (is_locked)
            unlock_team(state->team);
    }
    if (!task || !request || !result) {
        free(request);
        return status ? status : error.code;
    }
    state->reference_count++;
    *request = (struct xchg_request_state){.comm_state = state, .task = task};
    *result = request;
    return XCHG_SUCCESS;
}

#define DEFINE_COLLECTIVE(collective, Name, name, signature)                                       \
    int xchg_##name(signature##_PARAMETERS, MPI_Comm comm)                                         \
    {                                                                                              \
        struct collective_args args = signature##_ARGS;                                            \
        return run_blocking_call(collective, &args, comm);                                         \
    }                                                                                              \
                                                                                                   \
    int xchg_##name##_init(signature##_PARAMETERS, MPI_Comm comm, const char *algorithm,           \
                           xchg_request *request)                                                  \
    {                                                                                              \
        struct collective_args args = signature##_ARGS;                                            \
        return create_request(collective, &args, comm, algorithm, request);                        \
    }

FOR_EACH_COLLECTIVE(DEFINE_COLLECTIVE)

int xchg_start(xchg_request request)
{
    if (!request || request->is_started)
        return XCHG_ERR_REQUEST;
    request->is_started = true;
    task_start(request->task, nullptr);
    return XCHG_SUCCESS;
}

int xchg_test(xchg_request request, int *is_complete)
{
    if (!is_complete)
        return XCHG_ERR_ARGUMENT;
    *is_complete = !request || !request->is_started || task_test(request->task);
    return *is_complete ? xchg_wait(request) : XCHG_SUCCESS;
}

int xchg_wait(xchg_request request)
{
    if (!request || !request->is_started)
        return XCHG_SUCCESS;
    request->is_started = false;
    return task_wait(request->task);
}

int xchg_request_free(xchg_request *request)
{
    if (!request || !*request || (*request)->is_started)
        return XCHG_ERR_REQUEST;
    struct comm_state *state = (*request)->comm_state;
    report_auto_calls((*request)->task);
    bool is_locked = lock_team(state->team);
    free_task_and_plan((*request)->task);
    if (is_locked)
        unlock_team(state->team);
    comm_state_release(state);
    free(*request);
    *request = XCHG_REQUEST_NULL;
    return XCHG_SUCCESS;
}

int xchg_alloc_mem(size_t size, void **pointer)
{
    if (!pointer)
        return XCHG_ERR_ARGUMENT;
    *pointer = size >= MIN_HEAP_MESSAGE_BYTES ? shared_heap_allocate(size, 0) : nullptr;
    if (!*pointer)
        *pointer = malloc(MAX(size, 1));
    return *pointer ? XCHG_SUCCESS : XCHG_ERR_NO_MEMORY;
}

int xchg_free_mem(void *pointer)
{
    if (!shared_heap_free(pointer))
        free(pointer);
    return XCHG_SUCCESS;
}

const char *xchg_get_error_string(int code)
{
    static const char *const descriptions[] = {
        [XCHG_SUCCESS] = "success",
        [XCHG_ERR_ARGUMENT] = "invalid buffer, count, datatype or pointer argument",
        [XCHG_ERR_COMM] = "null communicator, intercommunicator, or no process topology",
        [XCHG_ERR_ALGORITHM] = "the algorithm is unknown, unsupported here, or differs among ranks",
        [XCHG_ERR_RULES] = "the file in XCHG_RULES is unreadable or invalid",
        [XCHG_ERR_REQUEST] = "the request is null or active, or there are too many",
        [XCHG_ERR_NO_MEMORY] = "out of memory, or /dev/shm is full",
        [XCHG_ERR_TRUNCATE] = "a block is longer than its receive buffer",
        [XCHG_ERR_TRANSPORT] = "an MPI call or a copy failed"};
    return code >= 0 && (size_t)code < ARRAY_SIZE(descriptions) ? descriptions[code]
                                                                : "unknown error code";
}
