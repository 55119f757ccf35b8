#include "common/schedule/collective.h"

const struct collective_descriptor collective_descriptors[COLLECTIVE_COUNT] = {
    [ALLTOALL] = {.name = "alltoall"},
    [ALLTOALLV] = {.name = "alltoallv", .has_variable_counts = true},
    [ALLTOALLW] = {.name = "alltoallw", .has_variable_counts = true, .has_peer_types = true},
    [ALLGATHER] = {.name = "allgather", .is_gather = true},
    [ALLGATHERV] = {.name = "allgatherv", .is_gather = true, .has_variable_counts = true},
    [NEIGHBOR_ALLGATHER] = {.name = "neighbor_allgather",
                            .is_gather = true,
                            .is_neighborhood = true},
    [NEIGHBOR_ALLGATHERV] = {.name = "neighbor_allgatherv",
                             .is_gather = true,
                             .is_neighborhood = true,
                             .has_variable_counts = true},
    [NEIGHBOR_ALLTOALL] = {.name = "neighbor_alltoall", .is_neighborhood = true},
    [NEIGHBOR_ALLTOALLV] = {.name = "neighbor_alltoallv",
                            .is_neighborhood = true,
                            .has_variable_counts = true},
    [NEIGHBOR_ALLTOALLW] = {.name = "neighbor_alltoallw",
                            .is_neighborhood = true,
                            .has_variable_counts = true,
                            .has_peer_types = true},
};
