/* The size ranges come from sweeps of xchg_model over 2 to 64 nodes. They overlap widely, since
 * crossovers differ between machines, and end where an algorithm is several times too slow. */
#include "common/selection/candidates.h"

#include "algorithms/patterns/parameters.h"
#include "common/selection/baseline.h"

#include <assert.h>
#include <string.h>

constexpr size_t KIB = 1024;

/* Up to this many messages per rank, direct exchange can be the fastest at any size. */
constexpr int MAX_DIRECT_PEERS = 32;

/* From this many ranks on a node, shm has a two-phase candidate. */
constexpr int MIN_GROUPED_RANKS = 16;

enum condition { ALWAYS, IF_FEW_PEERS, IF_SEVERAL_RANKS_PER_NODE, IF_MANY_RANKS };

/* A table ends with a zeroed entry. Of the entries that apply, the first is the best guess. */
struct candidate {
    const char *spec;            /* may have the symbolic values of expand_value */
    size_t min_bytes, max_bytes; /* of the mean block; max_bytes 0 is no limit */
    enum condition condition;
};

static const struct candidate single_node_alltoall[] = {
    {.spec = "shm"},
    {.spec = "shm:group=DOMAIN", .max_bytes = 2 * KIB, .condition = IF_MANY_RANKS},
    {.spec = "shm:group=SQRT_Q", .max_bytes = 2 * KIB, .condition = IF_MANY_RANKS},
    {.spec = "pairwise", .min_bytes = 64 * KIB},
    {},
};

static const struct candidate single_node_allgather[] = {
    {.spec = "shm"},
    {.spec = "shm:group=DOMAIN", .max_bytes = 64 * KIB, .condition = IF_MANY_RANKS},
    {.spec = "shm:group=SQRT_Q", .max_bytes = 64 * KIB, .condition = IF_MANY_RANKS},
    {.spec = "ring", .min_bytes = 64 * KIB},
    {},
};

static const struct candidate single_node_neighbor[] = {
    {.spec = "shm"},
    {.spec = "naive", .min_bytes = 16 * KIB},
    {},
};

static const struct candidate alltoall[] = {
    {.spec = "hierarchical:inner=4:outer=8", .max_bytes = 31},
    {.spec = "hierarchical:first=both:stages=2",
     .min_bytes = 16,
     .max_bytes = 16 * KIB,
     .condition = IF_SEVERAL_RANKS_PER_NODE},
    {.spec = "linear", .condition = IF_FEW_PEERS},
    {.spec = "hierarchical:first=both", .max_bytes = 127, .condition = IF_SEVERAL_RANKS_PER_NODE},
    {.spec = "hierarchical:inner=4:outer=4", .max_bytes = 127},
    {.spec = "hierarchical:outer=SQRT_N", .max_bytes = KIB},
    {.spec = "hierarchical:inner=Q:first=both:stages=2",
     .min_bytes = 128,
     .max_bytes = 16 * KIB,
     .condition = IF_SEVERAL_RANKS_PER_NODE},
    {.spec = "bruck:radix=4", .max_bytes = 63},
    {.spec = "bruck:radix=SQRT_P", .min_bytes = 64, .max_bytes = KIB},
    {.spec = "linear", .min_bytes = 256},
    {.spec = "pairwise", .min_bytes = 4 * KIB},
    {},
};

static const struct candidate alltoallv[] = {
    {.spec = "hierarchical:radix=4:outer=8", .max_bytes = 31},
    {.spec = "hierarchical:radix=4:first=both:stages=2",
     .min_bytes = 16,
     .max_bytes = 511,
     .condition = IF_SEVERAL_RANKS_PER_NODE},
    {.spec = "linear", .condition = IF_FEW_PEERS},
    {.spec = "hierarchical:radix=2:outer=8", .max_bytes = 15},
    {.spec = "hierarchical:radix=2:outer=3", .max_bytes = 7},
    {.spec = "hierarchical:first=both:stages=2",
     .min_bytes = 32,
     .max_bytes = 16 * KIB,
     .condition = IF_SEVERAL_RANKS_PER_NODE},
    {.spec = "hierarchical:outer=SQRT_N", .max_bytes = KIB},
    {.spec = "hierarchical:radix=Q:outer=8", .min_bytes = 16, .max_bytes = 127},
    {.spec = "tuna:radix=4:lengths=inline", .max_bytes = 63},
    {.spec = "tuna:radix=SQRT_P:lengths=inline", .min_bytes = 64, .max_bytes = 2 * KIB},
    {.spec = "hierarchical:radix=Q:first=both:stages=2",
     .min_bytes = 512,
     .max_bytes = 16 * KIB,
     .condition = IF_SEVERAL_RANKS_PER_NODE},
    {.spec = "linear", .min_bytes = 128},
    {.spec = "pairwise", .min_bytes = 4 * KIB},
    {},
};

