#include "common/runtime/auto_plan.h"

#include "common/base/text_file.h"
#include "common/selection/candidates.h"
#include "common/vendor/algorithm_override.h"

#include <string.h>
#include <xchg.h>

const char *get_rules_path()
{
    const char *path = getenv("XCHG_RULES");
    return path && *path ? path : nullptr;
}

/* Returns a copy of rank 0's `text`. */
static char *broadcast_string(const struct team *team, const char *text)
{
    int size = team->rank == 0 ? (int)strlen(text) + 1 : 0;
    MPI_Bcast(&size, 1, MPI_INT, 0, team->comm);
    char *copy = allocate_array((size_t)size, 1);
    if (team->rank == 0)
        memcpy(copy, text, (size_t)size);
    MPI_Bcast(copy, size, MPI_CHAR, 0, team->comm);
    return copy;
}

/* Other hosts need neither the file nor the variable. */
static bool broadcast_rules(const struct team *team, struct rules *rules, struct error *error)
{
    char *path = broadcast_string(team, get_rules_path() ? get_rules_path() : "");
    struct text_file file = {};
    bool ok = true;
    if (*path) {
        ok = team->rank != 0 || text_file_open(&file, path, MAX_RULES_BYTES, error);
        ok = allreduce_status(team->comm, ok, error);
    }
    if (*path && ok) {
        char *text = broadcast_string(team, file.data);
        ok = rules_parse(rules, path, text, error);
        free(text);
    }
    text_file_close(&file);
    free(path);
    return ok;
}

/* MPI libraries match the repeated edges of an all-to-all in different orders. MPICH's
 * neighbor_alltoallw loses blocks where a rank's in-degree and out-degree differ (seen in 4.0.2).
 * Open MPI moves nothing if a rank passes a count of 0 for a direction that it does not use. */
static bool may_vendor_differ(const struct problem *problem)
{
    const struct neighborhood *neighborhood = &problem->neighborhood;
    if (!IS_OPEN_MPI && has_peer_types(problem->collective) &&
        neighborhood->sources.count != neighborhood->destinations.count)
        return true;
    if (IS_OPEN_MPI && !has_variable_counts(problem->collective) &&
        (count_non_null_neighbors(&neighborhood->sources) == 0) !=
            (count_non_null_neighbors(&neighborhood->destinations) == 0))
        return true;
    return !is_gather(problem->collective) && has_repeated_ranks(neighborhood->destinations);
}

static void allreduce_graph_properties(struct auto_plan *plan)
{
    const struct problem *problem = &plan->base.problem;
    plan->graph_density = 1;
    if (!is_neighborhood(problem->collective))
        return;
    long long sums[] = {count_non_null_neighbors(&problem->neighborhood.destinations),
                        may_vendor_differ(problem)};
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_LONG_LONG, MPI_SUM, plan->base.team->comm);
    plan->graph_density = (double)sums[0] / problem->rank_count / problem->rank_count;
    plan->excludes_vendor = sums[1] > 0;
}

bool init_auto_plan(struct plan *base, const struct problem *, struct error *error)
{
    struct auto_plan *plan = (struct auto_plan *)base;
    allreduce_graph_properties(plan);
    bool ok = broadcast_rules(base->team, &plan->rules, error);
    if (ok && find_rule(&plan->rules, &base->problem, 0, plan->graph_density, &(struct spec){},
                        &(struct size_range){}, error) != RULE_INVALID)
        return true;
    error_prefix(error, "XCHG_RULES");
    error->code = XCHG_ERR_RULES;
    return false;
}

void destroy_auto_plan(struct plan *base)
{
    rules_free(&((struct auto_plan *)base)->rules);
}

size_t get_auto_scratch_bytes(const struct plan *base, size_t max_block_bytes,
                              size_t mean_block_bytes)
{
    const struct auto_plan *plan = (const struct auto_plan *)base;
    const struct problem *problem = &base->problem;
    struct spec_list specs = list_candidates(problem, max_block_bytes, plan->graph_density);
    struct spec rule;
    if (find_rule(&plan->rules, problem, max_block_bytes, plan->graph_density, &rule,
                  &(struct size_range){}, &(struct error){}) == RULE_FOUND) {
        specs.items[0] = rule;
        specs.count = 1;
    }
    size_t max_bytes = 0;
    for (size_t i = 0; i < specs.count; i++) {
        struct plan *candidate =
            plan_create(base->team, &specs.items[i], problem, &(struct error){});
        if (!candidate)
            continue;
        size_t bytes = plan_get_scratch_bytes(candidate, max_block_bytes, mean_block_bytes);
        max_bytes = MAX(max_bytes, bytes);
        plan_free(candidate);
    }
    specs_free(&specs);
    return max_bytes;
}
