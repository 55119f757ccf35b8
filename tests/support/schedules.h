/* Builds schedules from spec text, for unit tests. */
#ifndef XCHG_TESTS_SUPPORT_SCHEDULES_H
#define XCHG_TESTS_SUPPORT_SCHEDULES_H

#include "tests/support/unit.h"

#include "algorithms/planner.h"

/* The schedule of `problem->rank`, which the caller frees. */
static inline struct schedule build_test_schedule(const char *text, const struct problem *problem)
{
    struct schedule schedule = {};
    struct spec spec;
    struct error error;
    assert_ok(spec_parse(&spec, text, problem, &error), error);
    struct planner planner = planner_open(&spec, problem);
    planner_build(&planner, problem->rank, &schedule);
    planner_close(&planner);
    return schedule;
}

static inline struct problem make_test_problem(enum collective collective,
                                               const struct node_map *node_map, int rank)
{
    return (struct problem){.collective = collective,
                            .rank_count = node_map->rank_count,
                            .rank = rank,
                            .node_map = node_map};
}

#endif
