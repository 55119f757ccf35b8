#include "algorithms/patterns/grid_spanning_tree.h"

/* Balancing is a matching of blocks to links, found by augmenting paths among the few links. */
struct link_balancer {
    struct incoming_hop *hops;
    int direction_count, bound;
    int load[MAX_DIRECTIONS];

    /* Indices of hops, by current and alternative direction. Entries become stale when moved. */
    ARRAY(int) movable[MAX_DIRECTIONS][MAX_DIRECTIONS];
};

/* Lists the coordinates of `dimension` by increasing distance from `center`. */
static void list_coordinates_by_distance(const struct grid *grid, int dimension, int center,
                                         int *coordinates)
{
    int extent = grid->extents[dimension];
    for (int i = 0, count = 0; count < extent; i++) {
        int coordinate = center + (i % 2 ? -(i + 1) / 2 : i / 2);
        if (grid->wraps || (coordinate >= 0 && coordinate < extent))
            coordinates[count++] = wrap_index(coordinate, extent);
    }
}

/* In two dimensions the parity rule is the paper's: the last hop is along x when "x + y is odd"
 * equals "x y > 0". */
static struct incoming_hop make_incoming_hop(const struct grid *grid, const int *offsets,
                                             int origin, enum broadcast_pattern pattern)
{
    struct incoming_hop hop = {.origin = origin};
    int directions[MAX_BROADCAST_DIMENSIONS];
    int count = 0;
    int parity = 1;
    for (int dimension = 0; dimension < grid->dimension_count; dimension++) {
        int offset = offsets[dimension];
        if (offset == 0)
            continue;
        directions[count++] = get_direction(dimension, offset);
        bool is_antipodal = grid->wraps && offset > 1 && 2 * offset == grid->extents[dimension];
        hop.direction_mask |= (is_antipodal ? 3U : 1U) << directions[count - 1];
        hop.distance += abs(offset);
        parity += abs(offset) + (offset < 0);
    }
    if (count > 0)
        hop.direction = directions[pattern == PATTERN_ROWS ? count - 1 : parity % count];
    return hop;
}

static void apply_pattern(const struct grid *grid, int receiver, enum broadcast_pattern pattern,
                          struct incoming_hop *hops)
{
    int *coordinates[MAX_BROADCAST_DIMENSIONS];
    int center[MAX_BROADCAST_DIMENSIONS];
    int position[MAX_BROADCAST_DIMENSIONS] = {};
    for (int dimension = 0; dimension < grid->dimension_count; dimension++) {
        center[dimension] = grid_get_coordinate(grid, receiver, dimension);
        coordinates[dimension] = allocate_array((size_t)grid->extents[dimension], sizeof(int));
        list_coordinates_by_distance(grid, dimension, center[dimension], coordinates[dimension]);
    }
    for (int i = 0; i < grid->rank_count; i++) {
        int offsets[MAX_BROADCAST_DIMENSIONS];
        int origin = 0;
        for (int dimension = 0; dimension < grid->dimension_count; dimension++) {
            int index = position[dimension];
            /* Reverse order, so that the nearest blocks of a row, which arrive first, are moved
             * first. */
            if (dimension == 0 && pattern == PATTERN_ROWS && index > 0)
                index = grid->extents[0] - index;
            int coordinate = coordinates[dimension][index];
            offsets[dimension] = grid_get_offset(grid, dimension, coordinate, center[dimension]);
            origin += coordinate * grid->strides[dimension];
        }
        hops[i] = make_incoming_hop(grid, offsets, origin, pattern);
        for (int dimension = 0;
             dimension < grid->dimension_count && ++position[dimension] == grid->extents[dimension];
             dimension++)
            position[dimension] = 0;
    }
    for (int dimension = 0; dimension < grid->dimension_count; dimension++)
        free(coordinates[dimension]);
}

static void add_movable_block(struct link_balancer *balancer, int index)
{
    const struct incoming_hop *hop = &balancer->hops[index];
    for (int other = 0; other < balancer->direction_count; other++)
        if (other != hop->direction && hop->direction_mask >> other & 1)
            APPEND(balancer->movable[hop->direction][other], index);
}

/* Returns the index of a hop that can move from link `from` to link `to`, or 0 if there is none. */
static int find_movable_block(struct link_balancer *balancer, int from, int to)
{
    const int *stack = balancer->movable[from][to].items;
    size_t *count = &balancer->movable[from][to].count;
    while (*count > 0 && balancer->hops[stack[*count - 1]].direction != from)
        --*count;
    return *count > 0 ? stack[*count - 1] : 0;
}

/* Moves one block from link `from` to a link below the bound, directly or through other links. */
static bool find_augmenting_path(struct link_balancer *balancer, int from, unsigned *visited)
{
    int index = 0;
    int target = 0;
    *visited |= 1U << from;
    for (int to = balancer->direction_count - 1; to >= 0; to--) {
        if (balancer->load[to] < balancer->bound &&
            find_movable_block(balancer, from, to) > index) {
            index = find_movable_block(balancer, from, to);
            target = to;
        }
    }
    for (int to = 0; index == 0 && to < balancer->direction_count; to++) {
        if (!(*visited >> to & 1) && find_movable_block(balancer, from, to) > 0 &&
            find_augmenting_path(balancer, to, visited)) {
            index = find_movable_block(balancer, from, to);
            target = to;
        }
    }
    if (index == 0)
        return false;
    balancer->load[from]--;
    balancer->load[target]++;
    balancer->hops[index].direction = target;
    add_movable_block(balancer, index);
    return true;
}

static int find_overloaded_link(const struct link_balancer *balancer, unsigned excluded_mask)
{
    int max_direction = -1;
    for (int direction = 0; direction < balancer->direction_count; direction++)
        if (!(excluded_mask >> direction & 1) &&
            balancer->load[direction] >
                (max_direction < 0 ? balancer->bound : balancer->load[max_direction]))
            max_direction = direction;
    return max_direction;
}

void select_incoming_hops(const struct grid *grid, int receiver, enum broadcast_pattern pattern,
                          struct incoming_hop *hops)
{
    struct link_balancer balancer = {.hops = hops,
                                     .direction_count = 2 * grid->dimension_count,
                                     .bound = grid_get_gather_bound(grid)};
    apply_pattern(grid, receiver, pattern, hops);
    for (int i = 1; i < grid->rank_count; i++)
        balancer.load[hops[i].direction]++;
    if (find_overloaded_link(&balancer, 0) < 0)
        return;

    for (int i = 1; i < grid->rank_count; i++)
        add_movable_block(&balancer, i);
    unsigned saturated_mask = 0;
    for (int direction; (direction = find_overloaded_link(&balancer, saturated_mask)) >= 0;)
        if (!find_augmenting_path(&balancer, direction, &(unsigned){}))
            saturated_mask |= 1U << direction;
    for (int from = 0; from < balancer.direction_count; from++)
        for (int to = 0; to < balancer.direction_count; to++)
            free(balancer.movable[from][to].items);
}
