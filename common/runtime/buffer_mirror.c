#include "common/runtime/buffer_mirror.h"

#include "common/runtime/messages.h"
#include "common/transport/mpi_message.h"

enum block_state { BLOCK_IDLE, BLOCK_REQUESTED, BLOCK_DONE };

struct mirror_block {
    struct block_range user;
    size_t offset; /* in the storage */
    enum block_state state;
};

bool mirror_redirect_view(struct buffer_mirror *mirror, struct buffer_view *view,
                          size_t block_count, struct region storage)
{
    if (!mirror->blocks && !(mirror->blocks = calloc(block_count, sizeof *mirror->blocks)))
        return false;
    mirror->block_count = block_count;
    mirror->storage = storage;
    size_t offset = 0;
    for (size_t i = 0; i < block_count; i++) {
        mirror->blocks[i] =
            (struct mirror_block){.user = get_block_range(view, i), .offset = offset};
        if (view->blocks)
            view->blocks[i].region = advance_region(storage, offset);
        offset += mirror->blocks[i].user.bytes;
    }
    view->first = storage;
    view->is_plain = is_plain_region(&storage);
    return true;
}

void mirror_free(struct buffer_mirror *mirror)
{
    free(mirror->blocks);
}

void mirror_exclude_block(struct buffer_mirror *mirror, size_t index)
{
    if (index < mirror->block_count)
        mirror->blocks[index].state = BLOCK_DONE;
}

void mirror_request_blocks(struct buffer_mirror *mirror, size_t first, size_t count)
{
    for (size_t i = first; i < MIN(first + count, mirror->block_count); i++)
        if (mirror->blocks[i].state == BLOCK_IDLE)
            mirror->blocks[i].state = BLOCK_REQUESTED;
}

/* Only the MPI library can reach another vendor's GPU memory, so the rank sends it to itself. */
static void copy_by_message(struct task *task, struct region to, struct region from, size_t bytes)
{
    MPI_Request requests[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    int rank = task->team->rank;
    post_message(task, (struct message_route){.peer = rank}, to, bytes, &requests[0]);
    post_message(task, (struct message_route){.peer = rank, .is_send = true}, from, bytes,
                 &requests[1]);
    wait_mpi_requests(requests, ARRAY_SIZE(requests), &task->status);
}

static bool is_adjacent(const struct block_range *range, const struct block_range *next)
{
    return next->bytes == 0 ||
           (!range->region.type && !next->region.type &&
            next->region.address == add_offset(range->region.address, (ptrdiff_t)range->bytes));
}

void mirror_copy_blocks(const struct buffer_mirror *mirror, struct task *task, size_t first,
                        size_t count, enum copy_direction direction)
{
    size_t end = MIN(first + count, mirror->block_count);
    for (size_t i = first; i < end;) {
        struct block_range user = mirror->blocks[i].user;
        struct region copy = advance_region(mirror->storage, mirror->blocks[i].offset);
        for (i++; i < end && is_adjacent(&user, &mirror->blocks[i].user); i++)
            user.bytes += mirror->blocks[i].user.bytes;
        struct region to = direction == TO_MIRROR ? copy : user.region;
        struct region from = direction == TO_MIRROR ? user.region : copy;
        if (user.region.memory != MEMORY_UNKNOWN)
            copy_region(to, from, user.bytes);
        else if (user.bytes > 0)
            copy_by_message(task, to, from, user.bytes);
    }
}

bool mirror_copy_requested(struct buffer_mirror *mirror, struct task *task,
                           enum copy_direction direction)
{
    bool has_copied = false;
    for (size_t i = 0; i < mirror->block_count; i++) {
        size_t first = i;
        for (; i < mirror->block_count && mirror->blocks[i].state == BLOCK_REQUESTED; i++)
            mirror->blocks[i].state = BLOCK_DONE;
        mirror_copy_blocks(mirror, task, first, i - first, direction);
        has_copied |= i > first;
    }
    return has_copied;
}

bool progress_device_copies(struct task *task, bool is_waiting)
{
    if (!is_waiting && device_is_busy())
        return false;
    if (!device_synchronize())
        task_record_status(task, XCHG_ERR_TRANSPORT);
    return true;
}
