/* A plan is one algorithm bound for one team. It is immutable, and serves calls of any size. */
#ifndef XCHG_RUNTIME_PLAN_H
#define XCHG_RUNTIME_PLAN_H

#include "algorithms/spec.h"
#include "common/runtime/team.h"

/* Each engine extends it. */
struct plan {
    const struct engine *engine;
    struct team *team;
    struct spec spec;
    struct problem problem; /* with its own copy of the neighborhood, and without the graph */
    double setup_seconds;   /* this rank's, with the team's shared memory if the plan uses it */
};

/* Collective; null on all ranks if it fails. `problem` comes from team_make_problem. */
struct plan *plan_create(struct team *team, const struct spec *spec, const struct problem *problem,
                         struct error *error);

/* After its tasks. */
void plan_free(struct plan *plan);

/* Collective, with the same `max_block_bytes` on all ranks: the most scratch memory that this rank
 * takes for a call whose blocks have the given largest and mean length. */
size_t plan_get_scratch_bytes(const struct plan *plan, size_t max_block_bytes,
                              size_t mean_block_bytes);

/* Whether all ranks pass the same block length, and so can decide by it without communicating. */
static inline bool has_uniform_blocks(const struct plan *plan)
{
    enum collective collective = plan->problem.collective;
    return !has_variable_counts(collective) &&
           (!is_neighborhood(collective) || plan->team->options.has_uniform_neighbor_blocks);
}

#endif
