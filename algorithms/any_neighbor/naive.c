/* As in Open MPI: post a receive for each source, then a send for each destination, directly
 * between the user's buffers, and wait for them all. One message per edge. */
#include "algorithms/patterns/neighbors.h"

const struct algorithm any_neighbor_naive = {
    .name = "naive",
    .summary = "one message per edge, all posted at once, as in Open MPI",
    .build_schedule = build_neighbor_exchange,
};
