#include "algorithms/patterns/grid.h"

bool grid_from_shape(struct grid *grid, const struct shape *shape, bool wraps, int rank_count,
                     struct error *error)
{
    if (get_shape_volume(shape) != (size_t)rank_count)
        return FAIL(error, "the extents of %s do not multiply to the rank count, %d",
                    format_shape(shape).text, rank_count);
    *grid = (struct grid){.dimension_count = shape->count, .rank_count = 1, .wraps = wraps};
    for (int dimension = 0; dimension < shape->count; dimension++) {
        grid->extents[dimension] = shape->extents[dimension];
        grid->strides[dimension] = grid->rank_count;
        grid->rank_count *= shape->extents[dimension];
    }
    return true;
}

static int get_adjacent_point(const struct grid *grid, int rank, int direction, int sign)
{
    int dimension = direction / 2;
    int extent = grid->extents[dimension];
    bool is_negative = direction % 2;
    int from = grid_get_coordinate(grid, rank, dimension);
    int to = from + (is_negative ? -sign : sign);
    if (grid->wraps && extent > (is_negative ? 2 : 1))
        to = wrap_index(to, extent);
    else if (grid->wraps || to < 0 || to >= extent)
        return -1;
    return rank + (to - from) * grid->strides[dimension];
}

int grid_get_next(const struct grid *grid, int rank, int direction)
{
    return get_adjacent_point(grid, rank, direction, 1);
}

int grid_get_previous(const struct grid *grid, int rank, int direction)
{
    return get_adjacent_point(grid, rank, direction, -1);
}

int grid_get_gather_bound(const struct grid *grid)
{
    int link_count = 0;
    for (int direction = 0; direction < 2 * grid->dimension_count; direction++)
        link_count += grid_get_previous(grid, 0, direction) >= 0;
    return link_count == 0 ? 0 : (grid->rank_count - 2) / link_count + 1;
}
