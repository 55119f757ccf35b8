/* The MPI library's own collective: the baseline of every comparison. */
#include "algorithms/any/vendor.h"

#include "algorithms/algorithm.h"

#include <string.h>

const struct vendor_algorithm *find_vendor_algorithm(const struct vendor_algorithms *list,
                                                     const char *name)
{
    for (size_t i = 0; list && i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return &list->items[i];
    return nullptr;
}

const char *get_vendor_rank_requirement(const char *name, int rank_count)
{
    if (strcmp(name, "recursive_doubling") == 0 && !is_power_of_two(rank_count))
        return "it needs a power of two ranks";
    if (strcmp(name, "neighbor") == 0 && rank_count % 2 != 0)
        return "it needs an even number of ranks";
    if (strcmp(name, "two_proc") == 0 && rank_count != 2)
        return "it needs exactly 2 ranks";
    return nullptr;
}

/* An empty sweep yields the value `all`, so that check_supported reports the reason. */
static void sweep_algorithms(const struct problem *problem, struct string_list *values)
{
    const struct vendor_algorithms *list = problem->vendor_algorithms;
    for (size_t i = 0; list && !list->unsupported_reason && i < list->count; i++)
        string_list_add(values, "%s", list->items[i].name);
    if (values->count == 0)
        string_list_add(values, "all");
}

static bool check_can_force(const struct vendor_algorithms *list, const char *name,
                            struct error *error)
{
    if (!list || list->unsupported_reason)
        return FAIL(error, "%s",
                    list ? list->unsupported_reason
                         : "no MPI library is available to select an algorithm from");
    const struct vendor_algorithm *algorithm = find_vendor_algorithm(list, name);
    if (algorithm)
        return !algorithm->unsupported_reason || FAIL(error, "%s", algorithm->unsupported_reason);
    error_set(error, "this MPI library has no '%s'; it has", name);
    for (size_t i = 0; i < list->count; i++)
        string_append(error->text, sizeof error->text, "%s %s", i ? "," : "", list->items[i].name);
    return false;
}

static bool check_supported(const struct problem *problem, struct error *error)
{
    const char *forced = get_text_parameter(problem, "algorithm");
    if (problem->lacks_neighbor_collectives && is_neighborhood(problem->collective))
        return FAIL(error, "SimGrid has no neighborhood collectives");
    return !*forced || check_can_force(problem->vendor_algorithms, forced, error);
}

const struct algorithm any_vendor = {
    .name = "vendor",
    .summary = "the MPI library's own call",
    .parameters = {{.name = "algorithm",
                    .help = "force this MPICH or Open MPI algorithm (default: the library selects)",
                    .kind = PARAMETER_STRING,
                    .default_value = "",
                    .get_sweep_values = sweep_algorithms}},
    .engine = ENGINE_VENDOR,
    .check_supported = check_supported,
};
