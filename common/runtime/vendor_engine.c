/* The engine of `vendor`: it passes the call to the MPI library, unchanged unless that could not
 * access a GPU buffer. */
#include "common/runtime/engine.h"
#include "common/runtime/messages.h"
#include "common/runtime/vendor_staging.h"
#include "common/transport/mpi_message.h"
#include "common/vendor/algorithm_override.h"
#include "common/vendor/cuda_support.h"
#include "common/vendor/vendor_call.h"

struct vendor_plan {
    struct plan base;
    MPI_Comm comm;
    MPI_Comm graph_comm; /* created here for a team without a topology */
    bool has_graph_comm, is_forced;
    struct algorithm_override override;
};

struct vendor_task {
    struct task base;
    MPI_Comm comm;
    MPI_Request request;
    bool has_own_comm, has_persistent_request;
    struct vendor_staging *staging;
    bool is_staged; /* the call in progress */
};

/* As OSU creates it: adjacency lists, weights of 1 and no reordering. */
static MPI_Comm create_graph_comm(MPI_Comm comm, const struct neighborhood *neighborhood)
{
    const struct neighbors *in = &neighborhood->sources;
    const struct neighbors *out = &neighborhood->destinations;
    int degree = MAX(in->count, out->count);
    int *weights = allocate_array((size_t)degree, sizeof *weights);
    for (int i = 0; i < degree; i++)
        weights[i] = 1;
    MPI_Comm graph_comm = MPI_COMM_NULL;
    MPI_Dist_graph_create_adjacent(comm, in->count, in->ranks, weights, out->count, out->ranks,
                                   weights, MPI_INFO_NULL, 0, &graph_comm);
    free(weights);
    return graph_comm;
}

static bool init_vendor_plan(struct plan *base, const struct problem *problem, struct error *)
{
    struct vendor_plan *plan = (struct vendor_plan *)base;
    int topology = MPI_GRAPH;
    plan->comm = base->team->user_comm;
    if (is_neighborhood(problem->collective))
        MPI_Topo_test(plan->comm, &topology);
    plan->has_graph_comm = topology == MPI_UNDEFINED;
    if (plan->has_graph_comm)
        plan->comm = plan->graph_comm = create_graph_comm(plan->comm, &problem->neighborhood);
    const struct vendor_algorithm *forced =
        find_vendor_algorithm(problem->vendor_algorithms, base->spec.values[0].text);
    plan->is_forced = forced != nullptr;
    if (forced) {
        plan->override = override_create(plan->comm, problem->collective, forced->number);
        plan->comm = plan->override.comm;
    }
    return true;
}

static void destroy_vendor_plan(struct plan *base)
{
    struct vendor_plan *plan = (struct vendor_plan *)base;
    if (plan->is_forced)
        override_free(&plan->override);
    if (plan->has_graph_comm)
        MPI_Comm_free(&plan->graph_comm);
}

static bool may_need_staging()
{
    return may_have_device_memory() && !is_vendor_cuda_aware();
}

/* The vendor's persistent request would be bound to the user's buffers, and not to their mirrors.
 */
static bool can_use_persistent_request(const struct team *team)
{
    int can_use = has_persistent_collectives() && !may_need_staging();
    MPI_Allreduce(MPI_IN_PLACE, &can_use, 1, MPI_INT, MPI_MIN, team->comm);
    return can_use;
}

static bool init_vendor_task(struct task *base, struct error *error)
{
    struct vendor_task *task = (struct vendor_task *)base;
    const struct vendor_plan *plan = (const struct vendor_plan *)base->plan;
    task->comm = plan->comm;
    task->request = MPI_REQUEST_NULL;
    if (plan->is_forced && base->mode != MODE_BLOCKING)
        return FAIL(error, "the MPI library's algorithms can be forced only in blocking mode");
    if (base->mode != MODE_PERSISTENT)
        return true;
    bool uses_request = can_use_persistent_request(base->team);
    /* Non-blocking calls on a communicator of their own can also start in any order. */
    bool ok = (uses_request ? call_vendor(base->plan->problem.collective, MODE_PERSISTENT,
                                          &base->args, plan->comm, &task->request)
                            : MPI_Comm_dup(plan->comm, &task->comm)) == MPI_SUCCESS;
    task->has_persistent_request = ok && uses_request;
    task->has_own_comm = ok && !uses_request;
    return ok || FAIL(error, "the MPI library cannot create the persistent request");
}

static void destroy_vendor_task(struct task *base)
{
    struct vendor_task *task = (struct vendor_task *)base;
    if (task->has_persistent_request && task->request != MPI_REQUEST_NULL)
        MPI_Request_free(&task->request);
    if (task->has_own_comm)
        MPI_Comm_free(&task->comm);
    vendor_staging_free(task->staging);
}

static bool progress_vendor_task(struct task *base, bool is_waiting)
{
    struct vendor_task *task = (struct vendor_task *)base;
    return progress_requests(base, &task->request, 1, is_waiting) &&
           (!task->is_staged || progress_vendor_upload(task->staging, is_waiting));
}

static void run_blocking_call(struct task *task, const struct collective_args *args)
{
    const struct vendor_plan *plan = (const struct vendor_plan *)task->plan;
    if (plan->is_forced)
        override_begin(&plan->override);
    MPI_Comm comm = plan->is_forced || plan->has_graph_comm ? plan->comm : task->team->user_comm;
    task->vendor_error =
        call_vendor(plan->base.problem.collective, MODE_BLOCKING, args, comm, nullptr);
    if (task->vendor_error != MPI_SUCCESS)
        task_record_status(task, translate_mpi_error(task->vendor_error));
    if (plan->is_forced)
        override_end(&plan->override);
}

static bool start_vendor_task(struct task *base, const struct collective_args *args,
                              bool is_waiting)
{
    struct vendor_task *task = (struct vendor_task *)base;
    const struct collective_args *user_args = args;
    if (may_need_staging() && !(args = stage_vendor_call(&task->staging, base, args)))
        return true;
    task->is_staged = args != user_args;
    if (base->mode == MODE_BLOCKING) {
        run_blocking_call(base, args);
        return !task->is_staged || progress_vendor_upload(task->staging, true);
    }
    int code = task->has_persistent_request
                   ? MPI_Start(&task->request)
                   : call_vendor(base->plan->problem.collective, MODE_NONBLOCKING, args, task->comm,
                                 &task->request);
    task_record_status(base, translate_mpi_error(code));
    return is_waiting && progress_vendor_task(base, true);
}

const struct engine vendor_engine = {.plan_bytes = sizeof(struct vendor_plan),
                                     .task_bytes = sizeof(struct vendor_task),
                                     .init_plan = init_vendor_plan,
                                     .destroy_plan = destroy_vendor_plan,
                                     .init_task = init_vendor_task,
                                     .destroy_task = destroy_vendor_task,
                                     .start = start_vendor_task,
                                     .progress = progress_vendor_task};