static const struct candidate allgather[] = {
    {.spec = "hierarchical:inner=2:outer=2", .max_bytes = 127},
    {.spec = "hierarchical:inner=2:outer=3", .max_bytes = 127},
    {.spec = "hierarchical:outer=2", .max_bytes = KIB},
    {.spec = "hierarchical", .min_bytes = 16, .max_bytes = 4 * KIB},
    {.spec = "hierarchical:gaps=cut", .min_bytes = KIB},
    {.spec = "hierarchical:inner=2:gaps=cut", .min_bytes = 128, .max_bytes = 64 * KIB},
    {.spec = "hierarchical:inner=Q:gaps=cut", .min_bytes = 8 * KIB},
    {.spec = "sparbit", .max_bytes = 255},
    {.spec = "recursive:radix=4", .min_bytes = 16, .max_bytes = 64 * KIB},
    {.spec = "bruck:radix=4", .max_bytes = 255},
    {.spec = "bruck:radix=4:gaps=cut", .min_bytes = 256, .max_bytes = 16 * KIB},
    {.spec = "ring", .min_bytes = 4 * KIB},
    {},
};

static const struct candidate neighbor_allgather[] = {
    {.spec = "hierarchical:inner=2:outer=2", .max_bytes = 63},
    {.spec = "hierarchical:inner=SQRT_Q:outer=2", .max_bytes = 63},
    {.spec = "hierarchical:inner=4:outer=N", .min_bytes = 16, .max_bytes = KIB},
    {.spec = "hierarchical:inner=Q:outer=N:pack=no", .min_bytes = 128},
    {.spec = "hierarchical:inner=SQRT_Q:outer=N", .min_bytes = 64, .max_bytes = 16 * KIB},
    {.spec = "hierarchical:inner=SQRT_Q:outer=N:pack=no", .min_bytes = 2 * KIB},
    {.spec = "hierarchical:inner=Q:outer=N:pack=no", .condition = IF_FEW_PEERS},
    {.spec = "cascade:paths=8", .min_bytes = 256, .max_bytes = 8 * KIB - 1},
    {.spec = "cascade:pack=no", .min_bytes = 8 * KIB},
    {.spec = "naive"},
    {},
};

static const struct candidate neighbor_alltoall[] = {
    {.spec = "naive", .min_bytes = KIB},
    {.spec = "hierarchical:inner=2:outer=2", .max_bytes = 128},
    {.spec = "hierarchical:inner=4:outer=8", .max_bytes = 512},
    {.spec = "hierarchical:inner=SQRT_Q:outer=N", .min_bytes = 32, .max_bytes = 4 * KIB},
    {.spec = "hierarchical:inner=SQRT_Q:outer=N:via=leaders", .max_bytes = KIB},
    {.spec = "hierarchical:inner=Q:outer=N", .min_bytes = 256, .max_bytes = 64 * KIB},
    {.spec = "naive"},
    {},
};

static const struct candidate *select_table(const struct problem *problem)
{
    enum collective collective = problem->collective;
    if (problem->node_map->node_count == 1 && !problem->lacks_shared_memory) {
        if (is_neighborhood(collective))
            return single_node_neighbor;
        return is_gather(collective) ? single_node_allgather : single_node_alltoall;
    }
    if (is_neighborhood(collective))
        return is_gather(collective) ? neighbor_allgather : neighbor_alltoall;
    if (is_gather(collective))
        return allgather;
    return has_variable_counts(collective) ? alltoallv : alltoall;
}

