#include "tools/tune/openmpi_algorithms.h"

#include "tools/tune/predict.h"

#include <string.h>

/* From ompi/mca/coll/tuned/coll_tuned_*_decision.c. */
static const struct openmpi_algorithm algorithms[] = {
    {.collective = ALLTOALL, .id = 0, .name = "ignore"},
    {.collective = ALLTOALL, .id = 1, .name = "linear", .equivalent = "linear"},
    {.collective = ALLTOALL, .id = 2, .name = "pairwise", .equivalent = "pairwise"},
    {.collective = ALLTOALL, .id = 3, .name = "modified_bruck", .equivalent = "bruck"},
    {.collective = ALLTOALL, .id = 4, .name = "linear_sync"},
    {.collective = ALLTOALL, .id = 5, .name = "two_proc", .needs_two_ranks = true},

    {.collective = ALLTOALLV, .id = 0, .name = "ignore"},
    {.collective = ALLTOALLV, .id = 1, .name = "basic_linear", .equivalent = "linear"},
    {.collective = ALLTOALLV, .id = 2, .name = "pairwise", .equivalent = "pairwise"},

    {.collective = ALLGATHER, .id = 0, .name = "ignore"},
    {.collective = ALLGATHER, .id = 1, .name = "linear"},
    {.collective = ALLGATHER, .id = 2, .name = "bruck", .equivalent = "bruck"},
    {.collective = ALLGATHER, .id = 2, .name = "bruck-k-fanout"},
    {.collective = ALLGATHER,
     .id = 3,
     .name = "recursive_doubling",
     .equivalent = "recursive:radix=2"},
    {.collective = ALLGATHER, .id = 4, .name = "ring", .equivalent = "ring"},
    {.collective = ALLGATHER, .id = 5, .name = "neighbor"},
    {.collective = ALLGATHER, .id = 6, .name = "two_proc", .needs_two_ranks = true},
    {.collective = ALLGATHER,
     .id = 7,
     .name = "sparbit",
     .equivalent = "sparbit",
     .min_major_version = 5},
    {.collective = ALLGATHER, .id = 8, .name = "direct-messaging", .min_major_version = 5},

    {.collective = ALLGATHERV, .id = 0, .name = "ignore"},
    {.collective = ALLGATHERV, .id = 1, .name = "default"},
    {.collective = ALLGATHERV, .id = 2, .name = "bruck", .equivalent = "bruck"},
    {.collective = ALLGATHERV, .id = 3, .name = "ring", .equivalent = "ring"},
    {.collective = ALLGATHERV, .id = 4, .name = "neighbor"},
    {.collective = ALLGATHERV, .id = 5, .name = "two_proc", .needs_two_ranks = true},
    {.collective = ALLGATHERV,
     .id = 6,
     .name = "sparbit",
     .equivalent = "sparbit",
     .min_major_version = 5},
};

static bool matches_pattern(const struct openmpi_algorithm *algorithm, const char *pattern,
                            bool is_forced_only)
{
    const char *forced = get_forced_algorithm(pattern);
    if (forced)
        return strcmp(forced, algorithm->name) == 0;
    if (algorithm->id == 0)
        return strcmp(pattern, "vendor") == 0;
    if (is_forced_only || !algorithm->equivalent)
        return false;
    const char *parameters = skip_prefix(pattern, algorithm->equivalent);
    return parameters && (!*parameters || *parameters == ':');
}

const struct openmpi_algorithm *find_openmpi_algorithm(const char *pattern,
                                                       const struct openmpi_query *query)
{
    for (size_t i = 0; i < ARRAY_SIZE(algorithms); i++) {
        const struct openmpi_algorithm *algorithm = &algorithms[i];
        if (algorithm->collective == query->collective &&
            algorithm->min_major_version <= query->major_version &&
            (!algorithm->needs_two_ranks || query->has_two_ranks) &&
            matches_pattern(algorithm, pattern, query->is_forced_only))
            return algorithm;
    }
    return nullptr;
}

bool has_forced_algorithm(const struct string_list *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (get_forced_algorithm(patterns->items[i]))
            return true;
    return false;
}
