/* For a dense graph, weights are computed for all pairs from a bit matrix. For a sparse graph, they
 * are accumulated by following each edge into `targets` and back to the other sources. */
#include "algorithms/patterns/agent_matching.h"

#include "common/base/memory.h"
#include "common/base/sort.h"

#include <string.h>

NAMED_ARRAY(pair_list, struct edge); /* from a rank to a candidate agent */

struct matcher {
    const struct graph *graph;
    struct pair_list *pairs_by_weight; /* each sorted by rank and then by agent */
    bool *is_agent;                    /* all false between matchings */

    /* Dense graphs. */
    uint64_t *rows; /* the destinations of each rank; null for a sparse graph */
    size_t row_words;
    uint64_t *masked_row;

    /* Sparse graphs. Stamps make repeated edges count once. */
    struct adjacency sources;
    int *weight_by_agent; /* all 0 between ranks */
    ARRAY(int) candidates;
    uint64_t stamp, *destination_stamps, *source_stamps;
};

/* Counts the edges from `sources` to each rank of `destinations`. The caller frees the array. */
static int *count_in_edges(const struct graph *graph, struct range sources,
                           struct range destinations)
{
    int *counts = allocate_array((size_t)get_range_size(destinations), sizeof *counts);
    for (size_t i = graph->out.offsets[sources.first]; i < graph->out.offsets[sources.end]; i++)
        if (is_in_range(destinations, graph->out.ranks[i]))
            counts[graph->out.ranks[i] - destinations.first]++;
    return counts;
}

/* Counts the pairs of an edge from `origins` and an edge from `targets` with one destination in
 * `targets`. */
static double count_shared_edge_pairs(const struct graph *graph, struct range origins,
                                      struct range targets)
{
    int *origin_counts = count_in_edges(graph, origins, targets);
    int *target_counts = count_in_edges(graph, targets, targets);
    double sum = 0;
    for (int i = 0; i < get_range_size(targets); i++)
        sum += (double)origin_counts[i] * target_counts[i];
    free(origin_counts);
    free(target_counts);
    return sum;
}

double count_candidate_pairs(const struct graph *graph, struct range origins, struct range targets)
{
    double edge_pair_count = count_shared_edge_pairs(graph, origins, targets);
    return MIN(edge_pair_count, (double)get_range_size(origins) * get_range_size(targets));
}

struct matcher *matcher_create(const struct graph *graph)
{
    size_t rank_count = (size_t)graph->rank_count;
    size_t row_words = rank_count / 64 + 1;
    struct range all_ranks = {.first = 0, .end = graph->rank_count};
    struct matcher *matcher = allocate_array(1, sizeof *matcher);
    *matcher = (struct matcher){.graph = graph,
                                .pairs_by_weight =
                                    allocate_array(rank_count + 1, sizeof(struct pair_list)),
                                .is_agent = allocate_array(rank_count, sizeof(bool)),
                                .row_words = row_words};
    if (16 * count_shared_edge_pairs(graph, all_ranks, all_ranks) <
        (double)rank_count * (double)rank_count * (double)row_words) {
        matcher->sources = transpose_adjacency(&graph->out, graph->rank_count);
        matcher->weight_by_agent = allocate_array(rank_count, sizeof(int));
        matcher->destination_stamps = allocate_array(rank_count, sizeof(uint64_t));
        matcher->source_stamps = allocate_array(rank_count, sizeof(uint64_t));
        return matcher;
    }
    matcher->rows = allocate_array(rank_count * row_words, sizeof(uint64_t));
    matcher->masked_row = allocate_array(row_words, sizeof(uint64_t));
    for (size_t rank = 0; rank < rank_count; rank++) {
        struct neighbors out = get_adjacent_ranks(&graph->out, (int)rank);
        uint64_t *row = matcher->rows + rank * row_words;
        for (int i = 0; i < out.count; i++)
            row[out.ranks[i] / 64] |= UINT64_C(1) << out.ranks[i] % 64;
    }
    return matcher;
}

