/* The parameters and checks that the pipelined broadcasts on tori and meshes share. */
#ifndef XCHG_ALGORITHMS_PATTERNS_GRID_BROADCAST_H
#define XCHG_ALGORITHMS_PATTERNS_GRID_BROADCAST_H

#include "algorithms/patterns/grid_spanning_tree.h"

constexpr int MAX_SEGMENTS = 256;

parameter_values_fn get_default_grid_shape, sweep_grid_shapes, sweep_segment_counts;

#define SHAPE_PARAMETER                                                                            \
    .name = "shape", .help = "grid extents, first varying fastest (default two near-equal ones)",  \
    .kind = PARAMETER_SHAPE, .get_default = get_default_grid_shape,                                \
    .get_sweep_values = sweep_grid_shapes
#define SEGMENTS_PARAMETER                                                                         \
    .name = "segments", .help = "segments per block, each forwarded on arrival", .min = 1,         \
    .default_value = "1", .get_sweep_values = sweep_segment_counts
#define BROADCAST_LIMITS "up to 6 extents that multiply to the rank count, and at most 256 segments"

[[nodiscard]] bool check_broadcast_supported(const struct problem *problem, struct error *error);
struct grid get_broadcast_grid(const struct problem *problem, bool wraps);

/* Sets the window to PIPELINED, and the segment count. */
void begin_broadcast(const struct problem *problem, struct schedule *schedule);

#endif
