/* Block distribution of a matrix's rows over the ranks. A rank's rows are its stripe. */
#ifndef XCHG_SPARSE_STRIPES_H
#define XCHG_SPARSE_STRIPES_H

#include "common/base/memory.h"
#include "common/sparse/csr.h"
#include "common/topology/graph.h"

/* Returns ceil(row_count / rank_count). The last ranks may own fewer rows, or none. */
static inline int get_stripe_height(int row_count, int rank_count)
{
    return row_count > 0 ? (row_count - 1) / rank_count + 1 : 1;
}

struct stripe {
    int first, count;
};

static inline struct stripe get_stripe(int row_count, int rank_count, int rank)
{
    int height = get_stripe_height(row_count, rank_count);
    int first = (int)MIN((int64_t)rank * height, row_count);
    return (struct stripe){.first = first, .count = MIN(height, row_count - first)};
}

/* Builds the communication graph of A B or A x: an edge j -> i, j != i, if rank i's stripe of `a`
 * has an entry in a column whose row of B rank j owns. All adjacency lists are sorted. Unless
 * `in_weights` is null, it receives a new array, parallel to the graph's in.ranks, with the number
 * of distinct such columns. */
struct graph build_stripe_graph(const struct csr *a, int rank_count, int **in_weights);

#endif
