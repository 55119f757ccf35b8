/* Turns a spec into the schedule of any rank. */
#ifndef XCHG_ALGORITHMS_PLANNER_H
#define XCHG_ALGORITHMS_PLANNER_H

#include "algorithms/spec.h"

struct planner {
    const struct algorithm *algorithm;
    struct problem problem; /* with the rank of the last planner_build */
    void *prepared;
};

/* The spec must have a schedule, and must outlive the planner. */
struct planner planner_open(const struct spec *spec, const struct problem *problem);

/* Reuses the memory of `schedule`, which is zero-initialized or was built before. */
void planner_build(struct planner *planner, int rank, struct schedule *schedule);
void planner_close(struct planner *planner);

typedef void schedule_visitor_fn(void *context, const struct problem *problem,
                                 const struct schedule *schedule);

/* Runs the checker over all ranks, and calls `visit`, if not null, for each rank that passes. */
[[nodiscard]] bool planner_check(struct planner *planner, schedule_visitor_fn *visit, void *context,
                                 struct error *error);

/* planner_check, with the spec's name and the rank count in the error. */
[[nodiscard]] bool spec_check(const struct spec *spec, const struct problem *problem,
                              struct error *error);

#endif
