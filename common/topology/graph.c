#include "common/topology/graph.h"

#include "common/base/memory.h"
#include "common/base/sort.h"

/* Lists are built by counting sort. The length of list r is counted in offsets[r + 2], and
 * offsets[r + 1] is then its write position, which ends as the start of list r + 1. */
static struct adjacency allocate_adjacency(int rank_count, size_t edge_count)
{
    return (struct adjacency){.offsets = allocate_array((size_t)rank_count + 2, sizeof(size_t)),
                              .ranks = allocate_array(edge_count, sizeof(int))};
}

static void accumulate_offsets(struct adjacency *lists, int rank_count)
{
    for (int rank = 0; rank < rank_count; rank++)
        lists->offsets[rank + 2] += lists->offsets[rank + 1];
}

struct graph graph_from_edges(int rank_count, const struct edge *edges, size_t count)
{
    struct adjacency in = allocate_adjacency(rank_count, count);
    struct adjacency out = allocate_adjacency(rank_count, count);
    for (size_t i = 0; i < count; i++) {
        in.offsets[edges[i].destination + 2]++;
        out.offsets[edges[i].source + 2]++;
    }
    accumulate_offsets(&in, rank_count);
    accumulate_offsets(&out, rank_count);
    for (size_t i = 0; i < count; i++) {
        in.ranks[in.offsets[edges[i].destination + 1]++] = edges[i].source;
        out.ranks[out.offsets[edges[i].source + 1]++] = edges[i].destination;
    }
    return (struct graph){.rank_count = rank_count, .in = in, .out = out};
}

struct adjacency transpose_adjacency(const struct adjacency *lists, int rank_count)
{
    size_t edge_count = lists->offsets[rank_count];
    struct adjacency transpose = allocate_adjacency(rank_count, edge_count);
    for (size_t i = 0; i < edge_count; i++)
        if (lists->ranks[i] >= 0)
            transpose.offsets[lists->ranks[i] + 2]++;
    accumulate_offsets(&transpose, rank_count);
    for (int rank = 0; rank < rank_count; rank++)
        for (size_t i = lists->offsets[rank]; i < lists->offsets[rank + 1]; i++)
            if (lists->ranks[i] >= 0)
                transpose.ranks[transpose.offsets[lists->ranks[i] + 1]++] = rank;
    return transpose;
}

void adjacency_free(struct adjacency *lists)
{
    free(lists->offsets);
    free(lists->ranks);
}

void graph_free(struct graph *graph)
{
    adjacency_free(&graph->in);
    adjacency_free(&graph->out);
    *graph = (struct graph){};
}

bool has_repeated_ranks(struct neighbors neighbors)
{
    int *ranks = allocate_array((size_t)neighbors.count, sizeof *ranks);
    for (int i = 0; i < neighbors.count; i++)
        ranks[i] = neighbors.ranks[i];
    sort_ints(ranks, (size_t)neighbors.count);
    bool has_repeat = false;
    for (int i = 1; i < neighbors.count; i++)
        has_repeat |= ranks[i] >= 0 && ranks[i] == ranks[i - 1];
    free(ranks);
    return has_repeat;
}
