/* One round, with one message per edge through shared memory. */
#include "algorithms/patterns/neighbors.h"
#include "algorithms/patterns/parameters.h"

const struct algorithm any_neighbor_shm = {
    .name = "shm",
    .summary = "direct copies through shared memory",
    .limits = SINGLE_NODE_LIMIT,
    .shared_memory = true,
    .check_supported = check_single_node,
    .build_schedule = build_neighbor_exchange,
};