static bool is_applicable(const struct candidate *candidate, const struct problem *problem,
                          size_t block_bytes, double density)
{
    /* A graph's density gives the number of blocks, not their size. */
    size_t mean_bytes = block_bytes;
    if (!is_neighborhood(problem->collective) && density < 1)
        mean_bytes = (size_t)((double)block_bytes * density);
    if (mean_bytes < candidate->min_bytes ||
        (candidate->max_bytes > 0 && mean_bytes > candidate->max_bytes))
        return false;
    switch (candidate->condition) {
    case IF_FEW_PEERS:
        return density * problem->rank_count <= MAX_DIRECT_PEERS;
    case IF_SEVERAL_RANKS_PER_NODE:
        return problem->node_map->max_ranks_per_node > 1;
    case IF_MANY_RANKS:
        return problem->rank_count >= MIN_GROUPED_RANKS;
    case ALWAYS:
        break;
    }
    return true;
}

/* P is the rank count, N the node count and Q the ranks per node. DOMAIN is the ranks per L3 cache
 * or NUMA domain. Returns 0 for a value that is no number. */
static int expand_value(const char *value, const struct problem *problem)
{
    constexpr int DEFAULT_DOMAIN_SIZE = 8;
    const struct node_map *node_map = problem->node_map;
    if (strcmp(value, "N") == 0)
        return node_map->node_count;
    if (strcmp(value, "Q") == 0)
        return node_map->max_ranks_per_node;
    if (strcmp(value, "SQRT_P") == 0)
        return get_min_radix(problem->rank_count, 2);
    if (strcmp(value, "SQRT_N") == 0)
        return get_min_radix(node_map->node_count, 2);
    if (strcmp(value, "SQRT_Q") == 0)
        return get_min_radix(node_map->max_ranks_per_node, 2);
    if (strcmp(value, "DOMAIN") == 0)
        return node_map->domain_size > 1 && node_map->domain_size < problem->rank_count
                   ? node_map->domain_size
                   : DEFAULT_DOMAIN_SIZE;
    return (int)strtol(value, nullptr, 10);
}

/* Radices above the size of their level all give one schedule. Clamping gives them one name too,
 * so that the list holds that schedule once. */
static int clamp_if_radix(const char *algorithm, const char *key, int value,
                          const struct problem *problem)
{
    if (strcmp(key, "stages") == 0 || strcmp(key, "paths") == 0)
        return value;
    int member_count = problem->rank_count;
    if (strcmp(algorithm, "hierarchical") == 0)
        member_count = strcmp(key, "outer") == 0 ? problem->node_map->node_count
                                                 : problem->node_map->max_ranks_per_node;
    return MAX(MIN(value, member_count), 2);
}

static void add_candidate(struct spec_list *specs, const char *spec, const struct problem *problem)
{
    struct string_list fields = string_split(spec, ":");
    char text[sizeof specs->items->name] = "";
    string_append(text, sizeof text, "%s", fields.items[0]);
    for (size_t i = 1; i < fields.count; i++) {
        char *value = fields.items[i];
        const char *key = strsep(&value, "=");
        int number = expand_value(value, problem);
        if (number > 0)
            string_append(text, sizeof text, ":%s=%d", key,
                          clamp_if_radix(fields.items[0], key, number, problem));
        else
            string_append(text, sizeof text, ":%s=%s", key, value);
    }
    string_list_free(&fields);
    struct error error;
    [[maybe_unused]] bool is_valid = specs_add(specs, text, problem, &error);
    assert(is_valid);
}

struct spec get_baseline_spec(const struct problem *problem)
{
    struct spec spec;
    struct error error;
    bool is_supported = false;
    for (size_t i = 0; !is_supported && i < ARRAY_SIZE(baseline_names); i++)
        is_supported = spec_parse(&spec, baseline_names[i], problem, &error);
    assert(is_supported);
    return spec;
}

struct spec_list list_candidates(const struct problem *problem, size_t block_bytes, double density)
{
    struct spec_list specs = {.skips_unsupported = true};
    for (const struct candidate *candidate = select_table(problem);
         candidate->spec && specs.count < MAX_CANDIDATES - 1; candidate++)
        if (is_applicable(candidate, problem, block_bytes, density))
            add_candidate(&specs, candidate->spec, problem);
    add_candidate(&specs, get_baseline_spec(problem).name, problem);
    return specs;
}
