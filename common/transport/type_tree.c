#include "common/transport/type_tree.h"

#include "common/transport/copy.h"

static size_t get_node_bytes(const struct type_node *node)
{
    return node->count * node->item_bytes;
}

static struct type_node make_parent_node(struct type_tree *tree, struct type_node *children,
                                         size_t count)
{
    struct type_node parent = {.count = 1, .children = children, .child_count = count};
    APPEND(tree->arrays, children);
    for (size_t i = 0; i < count; i++) {
        children[i].packed_offset = parent.item_bytes;
        parent.item_bytes += get_node_bytes(&children[i]);
    }
    return parent;
}

struct type_node repeat_node(struct type_tree *tree, struct type_node node, size_t count,
                             ptrdiff_t stride)
{
    if (count == 0 || node.item_bytes == 0)
        return make_run_node(0, 0);
    if (count == 1)
        return node;
    if (is_single_run(&node) && stride == (ptrdiff_t)node.item_bytes)
        return make_run_node(node.offset, count * node.item_bytes);
    if (node.count > 1 && stride == (ptrdiff_t)node.count * node.stride) {
        node.count *= count;
        return node;
    }
    if (node.count > 1) {
        struct type_node *child = allocate_array(1, sizeof *child);
        *child = node;
        node = make_parent_node(tree, child, 1);
    }
    node.count = count;
    node.stride = stride;
    return node;
}

static bool try_merge_run(struct type_node *last, const struct type_node *run)
{
    ptrdiff_t distance = run->offset - last->offset;
    if (last->children)
        return false;
    if (last->count == 1 && distance == (ptrdiff_t)last->item_bytes) {
        last->item_bytes += run->item_bytes;
        return true;
    }
    if (last->item_bytes != run->item_bytes ||
        (last->count > 1 && distance != (ptrdiff_t)last->count * last->stride))
        return false;
    if (last->count++ == 1)
        last->stride = distance;
    return true;
}

void append_node(struct type_node_list *list, struct type_node node, ptrdiff_t displacement)
{
    node.offset += displacement;
    if (node.item_bytes == 0)
        return;
    if (list->count == 0 || !is_single_run(&node) ||
        !try_merge_run(&list->items[list->count - 1], &node))
        APPEND(*list, node);
}

struct type_node join_nodes(struct type_tree *tree, struct type_node_list list)
{
    if (list.count > 1)
        return make_parent_node(tree, list.items, list.count);
    struct type_node node = list.count == 1 ? list.items[0] : make_run_node(0, 0);
    free(list.items);
    return node;
}

void type_tree_free(struct type_tree *tree)
{
    for (size_t i = 0; i < tree->arrays.count; i++)
        free(tree->arrays.items[i]);
    free(tree->arrays.items);
}

ALWAYS_INLINE void copy_strided(char *to, ptrdiff_t to_stride, const char *from,
                                ptrdiff_t from_stride, size_t bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        copy_bytes(to, from, bytes);
        to = add_offset(to, to_stride);
        from = add_offset(from, from_stride);
    }
}

/* A constant length lets the compiler copy each item with plain moves. */
static void copy_runs(char *item, ptrdiff_t stride, size_t bytes, size_t count,
                      struct pack_cursor *cursor)
{
    char *to = cursor->is_unpacking ? item : cursor->packed;
    char *from = cursor->is_unpacking ? cursor->packed : item;
    ptrdiff_t to_stride = cursor->is_unpacking ? stride : (ptrdiff_t)bytes;
    ptrdiff_t from_stride = cursor->is_unpacking ? (ptrdiff_t)bytes : stride;
    cursor->packed += bytes * count;
    if (cursor->copy_async)
        for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++)
            cursor->copy_async(add_offset(to, i * to_stride), add_offset(from, i * from_stride),
                               bytes);
    else if (bytes == 4)
        copy_strided(to, to_stride, from, from_stride, 4, count);
    else if (bytes == 8)
        copy_strided(to, to_stride, from, from_stride, 8, count);
    else if (bytes == 16)
        copy_strided(to, to_stride, from, from_stride, 16, count);
    else
        copy_strided(to, to_stride, from, from_stride, bytes, count);
}

static void copy_whole_items(const struct type_node *node, char *item, size_t count,
                             struct pack_cursor *cursor)
{
    if (!node->children) {
        copy_runs(item, node->stride, node->item_bytes, count, cursor);
        return;
    }
    for (size_t i = 0; i < count; i++, item = add_offset(item, node->stride))
        for (size_t c = 0; c < node->child_count; c++)
            copy_whole_items(&node->children[c], add_offset(item, node->children[c].offset),
                             node->children[c].count, cursor);
}

static const struct type_node *find_child(const struct type_node *node, size_t offset)
{
    size_t low = 0;
    size_t high = node->child_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (node->children[middle].packed_offset <= offset)
            low = middle;
        else
            high = middle;
    }
    return &node->children[low];
}

static void copy_partial_item(const struct type_node *node, char *item, size_t offset, size_t bytes,
                              struct pack_cursor *cursor)
{
    if (!node->children) {
        copy_runs(add_offset(item, (ptrdiff_t)offset), 0, bytes, 1, cursor);
        return;
    }
    for (const struct type_node *child = find_child(node, offset); bytes > 0; child++) {
        size_t child_offset = offset - child->packed_offset;
        size_t child_bytes = MIN(bytes, get_node_bytes(child) - child_offset);
        copy_node_range(child, item, child_offset, child_bytes, cursor);
        offset += child_bytes;
        bytes -= child_bytes;
    }
}

void copy_node_range(const struct type_node *node, char *base, size_t offset, size_t bytes,
                     struct pack_cursor *cursor)
{
    while (bytes > 0) {
        ptrdiff_t index = (ptrdiff_t)(offset / node->item_bytes);
        size_t item_offset = offset % node->item_bytes;
        size_t whole_count = item_offset == 0 ? bytes / node->item_bytes : 0;
        size_t copied = whole_count > 0 ? whole_count * node->item_bytes
                                        : MIN(bytes, node->item_bytes - item_offset);
        char *item = add_offset(base, node->offset + index * node->stride);
        if (whole_count > 0)
            copy_whole_items(node, item, whole_count, cursor);
        else
            copy_partial_item(node, item, item_offset, copied, cursor);
        offset += copied;
        bytes -= copied;
    }
}
