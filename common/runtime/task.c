#include "common/runtime/task.h"

#include "common/runtime/engine.h"
#include "common/runtime/progress.h"

/* The program may free a datatype while a persistent request still uses it. */
static MPI_Datatype retain_type(struct task *task, MPI_Datatype type, bool is_used)
{
    MPI_Datatype duplicate = MPI_DATATYPE_NULL;
    if (type == MPI_DATATYPE_NULL || !is_used)
        return MPI_BYTE;
    if (is_predefined_datatype(type))
        return type;
    MPI_Type_dup(type, &duplicate);
    APPEND(task->own_types, duplicate);
    return duplicate;
}

static void retain_types(struct task *task, struct buffer_args *args, int block_count)
{
    if (!has_peer_types(task->plan->problem.collective)) {
        args->type = retain_type(task, args->type, true);
        args->types = nullptr;
        return;
    }
    MPI_Datatype *types = allocate_array((size_t)block_count, sizeof(MPI_Datatype));
    for (int i = 0; i < block_count; i++)
        types[i] = retain_type(task, args->types[i], get_element_count(args, i) > 0);
    args->types = types;
}

static struct task *allocate_task(const struct plan *plan, enum call_mode mode)
{
    struct task *task = allocate_array(1, plan->engine->task_bytes);
    *task = (struct task){.engine = plan->engine,
                          .plan = plan,
                          .team = plan->team,
                          .mode = mode,
                          .stream = &plan->team->blocking_stream};
    return task;
}

static struct task *init_task(struct task *task, struct error *error)
{
    if (allreduce_status(task->team->comm, task->engine->init_task(task, error), error))
        return task;
    task_free(task);
    return nullptr;
}

struct task *task_create(const struct plan *plan, enum call_mode mode,
                         const struct collective_args *args, struct error *error)
{
    struct message_stream stream = {};
    synchronize_ranks(plan->team->comm, plan->team);
    if (mode != MODE_BLOCKING && !team_acquire_stream(plan->team, &stream, error))
        return nullptr;
    struct task *task = allocate_task(plan, mode);
    if (mode != MODE_BLOCKING) {
        task->own_stream = stream;
        task->stream = &task->own_stream;
        register_request(task->team);
    }
    if (mode == MODE_PERSISTENT) {
        task->args = *args;
        retain_types(task, &task->args.recv, get_recv_block_count(&plan->problem));
        if (args->in_place)
            task->args.send = (struct buffer_args){};
        else
            retain_types(task, &task->args.send, get_send_block_count(&plan->problem));
    }
    return init_task(task, error);
}

struct task *task_create_child(const struct plan *plan, const struct task *parent,
                               struct error *error)
{
    struct task *task = allocate_task(plan, parent->mode);
    task->stream = parent->stream;
    task->args = parent->args;
    return init_task(task, error);
}

void task_free(struct task *task)
{
    task->engine->destroy_task(task);
    if (task->stream == &task->own_stream) {
        team_release_stream(task->team, task->stream);
        unregister_request(task->team);
        if (task->mode == MODE_PERSISTENT) {
            free((void *)task->args.send.types);
            free((void *)task->args.recv.types);
        }
    }
    for (size_t i = 0; i < task->own_types.count; i++)
        MPI_Type_free(&task->own_types.items[i]);
    free((void *)task->own_types.items);
    free(task);
}

void free_task_and_plan(struct task *task)
{
    struct plan *plan = (struct plan *)task->plan;
    task_free(task);
    plan_free(plan);
}

int task_run(struct task *task, const struct collective_args *args)
{
    bool is_locked = task->team->request_count > 0 && lock_team(task->team);
    task->status = XCHG_SUCCESS;
    task->engine->start(task, task->mode == MODE_PERSISTENT ? &task->args : args, true);
    if (is_locked)
        unlock_team(task->team);
    return task->status;
}

void task_start(struct task *task, const struct collective_args *args)
{
    bool is_locked = lock_team(task->team);
    if (task->mode != MODE_PERSISTENT)
        task->args = *args;
    task->status = XCHG_SUCCESS;
    if (!task->engine->start(task, &task->args, false))
        activate_task(task);
    if (is_locked)
        unlock_team(task->team);
}

bool task_test(struct task *task)
{
    bool is_locked = lock_team(task->team);
    if (task->is_active)
        progress_all_tasks(task->team);
    bool is_complete = !task->is_active;
    if (is_locked)
        unlock_team(task->team);
    return is_complete;
}

int task_wait(struct task *task)
{
    bool is_locked = lock_team(task->team);
    if (task->is_active) {
        deactivate_task(task);
        task->engine->progress(task, true);
    }
    if (is_locked)
        unlock_team(task->team);
    return task->status;
}
