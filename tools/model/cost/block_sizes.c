#include "tools/model/cost/block_sizes.h"

#include "common/base/random.h"
#include "common/schedule/buffer_blocks.h"

constexpr int SAMPLE_COUNT = 4096;

static int find_edge_weight(const struct block_sizes *sizes, const struct graph *graph, int origin,
                            int destination)
{
    size_t edge = graph->out.offsets[origin];
    while (graph->out.ranks[edge] != destination)
        edge++;
    return sizes->edge_weights[edge];
}

double get_block_volume(const struct block_sizes *sizes, const struct problem *problem,
                        struct block block)
{
    if (!sizes->counts && !sizes->edge_weights)
        return 1;
    int destination = get_block_destination(block, problem->rank_count);
    int count = sizes->counts
                    ? counts_get(sizes->counts, block.origin, destination, sizes->max_count)
                    : find_edge_weight(sizes, problem->graph, block.origin, destination);
    return count / (double)MAX(sizes->max_count, 1);
}

static double get_sample_volume(const struct block_sizes *sizes, const struct problem *problem,
                                size_t sample)
{
    size_t rank_count = (size_t)problem->rank_count;
    if (sizes->counts)
        return get_block_volume(sizes, problem,
                                make_block((int)(sample * rank_count / SAMPLE_COUNT),
                                           (int)(hash_u64(sample) % rank_count)));
    size_t edge_count = problem->graph->out.offsets[rank_count];
    int weight = sizes->edge_weights[sample * edge_count / SAMPLE_COUNT];
    return weight / (double)sizes->max_count;
}

struct block_size_stats estimate_block_size_stats(const struct block_sizes *sizes,
                                                  const struct problem *problem)
{
    if (!sizes || sizes->max_count == 0)
        return (struct block_size_stats){.mean_volume = 1, .nonempty_fraction = 1};
    struct block_size_stats stats = {};
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        double volume = get_sample_volume(sizes, problem, i);
        stats.mean_volume += volume / SAMPLE_COUNT;
        stats.nonempty_fraction += (volume > 0) / (double)SAMPLE_COUNT;
    }
    return stats;
}
