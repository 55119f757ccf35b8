/* Yang and Wang's pipelined all-port broadcast on a torus. Every block follows the same
 * shortest-path spanning tree, shifted to its origin, and is forwarded on arrival. The tree loads
 * all directions equally, so a link carries the lower bound of ceil((P - 1) / 2 dimensions) blocks.
 *
 * The paper's tree takes P - 1 messages. In the `rows` tree, blocks that are contiguous in the
 * receive buffer share a message, which saves up to half of the messages without packing. */
#include "algorithms/patterns/grid_broadcast.h"
#include "algorithms/patterns/link_schedule.h"

constexpr int MIN_SPLIT_RUN_LENGTH = 4;

static void *prepare_link_schedule(const struct problem *problem)
{
    struct grid grid = get_broadcast_grid(problem, true);
    if (!is_parameter_equal(problem, "pattern", "shorter"))
        return link_schedule_create(
            &grid, is_parameter_equal(problem, "pattern", "rows") ? PATTERN_ROWS : PATTERN_PARITY);
    struct link_schedule *rows = link_schedule_create(&grid, PATTERN_ROWS);
    struct link_schedule *parity = link_schedule_create(&grid, PATTERN_PARITY);
    bool uses_rows = rows->round_count <= parity->round_count;
    link_schedule_free(uses_rows ? parity : rows);
    return uses_rows ? rows : parity;
}

static void release_link_schedule(void *prepared)
{
    link_schedule_free(prepared);
}

/* Translates `origin` by the coordinates of `rank`. */
static int shift_origin(const struct grid *grid, int origin, int rank)
{
    int result = 0;
    for (int dimension = 0; dimension < grid->dimension_count; dimension++)
        result +=
            grid->strides[dimension] * wrap_index(grid_get_coordinate(grid, origin, dimension) +
                                                      grid_get_coordinate(grid, rank, dimension),
                                                  grid->extents[dimension]);
    return result;
}

/* Blocks that are contiguous in the receive buffer, and form one message. */
struct run {
    int first, count;
};

static int compare_runs(const void *left, const void *right)
{
    const struct run *a = left;
    const struct run *b = right;
    return a->count != b->count ? a->count - b->count : a->first - b->first;
}

/* Splits `batch` into the runs that `receiver` receives, and returns their count. A single long run
 * is halved, and short runs go first, so that forwarding one overlaps receiving the next. */
static size_t find_runs(const struct link_schedule *links, const struct block_batch *batch,
                        int receiver, bool merges_blocks, struct run *runs)
{
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        int origin = shift_origin(&links->grid, links->origins.items[batch->first + i], receiver);
        if (merges_blocks && count > 0 && origin == runs[count - 1].first + runs[count - 1].count)
            runs[count - 1].count++;
        else
            runs[count++] = (struct run){.first = origin, .count = 1};
    }
    if (count == 1 && runs->count >= MIN_SPLIT_RUN_LENGTH) {
        int half = runs->count / 2;
        runs[count++] = (struct run){.first = runs->first + half, .count = runs->count - half};
        runs->count = half;
    }
    if (count > 1)
        qsort(runs, count, sizeof *runs, compare_runs);
    return count;
}

static void add_runs(struct schedule *schedule, struct message_list *list, int peer, int round,
                     const struct run *runs, size_t count)
{
    for (const struct run *run = runs; run < runs + count; round += run++->count) {
        for (int segment = 0; segment < schedule->segment_count; segment++) {
            set_round(schedule, round * schedule->segment_count + segment);
            for (int i = 0; i < run->count; i++)
                add_block(schedule, list, peer,
                          (struct block){.origin = run->first + i, .part = segment});
        }
    }
}

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    const struct link_schedule *links = problem->prepared;
    const struct grid *grid = &links->grid;
    struct run *runs = allocate_array((size_t)grid->extents[0], sizeof *runs);
    begin_broadcast(problem, schedule);
    bool merges_blocks = schedule->segment_count == 1;
    for (int direction = 0; direction < 2 * grid->dimension_count; direction++) {
        int next = grid_get_next(grid, problem->rank, direction);
        int previous = grid_get_previous(grid, problem->rank, direction);
        for (size_t t = 0; t < links->batches.count; t++) {
            const struct block_batch *batch = &links->batches.items[t];
            if (batch->direction != direction)
                continue;
            add_runs(schedule, &schedule->sends, next, batch->round, runs,
                     find_runs(links, batch, next, merges_blocks, runs));
            add_runs(schedule, &schedule->recvs, previous, batch->round, runs,
                     find_runs(links, batch, problem->rank, merges_blocks, runs));
        }
    }
    set_round(schedule, links->round_count * schedule->segment_count - 1);
    /* The link queues are longest in the middle round, which hides the local copy. */
    schedule->self_copy_round = schedule->round_count / 2;
    free(runs);
}

static struct short_string get_network_name(const struct problem *problem)
{
    return format_network_name("torus", get_text_parameter(problem, "shape"));
}

const struct algorithm allgather_torus = {
    .name = "torus",
    .summary = "pipelined broadcast over all links of a torus",
    .limits = BROADCAST_LIMITS,
    .parameters = {{SHAPE_PARAMETER},
                   {SEGMENTS_PARAMETER},
                   {.name = "pattern",
                    .help = "spanning tree: rows (fewer messages), parity (published), or the one "
                            "with fewer steps",
                    .kind = PARAMETER_CHOICE,
                    .choices = "rows|parity|shorter",
                    .default_value = "shorter"}},
    .check_supported = check_broadcast_supported,
    .prepare = prepare_link_schedule,
    .release = release_link_schedule,
    .get_network_name = get_network_name,
    .build_schedule = build_schedule,
};
