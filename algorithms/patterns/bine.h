/* The Bine (binomial negabinary) butterfly on 2^q ranks. Its peers are about a third closer, in
 * ring distance, than those of the XOR butterfly, so less traffic crosses global links. */
#ifndef XCHG_ALGORITHMS_PATTERNS_BINE_H
#define XCHG_ALGORITHMS_PATTERNS_BINE_H

#include "algorithms/algorithm.h"

static inline int bine_count_steps(int rank_count)
{
    return __builtin_ctz((unsigned)rank_count);
}

int bine_get_peer(int rank_count, int rank, int step);

/* Each returns a sorted array, which the caller frees: the 2^(q - step) ranks that `rank` reaches
 * in steps step..q-1, or the 2^step ranks that reach `rank` in steps 0..step-1. */
int *bine_list_successors(int rank_count, int rank, int step);
int *bine_list_predecessors(int rank_count, int rank, int step);

#endif
