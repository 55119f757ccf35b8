/* The two-level all-to-all: one intra-node exchange and one inter-node exchange. */
#ifndef XCHG_ALGORITHMS_PATTERNS_TWO_LEVEL_ALLTOALL_H
#define XCHG_ALGORITHMS_PATTERNS_TWO_LEVEL_ALLTOALL_H

#include "algorithms/patterns/parameters.h"

/* The level that runs first, in the order of the choices of `first`. BOTH_FIRST adds a leading
 * stage whose blocks cross the network first, so that the network is busy during the intra-node
 * exchange of the other stages. */
enum first_level { INNER_FIRST, OUTER_FIRST, BOTH_FIRST };

struct two_level_config {
    int inner_radix, outer_radix;
    int outer_batch;  /* nodes per round; INT_MAX for no limit */
    int leader_count; /* per node; other ranks gather to and scatter from a leader */
    int stage_count;  /* groups of nodes, whose two levels are pipelined */
    enum first_level first;
    bool staggered; /* one inter-node message per block */
};

void build_two_level_alltoall(const struct problem *problem, struct schedule *schedule,
                              const struct two_level_config *config);

/* Initializers of struct parameter. */
#define FIRST_PARAMETER                                                                            \
    .name = "first", .help = "the level that runs first; both keeps the network busy throughout",  \
    .kind = PARAMETER_CHOICE, .choices = "inner|outer|both", .default_value = "inner"
#define STAGES_PARAMETER                                                                           \
    .name = "stages", .help = "groups of nodes, whose two levels overlap", .min = 1,               \
    .default_value = "1", .get_sweep_values = sweep_stages

#endif
