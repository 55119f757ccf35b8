/* Which ranks share a node. Nodes are numbered by their lowest rank; they may differ in size, and
 * their ranks need not be consecutive. */
#ifndef XCHG_TOPOLOGY_NODE_MAP_H
#define XCHG_TOPOLOGY_NODE_MAP_H

struct node_map {
    int rank_count, node_count;
    int max_ranks_per_node; /* ranks on the largest node */
    int socket_count;       /* per node; 1 when unknown */
    int domain_size;        /* ranks per L3 cache or NUMA domain; 0 when unknown */
    int *node_by_rank;
    int *local_rank_by_rank; /* the index among the ranks of its node */
    int *node_offsets;       /* node_count + 1 offsets into `members` */
    int *members;            /* ranks, sorted by node and then by rank */
};

/* Ranks with equal labels share a node. Labels lie in 0..rank_count-1. */
struct node_map node_map_from_labels(int rank_count, const int *labels);

/* Consecutive ranks fill the nodes; the last node may be smaller. */
struct node_map node_map_from_blocks(int rank_count, int ranks_per_node);

void node_map_free(struct node_map *node_map);

static inline int get_node_size(const struct node_map *node_map, int node)
{
    return node_map->node_offsets[node + 1] - node_map->node_offsets[node];
}

static inline int get_node_member(const struct node_map *node_map, int node, int local_rank)
{
    return node_map->members[node_map->node_offsets[node] + local_rank];
}

#endif
