#include "common/runtime/vendor_staging.h"

#include "common/runtime/device_staging.h"

#include <limits.h>

/* The resolver of a user's buffer, and the argument arrays that describe its mirror. */
struct staged_buffer {
    struct buffer_resolver resolver;
    int *counts, *displacements;
    MPI_Count *large_counts;
    MPI_Aint *large_displacements;
    MPI_Datatype *types;
};

struct vendor_staging {
    struct device_staging staging;
    struct staged_buffer send, recv;
    struct collective_args args;
};

static struct staged_buffer create_staged_buffer(int block_count, bool has_block_array)
{
    size_t count = has_block_array ? (size_t)block_count : 0;
    return (struct staged_buffer){.resolver = buffer_resolver_create(block_count, has_block_array),
                                  .counts = allocate_array(count, sizeof(int)),
                                  .displacements = allocate_array(count, sizeof(int)),
                                  .large_counts = allocate_array(count, sizeof(MPI_Count)),
                                  .large_displacements = allocate_array(count, sizeof(MPI_Aint)),
                                  .types = allocate_array(count, sizeof(MPI_Datatype))};
}

static void free_staged_buffer(struct staged_buffer *buffer)
{
    buffer_resolver_free(&buffer->resolver);
    free(buffer->counts);
    free(buffer->displacements);
    free(buffer->large_counts);
    free(buffer->large_displacements);
    free((void *)buffer->types);
}

struct creation_step {
    const struct problem *problem;
    struct vendor_staging **result;
};

static void create_vendor_staging(void *argument)
{
    const struct creation_step *step = argument;
    const struct problem *problem = step->problem;
    bool is_variable = has_variable_counts(problem->collective);
    struct vendor_staging *staging = allocate_array(1, sizeof *staging);
    staging->send = create_staged_buffer(get_send_block_count(problem),
                                         is_variable && !is_gather(problem->collective));
    staging->recv = create_staged_buffer(get_recv_block_count(problem), is_variable);
    *step->result = staging;
}

/* Changes `args` to the mirror's bytes, in the same form of counts. False if they exceed an int. */
static bool describe_mirror(const struct staged_buffer *buffer, struct buffer_args *args)
{
    const struct buffer_view *view = &buffer->resolver.view;
    size_t offset = 0;
    for (int i = 0; view->blocks && i < buffer->resolver.block_count; i++) {
        buffer->counts[i] = (int)(buffer->large_counts[i] = (MPI_Count)view->blocks[i].bytes);
        buffer->displacements[i] = (int)(buffer->large_displacements[i] = (MPI_Aint)offset);
        buffer->types[i] = MPI_BYTE;
        offset += view->blocks[i].bytes;
    }
    *args = (struct buffer_args){
        .buffer = view->first.address,
        .type = MPI_BYTE,
        .count = view->blocks ? 0 : (MPI_Count)view->max_block_bytes,
        .counts = args->counts ? buffer->counts : nullptr,
        .displacements = args->displacements ? buffer->displacements : nullptr,
        .large_counts = args->large_counts ? buffer->large_counts : nullptr,
        .large_displacements = args->large_displacements ? buffer->large_displacements : nullptr,
        .types = args->types ? buffer->types : nullptr};
    return args->large_counts || MAX(offset, view->max_block_bytes) <= INT_MAX;
}

static bool is_cuda_view(const struct buffer_view *view)
{
    return view && (view->first.memory == MEMORY_CUDA || view->first.memory == MEMORY_MANAGED);
}

static const struct collective_args *stage_arguments(struct vendor_staging *staging,
                                                     struct task *task,
                                                     const struct collective_args *args)
{
    struct buffer_view *send = args->in_place ? nullptr : &staging->send.resolver.view;
    struct buffer_view *recv = &staging->recv.resolver.view;
    if (!resolve_buffer(&staging->recv.resolver, &args->recv) ||
        (send && !resolve_buffer(&staging->send.resolver, &args->send)))
        return nullptr;
    if (!is_cuda_view(send) && !is_cuda_view(recv))
        return args;
    staging->args = *args;
    if (!staging_begin(&staging->staging, task, send, recv) ||
        (staging->staging.send.block_count > 0 &&
         !describe_mirror(&staging->send, &staging->args.send)) ||
        (staging->staging.recv.block_count > 0 &&
         !describe_mirror(&staging->recv, &staging->args.recv)))
        return nullptr;
    staging_download_all(&staging->staging);
    return &staging->args;
}

const struct collective_args *stage_vendor_call(struct vendor_staging **staging, struct task *task,
                                                const struct collective_args *args)
{
    struct creation_step step = {.problem = &task->plan->problem, .result = staging};
    bool has_staging = *staging || catch_allocation_failure(create_vendor_staging, &step);
    args = has_staging ? stage_arguments(*staging, task, args) : nullptr;
    if (!args)
        task_record_status(task, XCHG_ERR_NO_MEMORY);
    return args;
}

bool progress_vendor_upload(struct vendor_staging *staging, bool is_waiting)
{
    return staging_progress_upload(&staging->staging, is_waiting);
}

void vendor_staging_free(struct vendor_staging *staging)
{
    if (!staging)
        return;
    staging_destroy(&staging->staging);
    free_staged_buffer(&staging->send);
    free_staged_buffer(&staging->recv);
    free(staging);
}
