/* The memory layout of a datatype, as nested strided runs in packing order. */
#ifndef XCHG_TRANSPORT_TYPE_TREE_H
#define XCHG_TRANSPORT_TYPE_TREE_H

#include "common/base/memory.h"

/* `count` items, `stride` bytes apart. An item is contiguous unless it has children. */
struct type_node {
    ptrdiff_t offset, stride;
    size_t count, item_bytes;
    size_t packed_offset; /* within the parent's item */
    const struct type_node *children;
    size_t child_count;
};

NAMED_ARRAY(type_node_list, struct type_node);

/* Owns the child arrays of its nodes. Zero-initialize it. */
struct type_tree {
    ARRAY(struct type_node *) arrays;
};

static inline bool is_single_run(const struct type_node *node)
{
    return node->count == 1 && !node->children;
}

static inline struct type_node make_run_node(ptrdiff_t offset, size_t bytes)
{
    return (struct type_node){.offset = offset, .count = 1, .item_bytes = bytes};
}

/* These merge what is adjacent or evenly spaced, so contiguous data ends as one run. */
struct type_node repeat_node(struct type_tree *tree, struct type_node node, size_t count,
                             ptrdiff_t stride);
void append_node(struct type_node_list *list, struct type_node node, ptrdiff_t displacement);
struct type_node join_nodes(struct type_tree *tree, struct type_node_list list); /* takes `list` */

void type_tree_free(struct type_tree *tree);

/* A position in packed data, and the direction of the copy. */
struct pack_cursor {
    char *packed;
    bool is_unpacking;
    void (*copy_async)(void *to, const void *from, size_t bytes); /* null for host memory */
};

/* Copies `bytes` of the data that `node` describes at `base`, from packed offset `offset`. */
void copy_node_range(const struct type_node *node, char *base, size_t offset, size_t bytes,
                     struct pack_cursor *cursor);

#endif
