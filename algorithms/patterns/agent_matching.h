/* The agent matching of distance halving. A rank's agent is in the other half of its range; the
 * weight of a pair is the number of destinations in that half that both have. */
#ifndef XCHG_ALGORITHMS_PATTERNS_AGENT_MATCHING_H
#define XCHG_ALGORITHMS_PATTERNS_AGENT_MATCHING_H

#include "common/topology/graph.h"

constexpr int NO_AGENT = -1;

/* The ranks first..end-1. */
struct range {
    int first, end;
};

static inline bool is_in_range(struct range range, int rank)
{
    return (unsigned)(rank - range.first) < (unsigned)(range.end - range.first);
}

static inline int get_range_size(struct range range)
{
    return range.end - range.first;
}

struct matcher;

struct matcher *matcher_create(const struct graph *graph);
void matcher_free(struct matcher *matcher);

/* Sets `agents[rank]` for each rank of `origins` to a distinct rank of `targets`, or NO_AGENT.
 * Pairs are taken greedily by descending weight, then by rank and by agent. The paper's negotiation
 * has the same result if all ranks break ties in this order. */
void match_agents(struct matcher *matcher, struct range origins, struct range targets, int *agents);

/* An upper bound on the pairs that match_agents stores. */
double count_candidate_pairs(const struct graph *graph, struct range origins, struct range targets);

#endif
