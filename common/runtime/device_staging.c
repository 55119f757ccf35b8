#include "common/runtime/device_staging.h"

constexpr size_t STORAGE_ALIGNMENT = 64;

static size_t get_storage_bytes(const struct buffer_view *view)
{
    return view && view->first.memory != MEMORY_HOST
               ? round_up(view->total_bytes, STORAGE_ALIGNMENT)
               : 0;
}

/* The blocks of MPI_PROC_NULL neighbors are neither read nor written. */
static void exclude_null_neighbors(struct buffer_mirror *mirror, const struct neighbors *neighbors)
{
    for (int i = 0; i < neighbors->count; i++)
        if (neighbors->ranks[i] < 0)
            mirror_exclude_block(mirror, (size_t)i);
}

static void download_in_place_blocks(struct device_staging *staging)
{
    const struct problem *problem = &staging->task->plan->problem;
    bool is_own_block_only = is_gather(problem->collective);
    mirror_copy_blocks(&staging->recv, staging->task, is_own_block_only ? (size_t)problem->rank : 0,
                       is_own_block_only ? 1 : (size_t)problem->rank_count, TO_MIRROR);
    mirror_exclude_block(&staging->recv, (size_t)problem->rank);
    progress_device_copies(staging->task, true);
}

bool staging_begin(struct device_staging *staging, struct task *task, struct buffer_view *send,
                   struct buffer_view *recv)
{
    const struct problem *problem = &task->plan->problem;
    size_t send_bytes = get_storage_bytes(send);
    size_t recv_bytes = get_storage_bytes(recv);
    char *storage = pinned_buffer_reserve(&task->stream->pinned_buffer, send_bytes + recv_bytes);
    staging->task = task;
    staging->send.block_count = staging->recv.block_count = 0;
    if (!storage ||
        (send_bytes > 0 &&
         !mirror_redirect_view(&staging->send, send, (size_t)get_send_block_count(problem),
                               make_host_region(storage))) ||
        (recv_bytes > 0 &&
         !mirror_redirect_view(&staging->recv, recv, (size_t)get_recv_block_count(problem),
                               make_host_region(storage + send_bytes))))
        return false;
    if (is_neighborhood(problem->collective)) {
        exclude_null_neighbors(&staging->recv, &problem->neighborhood.sources);
        if (!is_gather(problem->collective))
            exclude_null_neighbors(&staging->send, &problem->neighborhood.destinations);
    }
    if (!send)
        download_in_place_blocks(staging);
    return true;
}

static void start_downloads(struct device_staging *staging)
{
    staging->is_downloading |= mirror_copy_requested(&staging->send, staging->task, TO_MIRROR);
}

static void wait_for_downloads(struct device_staging *staging)
{
    start_downloads(staging);
    if (staging->is_downloading)
        progress_device_copies(staging->task, true);
    staging->is_downloading = false;
}

void staging_download_all(struct device_staging *staging)
{
    mirror_request_blocks(&staging->send, 0, staging->send.block_count);
    wait_for_downloads(staging);
}

/* Requests the blocks that the transfer has in `buffer`. */
static void request_transfer_blocks(struct buffer_mirror *mirror, enum buffer_id buffer,
                                    const struct program *program, const struct transfer *transfer)
{
    if (!program->is_variable) {
        if (transfer->offset.buffer == buffer)
            mirror_request_blocks(mirror, transfer->offset.index, transfer->block_count);
        return;
    }
    for (size_t i = 0; i < transfer->block_count; i++) {
        const struct block_ref *ref = &program->refs.items[transfer->first_ref + i];
        if (ref->buffer == buffer)
            mirror_request_blocks(mirror, (size_t)ref->index, 1);
    }
}

/* Uploads start after the wait, which would otherwise include them. */
void staging_prepare_transfer(struct device_staging *staging, const struct program *program,
                              size_t index)
{
    const struct transfer *transfer = &program->transfers.items[index];
    const struct transfer *end = program->transfers.items + program->transfers.count;
    if (!transfer->is_send)
        return;
    request_transfer_blocks(&staging->send, BUFFER_SEND, program, transfer);
    wait_for_downloads(staging);
    do
        transfer++;
    while (transfer < end && !transfer->is_send);
    if (transfer < end)
        request_transfer_blocks(&staging->send, BUFFER_SEND, program, transfer);
    start_downloads(staging);
    mirror_copy_requested(&staging->recv, staging->task, FROM_MIRROR);
}

void staging_prepare_copy(struct device_staging *staging, const struct copy *copy)
{
    if (copy->from.buffer != BUFFER_SEND)
        return;
    for (size_t i = 0; i < copy->repeat_count; i++)
        mirror_request_blocks(&staging->send, copy->from.index + i * (size_t)copy->from_stride,
                              copy->block_count);
    wait_for_downloads(staging);
}

/* The segments of a block complete in no fixed order, so such a block waits for the end. */
void staging_finish_transfer(struct device_staging *staging, const struct program *program,
                             size_t index)
{
    const struct transfer *transfer = &program->transfers.items[index];
    if (!transfer->is_send && program->segment_count == 1)
        request_transfer_blocks(&staging->recv, BUFFER_RECV, program, transfer);
}

bool staging_progress_upload(struct device_staging *staging, bool is_waiting)
{
    mirror_request_blocks(&staging->recv, 0, staging->recv.block_count);
    mirror_copy_requested(&staging->recv, staging->task, FROM_MIRROR);
    return progress_device_copies(staging->task, is_waiting);
}

void staging_destroy(struct device_staging *staging)
{
    mirror_free(&staging->send);
    mirror_free(&staging->recv);
}
