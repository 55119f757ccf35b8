/* The C collectives that libxchg_preload.so replaces. */
#include "tools/preload/intercept.h"

#include "common/vendor/vendor_call.h"
#include "lib/argument_check.h"
#include "lib/signatures.h"
#include "tools/preload/activation.h"
#include "tools/preload/export.h"
#include "tools/preload/process.h"
#include "tools/preload/vendor_checks.h"

/* The communicators whose attribute callbacks this thread may be running. The callbacks can call
 * collectives, but MPICH's attribute list then holds freed entries, and a new entry would leak. */
struct free_frame {
    MPI_Comm comm;
    const struct free_frame *outer;
};

[[gnu::tls_model("initial-exec")]] static thread_local const struct free_frame *free_stack;

static int free_comm(int (*free_function)(MPI_Comm *), MPI_Comm *comm)
{
    struct free_frame frame = {.comm = comm ? *comm : MPI_COMM_NULL, .outer = free_stack};
    free_stack = &frame;
    int code = free_function(comm);
    free_stack = frame.outer;
    return code;
}

#define DEFINE_FREE_FUNCTION(name)                                                                 \
    EXPORTED int name(MPI_Comm *comm)                                                              \
    {                                                                                              \
        static typeof(&name) _Atomic next;                                                         \
        if (!next)                                                                                 \
            next = FIND_NEXT(name);                                                                \
        return free_comm(next, comm);                                                              \
    }

DEFINE_FREE_FUNCTION(MPI_Comm_free)
DEFINE_FREE_FUNCTION(MPI_Comm_disconnect)
DEFINE_FREE_FUNCTION(PMPI_Comm_free)
DEFINE_FREE_FUNCTION(PMPI_Comm_disconnect)

static inline bool is_being_freed(MPI_Comm comm)
{
    for (const struct free_frame *frame = free_stack; frame; frame = frame->outer)
        if (frame->comm == comm)
            return true;
    return false;
}

[[gnu::noinline]] static int pass_to_vendor(enum collective collective,
                                            const struct collective_args *args, MPI_Comm comm,
                                            enum vendor_reason reason)
{
    report_vendor_call(collective, reason);
    return call_vendor(collective, MODE_BLOCKING, args, comm, nullptr);
}

[[gnu::cold]] static int raise_task_error(struct task *task, MPI_Comm comm)
{
    int code = task->vendor_error;
    task->vendor_error = MPI_SUCCESS;
    if (code != MPI_SUCCESS)
        return code; /* the vendor has called the error handler */
    code = task->status == XCHG_ERR_TRUNCATE    ? MPI_ERR_TRUNCATE
           : task->status == XCHG_ERR_NO_MEMORY ? MPI_ERR_NO_MEM
                                                : MPI_ERR_OTHER;
    PMPI_Comm_call_errhandler(comm, code);
    return code;
}

[[gnu::always_inline]] static inline int
run_collective(enum collective collective, const struct collective_args *args, MPI_Comm comm)
{
    if (!process.context)
        return pass_to_vendor(collective, args, comm, VENDOR_REASON_OUTSIDE_WORLD);
    if (is_being_freed(comm))
        return pass_to_vendor(collective, args, comm, VENDOR_REASON_BEING_FREED);
    struct comm_state *state = get_comm_state(comm);
    if (state && state->is_intercomm)
        return pass_to_vendor(collective, args, comm, VENDOR_REASON_INTERCOMM);
    if (!state || check_arguments(state, collective, args))
        return pass_to_vendor(collective, args, comm, VENDOR_REASON_INVALID_ARGUMENTS);
    if (!state->extension)
        attach_activation(state);
    struct activation *activation = state->extension;
    if (needs_vendor_checks(state, collective, args, activation->predefined_type) &&
        is_rejected_by_vendor(state, collective, args, &activation->predefined_type))
        return pass_to_vendor(collective, args, comm, VENDOR_REASON_INVALID_ARGUMENTS);

    activation->call_count++;
    enum vendor_reason reason = activation->tasks[collective]
                                    ? VENDOR_REASON_NONE
                                    : try_activate_collective(state, collective);
    struct task *task = activation->tasks[collective];
    if (!task)
        return pass_to_vendor(collective, args, comm, reason);
    task->team->user_comm = comm; /* congruent communicators share a team */
    return task_run(task, args) ? raise_task_error(task, comm) : MPI_SUCCESS;
}

int intercept_collective(enum collective collective, const struct collective_args *args,
                         MPI_Comm comm)
{
    return run_collective(collective, args, comm);
}

#define DEFINE_COLLECTIVE(collective, Name, name, signature)                                       \
    EXPORTED int MPI_##Name(signature##_PARAMETERS, MPI_Comm comm)                                 \
    {                                                                                              \
        struct collective_args args = signature##_ARGS;                                            \
        return run_collective(collective, &args, comm);                                            \
    }

FOR_EACH_COLLECTIVE(DEFINE_COLLECTIVE)

#if MPI_VERSION >= 4
#define DEFINE_LARGE_COUNT_COLLECTIVE(collective, Name, name, signature)                           \
    EXPORTED int MPI_##Name##_c(signature##_LARGE_PARAMETERS, MPI_Comm comm)                       \
    {                                                                                              \
        struct collective_args args = signature##_LARGE_ARGS;                                      \
        return intercept_collective(collective, &args, comm);                                      \
    }

FOR_EACH_COLLECTIVE(DEFINE_LARGE_COUNT_COLLECTIVE)
#endif
