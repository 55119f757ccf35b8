/* Selects the ranks to evaluate when evaluating all of them would take too long. */
#ifndef XCHG_TOOLS_MODEL_COST_SAMPLE_H
#define XCHG_TOOLS_MODEL_COST_SAMPLE_H

#include "algorithms/planner.h"

struct schedule_size {
    double message_count, block_count;
    double destination_node_count;
    double build_work; /* to build it with `counts_only`, in units of one block */
};

/* Builds into `schedule`, with counts only, the schedule of the largest node's first rank, which is
 * a leader if any rank is. `block_count` is at least a graph's mean degree. */
struct schedule_size estimate_schedule_size(struct planner *planner, struct schedule *schedule);

struct sampled_rank {
    int rank;
    int weight; /* consecutive ranks of its node that it represents */
};

NAMED_ARRAY(rank_sample, struct sampled_rank);

/* All ranks if there are at most `max_count`; else those of the largest node if they fit; else a
 * subset of that node, denser among the low local ranks, which are the leaders. */
struct rank_sample sample_ranks(const struct node_map *node_map, double max_count);

#endif
