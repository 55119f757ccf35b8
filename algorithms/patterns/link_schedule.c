#include "algorithms/patterns/link_schedule.h"

struct link {
    ARRAY(int) queue; /* origins; those already sent in a batch are skipped */
    size_t head;
    int priority_origin; /* a block on its origin's axis, on which others depend; or 0 */
    size_t batch;        /* 1-based index of the batch in flight; or 0 */
    int end_round;
};

struct link_simulation {
    struct link_schedule *result;
    enum broadcast_pattern pattern;
    struct incoming_hop *hops; /* by origin */
    bool *is_queued;           /* by origin */
    struct link links[MAX_DIRECTIONS];
};

/* Rank 0 has received the block of `origin`, so by symmetry each neighbor has received the block of
 * a shifted origin. Queues those that the neighbors forward to rank 0. */
static void enqueue_block(struct link_simulation *simulation, int origin)
{
    const struct grid *grid = &simulation->result->grid;
    for (int direction = 0; direction < 2 * grid->dimension_count; direction++) {
        int shifted_origin = grid_get_previous(grid, origin, direction);
        if (shifted_origin <= 0 || simulation->hops[shifted_origin].direction != direction)
            continue;
        struct link *link = &simulation->links[direction];
        bool on_axis =
            (simulation->hops[shifted_origin].direction_mask & ~(3U << direction / 2 * 2)) == 0;
        simulation->is_queued[shifted_origin] = true;
        if (on_axis)
            link->priority_origin = shifted_origin;
        else
            APPEND(link->queue, shifted_origin);
    }
}

static int peek_next_origin(const struct link_simulation *simulation, struct link *link)
{
    if (simulation->is_queued[link->priority_origin])
        return link->priority_origin;
    while (link->head < link->queue.count && !simulation->is_queued[link->queue.items[link->head]])
        link->head++;
    return link->head < link->queue.count ? link->queue.items[link->head] : 0;
}

static void start_batch(struct link_simulation *simulation, int direction, int round)
{
    struct link_schedule *result = simulation->result;
    struct link *link = &simulation->links[direction];
    int first_origin = peek_next_origin(simulation, link);
    if (first_origin == 0)
        return;
    bool whole_row = simulation->pattern == PATTERN_ROWS && direction >= 2 &&
                     first_origin != link->priority_origin;
    int width = whole_row ? result->grid.extents[0] : 1;
    struct block_batch batch = {
        .direction = direction, .round = round, .first = result->origins.count};
    for (int origin = first_origin - first_origin % width;
         origin < first_origin - first_origin % width + width; origin++) {
        if (simulation->is_queued[origin] && simulation->hops[origin].direction == direction) {
            simulation->is_queued[origin] = false;
            APPEND(result->origins, origin);
            batch.count++;
        }
    }
    APPEND(result->batches, batch);
    link->batch = result->batches.count;
    link->end_round = round + (int)batch.count;
    result->round_count = MAX(result->round_count, link->end_round);
}

static void complete_batch(struct link_simulation *simulation, struct link *link)
{
    const struct block_batch *batch = &simulation->result->batches.items[link->batch - 1];
    for (size_t i = 0; i < batch->count; i++)
        enqueue_block(simulation, simulation->result->origins.items[batch->first + i]);
    link->batch = 0;
}

static struct incoming_hop *list_hops_by_origin(const struct grid *grid,
                                                enum broadcast_pattern pattern)
{
    struct incoming_hop *nearest_first =
        allocate_array((size_t)grid->rank_count, sizeof *nearest_first);
    struct incoming_hop *hops = allocate_array((size_t)grid->rank_count, sizeof *hops);
    select_incoming_hops(grid, 0, pattern, nearest_first);
    for (int i = 0; i < grid->rank_count; i++)
        hops[nearest_first[i].origin] = nearest_first[i];
    free(nearest_first);
    return hops;
}

struct link_schedule *link_schedule_create(const struct grid *grid, enum broadcast_pattern pattern)
{
    struct link_schedule *result = allocate_array(1, sizeof *result);
    result->grid = *grid;
    int direction_count = 2 * grid->dimension_count;
    struct link_simulation simulation = {.result = result, .pattern = pattern};
    simulation.hops = list_hops_by_origin(grid, pattern);
    simulation.is_queued = allocate_array((size_t)grid->rank_count, sizeof *simulation.is_queued);
    enqueue_block(&simulation, 0);
    for (int round = 0; result->origins.count < (size_t)grid->rank_count - 1; round++) {
        for (int d = 0; d < direction_count; d++)
            if (simulation.links[d].batch > 0 && simulation.links[d].end_round == round)
                complete_batch(&simulation, &simulation.links[d]);
        for (int d = 0; d < direction_count; d++)
            if (simulation.links[d].batch == 0)
                start_batch(&simulation, d, round);
    }
    for (int d = 0; d < direction_count; d++)
        free(simulation.links[d].queue.items);
    free(simulation.is_queued);
    free(simulation.hops);
    return result;
}

void link_schedule_free(struct link_schedule *result)
{
    free(result->batches.items);
    free(result->origins.items);
    free(result);
}
