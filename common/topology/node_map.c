#include "common/topology/node_map.h"

#include "common/base/memory.h"

struct node_map node_map_from_labels(int rank_count, const int *labels)
{
    size_t count = (size_t)rank_count;
    struct node_map node_map = {
        .rank_count = rank_count,
        .socket_count = 1,
        .node_by_rank = allocate_array(count, sizeof(int)),
        .local_rank_by_rank = allocate_array(count, sizeof(int)),
        .node_offsets = allocate_array(count + 1, sizeof(int)),
        .members = allocate_array(count, sizeof(int)),
    };
    int *node_by_label = allocate_array(count, sizeof(int)); /* 1-based; 0 if not seen yet */
    for (int rank = 0; rank < rank_count; rank++) {
        if (node_by_label[labels[rank]] == 0)
            node_by_label[labels[rank]] = ++node_map.node_count;
        int node = node_by_label[labels[rank]] - 1;
        node_map.node_by_rank[rank] = node;
        node_map.local_rank_by_rank[rank] = node_map.node_offsets[node + 1]++;
    }
    free(node_by_label);
    for (int node = 0; node < node_map.node_count; node++) {
        node_map.max_ranks_per_node =
            MAX(node_map.max_ranks_per_node, node_map.node_offsets[node + 1]);
        node_map.node_offsets[node + 1] += node_map.node_offsets[node];
    }
    for (int rank = 0; rank < rank_count; rank++)
        node_map.members[node_map.node_offsets[node_map.node_by_rank[rank]] +
                         node_map.local_rank_by_rank[rank]] = rank;
    return node_map;
}

struct node_map node_map_from_blocks(int rank_count, int ranks_per_node)
{
    int *labels = allocate_array((size_t)rank_count, sizeof(int));
    for (int rank = 0; rank < rank_count; rank++)
        labels[rank] = rank / ranks_per_node;
    struct node_map node_map = node_map_from_labels(rank_count, labels);
    free(labels);
    return node_map;
}

void node_map_free(struct node_map *node_map)
{
    free(node_map->node_by_rank);
    free(node_map->local_rank_by_rank);
    free(node_map->node_offsets);
    free(node_map->members);
    *node_map = (struct node_map){};
}
