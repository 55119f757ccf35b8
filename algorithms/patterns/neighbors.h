/* The direct neighborhood exchange, for which a rank needs only its own neighbor lists. */
#ifndef XCHG_ALGORITHMS_PATTERNS_NEIGHBORS_H
#define XCHG_ALGORITHMS_PATTERNS_NEIGHBORS_H

#include "algorithms/algorithm.h"

/* One round, with one message per edge in list order. A gather sends once over repeated edges. */
void build_neighbor_exchange(const struct problem *problem, struct schedule *schedule);

#endif
