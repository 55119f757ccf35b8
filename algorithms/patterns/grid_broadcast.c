#include "algorithms/patterns/grid_broadcast.h"

#include "algorithms/patterns/parameters.h"
#include "common/topology/factorization.h"

static void append_shape(struct shape shape, struct string_list *values)
{
    string_list_add(values, "%s", format_shape(&shape).text);
}

void get_default_grid_shape(const struct problem *problem, struct string_list *values)
{
    append_shape(find_balanced_shape(problem->rank_count, 2), values);
}

/* Appends every 2-D shape, and the 3-D shape that is closest to a cube. */
void sweep_grid_shapes(const struct problem *problem, struct string_list *values)
{
    for (int width = problem->rank_count; width >= 1; width--)
        if (problem->rank_count % width == 0 && (width > 1 || problem->rank_count == 1))
            append_shape(
                (struct shape){.count = 2, .extents = {width, problem->rank_count / width}},
                values);
    struct shape box = find_balanced_shape(problem->rank_count, 3);
    if (box.extents[2] > 1)
        append_shape(box, values);
}

void sweep_segment_counts(const struct problem *, struct string_list *values)
{
    append_powers_of_two(1, 8, values);
}

bool check_broadcast_supported(const struct problem *problem, struct error *error)
{
    struct shape shape = get_shape_parameter(problem, "shape");
    int segment_count = get_int_parameter(problem, "segments");
    if (shape.count > MAX_BROADCAST_DIMENSIONS)
        return FAIL(error, "%d dimensions are above the limit of %d", shape.count,
                    MAX_BROADCAST_DIMENSIONS);
    if (segment_count > MAX_SEGMENTS)
        return FAIL(error, "%d segments are above the limit of %d", segment_count, MAX_SEGMENTS);
    if (segment_count > 1 && has_variable_counts(problem->collective))
        return FAIL(error, "segments=%d requires fixed counts", segment_count);
    return grid_from_shape(&(struct grid){}, &shape, false, problem->rank_count, error);
}

struct grid get_broadcast_grid(const struct problem *problem, bool wraps)
{
    struct shape shape = get_shape_parameter(problem, "shape");
    struct grid grid = {};
    /* Cannot fail after check_broadcast_supported. */
    (void)grid_from_shape(&grid, &shape, wraps, problem->rank_count, &(struct error){.text = ""});
    return grid;
}

void begin_broadcast(const struct problem *problem, struct schedule *schedule)
{
    schedule->window = PIPELINED;
    schedule->segment_count = get_int_parameter(problem, "segments");
}
