/* Yang and Wang's pipelined all-port broadcast on a mesh. Every block follows a shortest-path
 * spanning tree and is forwarded on arrival; its round is only its distance from the origin. The
 * busiest link, at a corner, carries the lower bound of ceil((P - 1) / dimensions) blocks. */
#include "algorithms/patterns/grid_broadcast.h"

static struct short_string get_network_name(const struct problem *problem)
{
    return format_network_name("mesh", get_text_parameter(problem, "shape"));
}

static void add_segment_messages(struct schedule *schedule, struct message_list *list, int peer,
                                 const struct incoming_hop *hop)
{
    for (int segment = 0; segment < schedule->segment_count; segment++) {
        set_round(schedule, (hop->distance - 1) * schedule->segment_count + segment);
        add_block(schedule, list, peer, (struct block){.origin = hop->origin, .part = segment});
    }
}

static void build_schedule(const struct problem *problem, struct schedule *schedule)
{
    struct grid grid = get_broadcast_grid(problem, false);
    size_t rank_count = (size_t)problem->rank_count;
    int direction_count = 2 * grid.dimension_count;
    int next[MAX_DIRECTIONS];
    int previous[MAX_DIRECTIONS];
    struct incoming_hop *own_hops =
        allocate_array((size_t)(direction_count + 1) * rank_count, sizeof *own_hops);
    struct incoming_hop *neighbor_hops =
        own_hops + rank_count; /* rank_count entries per direction */
    select_incoming_hops(&grid, problem->rank, PATTERN_PARITY, own_hops);
    for (int d = 0; d < direction_count; d++) {
        previous[d] = grid_get_previous(&grid, problem->rank, d);
        next[d] = grid_get_next(&grid, problem->rank, d);
        if (next[d] >= 0)
            select_incoming_hops(&grid, next[d], PATTERN_PARITY,
                                 neighbor_hops + (size_t)d * rank_count);
    }

    begin_broadcast(problem, schedule);
    for (size_t i = 1; i < rank_count; i++) {
        add_segment_messages(schedule, &schedule->recvs, previous[own_hops[i].direction],
                             &own_hops[i]);
        for (int d = 0; d < direction_count; d++) {
            const struct incoming_hop *hop = &neighbor_hops[(size_t)d * rank_count + i];
            if (next[d] >= 0 && hop->direction == d)
                add_segment_messages(schedule, &schedule->sends, next[d], hop);
        }
    }
    free(own_hops);
}

const struct algorithm allgather_mesh = {
    .name = "mesh",
    .summary = "pipelined broadcast over all links of a mesh",
    .limits = BROADCAST_LIMITS,
    .parameters = {{SHAPE_PARAMETER}, {SEGMENTS_PARAMETER}},
    .check_supported = check_broadcast_supported,
    .get_network_name = get_network_name,
    .build_schedule = build_schedule,
};
