#include "common/runtime/reduction.h"

/* Follows the values. If ranks pass counts that disagree, a peer may be sending its data instead.
 */
constexpr uint64_t END_MARKER = 0x9e3779b97f4a7c15;

void reduction_start(struct task *task, struct reduction *reduction, size_t count)
{
    task->stream->call++;
    reduction->count = count;
    reduction->values[count] = END_MARKER;
    reduction->has_failed = false;
    reduction->distance = 1;
    reduction->is_posted = false;
}

static void post_step(struct task *task, struct reduction *reduction)
{
    const struct team *team = task->team;
    const int *nodes = team->node_map.node_by_rank;
    size_t bytes = (reduction->count + 1) * sizeof *reduction->values;
    reduction->received[reduction->count] = 0;
    reduction->batch = (struct shm_batch){.messages = reduction->messages};
    for (int is_send = 0; is_send <= 1; is_send++) {
        int shift = is_send ? reduction->distance : team->rank_count - reduction->distance;
        struct message_route route = {.peer = (team->rank + shift) % team->rank_count,
                                      .is_send = is_send};
        struct region data = make_host_region(is_send ? reduction->values : reduction->received);
        reduction->requests[is_send] = MPI_REQUEST_NULL;
        if (reduction->uses_shm && nodes[route.peer] == nodes[team->rank])
            add_to_batch(task, &reduction->batch, route, data, bytes);
        else
            post_message(task, route, data, bytes, &reduction->requests[is_send]);
    }
    reduction->is_posted = true;
}

bool reduction_progress(struct task *task, struct reduction *reduction, bool is_waiting)
{
    for (; reduction->distance < task->team->rank_count; reduction->distance *= 2) {
        if (!reduction->is_posted)
            post_step(task, reduction);
        if (!progress_batch(task, &reduction->batch, is_waiting) ||
            !progress_requests(task, reduction->requests, 2, is_waiting))
            return false;
        if (reduction->received[reduction->count] != END_MARKER) {
            task_record_status(task, XCHG_ERR_TRUNCATE);
            reduction->has_failed = true;
            return true;
        }
        for (size_t i = 0; i < reduction->count; i++)
            reduction->values[i] = MAX(reduction->values[i], reduction->received[i]);
        reduction->is_posted = false;
    }
    /* What follows gets a call number of its own. */
    task->stream->call++;
    return true;
}
