#include "common/runtime/plan.h"

#include "common/runtime/engine.h"
#include "common/runtime/graph_allgather.h"
#include "common/runtime/progress.h"

#include <string.h>

static const struct engine *const engines[] = {[ENGINE_SCHEDULE] = &schedule_engine,
                                               [ENGINE_PADDED] = &schedule_engine,
                                               [ENGINE_VENDOR] = &vendor_engine,
                                               [ENGINE_AUTO] = &auto_engine};

static void duplicate_neighbors(struct neighbors *neighbors)
{
    int *ranks = allocate_array((size_t)neighbors->count, sizeof *ranks);
    if (neighbors->count > 0)
        memcpy(ranks, neighbors->ranks, (size_t)neighbors->count * sizeof *ranks);
    neighbors->ranks = ranks;
}

static struct plan *allocate_plan(struct team *team, const struct spec *spec,
                                  const struct problem *problem)
{
    const struct engine *engine = engines[spec->algorithm->engine];
    struct plan *plan = allocate_array(1, engine->plan_bytes);
    *plan = (struct plan){.engine = engine, .team = team, .spec = *spec, .problem = *problem};
    plan->problem.graph = nullptr;
    plan->problem.vendor_algorithms = nullptr;
    duplicate_neighbors(&plan->problem.neighborhood.sources);
    duplicate_neighbors(&plan->problem.neighborhood.destinations);
    return plan;
}

static bool init_plan(struct plan *plan, struct problem problem, struct error *error)
{
    struct graph graph = {};
    bool ok = true;
    if (plan->spec.algorithm->needs_graph && !problem.graph) {
        problem.graph = &graph;
        ok = allgather_graph(plan->team, &problem.neighborhood.destinations, &graph, error);
        /* Some limits depend on the graph, which was unknown when the spec was parsed. */
        if (ok)
            ok = spec_parse(&(struct spec){}, plan->spec.name, &problem, error);
    }
    if (ok)
        ok = allreduce_status(plan->team->comm, plan->engine->init_plan(plan, &problem, error),
                              error);
    graph_free(&graph);
    return ok;
}

struct plan *plan_create(struct team *team, const struct spec *spec, const struct problem *problem,
                         struct error *error)
{
    bool uses_shm = spec->algorithm->shared_memory;
    synchronize_ranks(team->comm, team);
    if (uses_shm && !team_open_shm(team, error))
        return nullptr;
    double start = MPI_Wtime();
    struct plan *plan = allocate_plan(team, spec, problem);
    if (!init_plan(plan, *problem, error)) {
        plan_free(plan);
        return nullptr;
    }
    plan->setup_seconds = MPI_Wtime() - start + (uses_shm ? team->shm_setup_seconds : 0);
    return plan;
}

void plan_free(struct plan *plan)
{
    plan->engine->destroy_plan(plan);
    free((int *)plan->problem.neighborhood.sources.ranks);
    free((int *)plan->problem.neighborhood.destinations.ranks);
    free(plan);
}

size_t plan_get_scratch_bytes(const struct plan *plan, size_t max_block_bytes,
                              size_t mean_block_bytes)
{
    return plan->engine->get_scratch_bytes
               ? plan->engine->get_scratch_bytes(plan, max_block_bytes, mean_block_bytes)
               : 0;
}
