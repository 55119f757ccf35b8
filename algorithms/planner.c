#include "algorithms/planner.h"

#include "common/schedule/check.h"

struct planner planner_open(const struct spec *spec, const struct problem *problem)
{
    struct planner planner = {.algorithm = spec->algorithm, .problem = *problem};
    planner.problem.values = spec->values;
    if (spec->algorithm->prepare)
        planner.prepared = spec->algorithm->prepare(&planner.problem);
    planner.problem.prepared = planner.prepared;
    return planner;
}

void planner_build(struct planner *planner, int rank, struct schedule *schedule)
{
    planner->problem.rank = rank;
    /* A graph without in-edges comes from a running program, which has the rank's own lists. */
    if (planner->problem.graph && planner->problem.graph->in.offsets)
        planner->problem.neighborhood = graph_get_neighborhood(planner->problem.graph, rank);
    schedule_reset(schedule);
    planner->algorithm->build_schedule(&planner->problem, schedule);
    schedule_finish(schedule);
}

void planner_close(struct planner *planner)
{
    if (planner->algorithm->release)
        planner->algorithm->release(planner->prepared);
}

bool planner_check(struct planner *planner, schedule_visitor_fn *visit, void *context,
                   struct error *error)
{
    struct checker *checker = checker_create(planner->problem.rank_count);
    struct schedule schedule = {};
    bool ok = true;
    for (int rank = 0; ok && rank < planner->problem.rank_count; rank++) {
        planner_build(planner, rank, &schedule);
        ok = checker_add(checker, &planner->problem, &schedule, error);
        if (ok && visit)
            visit(context, &planner->problem, &schedule);
    }
    ok = ok && checker_verify_messages(checker, error);
    schedule_free(&schedule);
    checker_free(checker);
    return ok;
}

bool spec_check(const struct spec *spec, const struct problem *problem, struct error *error)
{
    struct planner planner = planner_open(spec, problem);
    bool ok = planner_check(&planner, nullptr, nullptr, error);
    planner_close(&planner);
    return ok || FAIL_IN(error, "%s on %d ranks", spec->name, problem->rank_count);
}
