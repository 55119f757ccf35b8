/* A broadcast tree over the offsets of a ring, identical for every root. All hops of a round use
 * one of radix - 1 strides, so a rank forwards all its blocks in that many messages. Strides are
 * selected greedily for the target offsets: all offsets give Bruck's 1, 2, 4, ..., and the few
 * offsets of a grid give fewer strides. */
#ifndef XCHG_ALGORITHMS_PATTERNS_STRIDE_TREE_H
#define XCHG_ALGORITHMS_PATTERNS_STRIDE_TREE_H

#include "algorithms/patterns/routing.h"

/* The edge from its parent to one offset. */
struct tree_edge {
    bool is_target;
    int stride, round;
    int depth; /* in hops; 0 for the root and for offsets outside the tree */
};

struct stride_tree {
    int size, round_count, stride_count;
    struct tree_edge *edges; /* by offset */
};

/* Set `is_target` on the edges, then call stride_tree_build. The caller frees `edges`. */
struct stride_tree stride_tree_create(int size);
void stride_tree_build(struct stride_tree *tree, int radix);

/* The stride trees inside the nodes, one per node size. */
struct intra_node_trees {
    const struct node_map *node_map;
    struct stride_tree *trees;     /* by size */
    int round_count, stride_count; /* the maximum over the trees */
};

struct intra_node_trees intra_node_trees_create(const struct node_map *node_map);
void mark_intra_node_target(struct intra_node_trees *forest, int root,
                            int rank); /* two ranks of one node */
void intra_node_trees_build(struct intra_node_trees *forest, int radix);
void intra_node_trees_free(struct intra_node_trees *forest);

/* Adds the missing hops from `root`, which has the block before `first_round`, to `rank`. */
void add_intra_node_hops(const struct intra_node_trees *forest, struct route *route, int root,
                         int rank, int first_round);

#endif
