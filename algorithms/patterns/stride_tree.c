#include "algorithms/patterns/stride_tree.h"

/* Covering one more target outweighs any reduction in depth. */
constexpr int64_t COVERAGE_WEIGHT = INT64_C(1) << 32;

struct tree_builder {
    struct stride_tree *tree;
    ARRAY(int) reached;
    ARRAY(int) missing;  /* targets not reached yet */
    size_t sender_count; /* the prefix of `reached` that was reached before this round */
    int64_t *scores;     /* by stride; all 0 between uses */
};

struct stride_tree stride_tree_create(int size)
{
    return (struct stride_tree){.size = size,
                                .edges = allocate_array((size_t)size, sizeof(struct tree_edge))};
}

/* Selects the stride that covers the most missing targets; ties go to the least total depth, then
 * to the smallest stride. */
static int select_stride(const struct tree_builder *builder)
{
    const struct stride_tree *tree = builder->tree;
    for (size_t i = 0; i < builder->sender_count; i++) {
        int from = builder->reached.items[i];
        for (size_t m = 0; m < builder->missing.count; m++)
            builder->scores[wrap_index(builder->missing.items[m] - from, tree->size)] +=
                COVERAGE_WEIGHT - tree->edges[from].depth;
    }
    int best_stride = 0;
    int64_t best_score = 0;
    for (int stride = 1; stride < tree->size; stride++) {
        if (builder->scores[stride] > best_score) {
            best_stride = stride;
            best_score = builder->scores[stride];
        }
        builder->scores[stride] = 0;
    }
    return best_stride;
}

static void add_stride(struct tree_builder *builder, int stride)
{
    struct stride_tree *tree = builder->tree;
    for (size_t i = 0; i < builder->sender_count; i++) {
        int from = builder->reached.items[i];
        int to = wrap_index(from + stride, tree->size);
        struct tree_edge *edge = &tree->edges[to];
        if (to != 0 && edge->depth == 0) {
            *edge = (struct tree_edge){.is_target = edge->is_target,
                                       .stride = stride,
                                       .round = tree->round_count,
                                       .depth = tree->edges[from].depth + 1};
            APPEND(builder->reached, to);
        }
    }
    size_t missing_count = 0;
    for (size_t m = 0; m < builder->missing.count; m++)
        if (tree->edges[builder->missing.items[m]].depth == 0)
            builder->missing.items[missing_count++] = builder->missing.items[m];
    builder->missing.count = missing_count;
    tree->stride_count++;
}

void stride_tree_build(struct stride_tree *tree, int radix)
{
    struct tree_builder builder = {.tree = tree,
                                   .scores = allocate_array((size_t)tree->size, sizeof(int64_t))};
    APPEND(builder.reached, 0);
    for (int offset = 1; offset < tree->size; offset++)
        if (tree->edges[offset].is_target)
            APPEND(builder.missing, offset);
    for (; builder.missing.count > 0; tree->round_count++) {
        builder.sender_count = builder.reached.count;
        for (int i = 1; i < radix && builder.missing.count > 0; i++)
            add_stride(&builder, select_stride(&builder));
    }
    free(builder.reached.items);
    free(builder.missing.items);
    free(builder.scores);
}

struct intra_node_trees intra_node_trees_create(const struct node_map *node_map)
{
    struct stride_tree *trees =
        allocate_array((size_t)node_map->max_ranks_per_node + 1, sizeof *trees);
    for (int node = 0; node < node_map->node_count; node++)
        if (trees[get_node_size(node_map, node)].size == 0)
            trees[get_node_size(node_map, node)] =
                stride_tree_create(get_node_size(node_map, node));
    return (struct intra_node_trees){.node_map = node_map, .trees = trees};
}

static struct tree_edge *get_intra_node_edge(const struct intra_node_trees *forest, int root,
                                             int rank)
{
    const struct node_map *node_map = forest->node_map;
    int size = get_node_size(node_map, node_map->node_by_rank[rank]);
    int offset =
        wrap_index(node_map->local_rank_by_rank[rank] - node_map->local_rank_by_rank[root], size);
    return &forest->trees[size].edges[offset];
}

void mark_intra_node_target(struct intra_node_trees *forest, int root, int rank)
{
    get_intra_node_edge(forest, root, rank)->is_target = true;
}

void intra_node_trees_build(struct intra_node_trees *forest, int radix)
{
    for (int size = 1; size <= forest->node_map->max_ranks_per_node; size++) {
        struct stride_tree *tree = &forest->trees[size];
        stride_tree_build(tree, radix);
        forest->round_count = MAX(forest->round_count, tree->round_count);
        forest->stride_count = MAX(forest->stride_count, tree->stride_count);
    }
}

void intra_node_trees_free(struct intra_node_trees *forest)
{
    for (int size = 1; size <= forest->node_map->max_ranks_per_node; size++)
        free(forest->trees[size].edges);
    free(forest->trees);
}

void add_intra_node_hops(const struct intra_node_trees *forest, struct route *route, int root,
                         int rank, int first_round)
{
    const struct node_map *node_map = forest->node_map;
    int node = node_map->node_by_rank[rank];
    while (!has_block(route, rank)) {
        const struct tree_edge *edge = get_intra_node_edge(forest, root, rank);
        int local_rank = wrap_index(node_map->local_rank_by_rank[rank] - edge->stride,
                                    get_node_size(node_map, node));
        int parent = get_node_member(node_map, node, local_rank);
        add_hop(route, first_round + edge->round, parent, rank);
        rank = parent;
    }
}