void matcher_free(struct matcher *matcher)
{
    free(matcher->pairs_by_weight);
    free(matcher->is_agent);
    free(matcher->rows);
    free(matcher->masked_row);
    adjacency_free(&matcher->sources);
    free(matcher->weight_by_agent);
    free(matcher->candidates.items);
    free(matcher->destination_stamps);
    free(matcher->source_stamps);
    free(matcher);
}

static void append_pair(struct matcher *matcher, int rank, int agent, int weight)
{
    APPEND(matcher->pairs_by_weight[weight], (struct edge){.source = rank, .destination = agent});
}

/* Baseline x86-64 has no population count instruction. */
#ifdef __x86_64__
[[gnu::target_clones("popcnt", "default")]]
#endif
static int count_common_bits(const uint64_t *a, const uint64_t *b, size_t word_count)
{
    int count = 0;
    for (size_t i = 0; i < word_count; i++)
        count += __builtin_popcountll(a[i] & b[i]);
    return count;
}

static void compute_dense_weights(struct matcher *matcher, int rank, struct range targets)
{
    size_t first_word = (size_t)targets.first / 64;
    size_t word_count = (size_t)targets.end / 64 + 1 - first_word;
    const uint64_t *rows = matcher->rows + first_word;
    uint64_t *masked_row = matcher->masked_row;
    memcpy(masked_row, rows + (size_t)rank * matcher->row_words, word_count * sizeof *masked_row);
    masked_row[0] &= UINT64_MAX << targets.first % 64;
    masked_row[word_count - 1] &= ~(UINT64_MAX << targets.end % 64);
    for (int agent = targets.first; agent < targets.end; agent++) {
        int weight =
            count_common_bits(masked_row, rows + (size_t)agent * matcher->row_words, word_count);
        if (weight > 0)
            append_pair(matcher, rank, agent, weight);
    }
}

static void increment_source_weights(struct matcher *matcher, int destination, struct range targets)
{
    struct neighbors sources = get_adjacent_ranks(&matcher->sources, destination);
    uint64_t stamp = ++matcher->stamp;
    for (int i = 0; i < sources.count; i++) {
        int agent = sources.ranks[i];
        if (!is_in_range(targets, agent) || matcher->source_stamps[agent] == stamp)
            continue;
        matcher->source_stamps[agent] = stamp;
        if (matcher->weight_by_agent[agent]++ == 0)
            APPEND(matcher->candidates, agent);
    }
}

static void compute_sparse_weights(struct matcher *matcher, int rank, struct range targets)
{
    struct neighbors out = get_adjacent_ranks(&matcher->graph->out, rank);
    uint64_t stamp = ++matcher->stamp;
    matcher->candidates.count = 0;
    for (int i = 0; i < out.count; i++) {
        if (is_in_range(targets, out.ranks[i]) &&
            matcher->destination_stamps[out.ranks[i]] != stamp) {
            matcher->destination_stamps[out.ranks[i]] = stamp;
            increment_source_weights(matcher, out.ranks[i], targets);
        }
    }
    sort_ints(matcher->candidates.items, matcher->candidates.count);
    for (size_t i = 0; i < matcher->candidates.count; i++) {
        int agent = matcher->candidates.items[i];
        append_pair(matcher, rank, agent, matcher->weight_by_agent[agent]);
        matcher->weight_by_agent[agent] = 0;
    }
}

void match_agents(struct matcher *matcher, struct range origins, struct range targets, int *agents)
{
    for (int rank = origins.first; rank < origins.end; rank++) {
        agents[rank] = NO_AGENT;
        (matcher->rows ? compute_dense_weights : compute_sparse_weights)(matcher, rank, targets);
    }
    for (int weight = get_range_size(targets); weight > 0; weight--) {
        struct pair_list *pairs = &matcher->pairs_by_weight[weight];
        for (size_t i = 0; i < pairs->count; i++) {
            struct edge pair = pairs->items[i];
            if (agents[pair.source] == NO_AGENT && !matcher->is_agent[pair.destination]) {
                agents[pair.source] = pair.destination;
                matcher->is_agent[pair.destination] = true;
            }
        }
        free(pairs->items);
        *pairs = (struct pair_list){};
    }
    memset(matcher->is_agent + targets.first, 0, (size_t)get_range_size(targets) * sizeof(bool));
}
