/* The plan of `auto`: rank 0's rules, and the density of the neighborhood. */
#ifndef XCHG_RUNTIME_AUTO_PLAN_H
#define XCHG_RUNTIME_AUTO_PLAN_H

#include "common/runtime/plan.h"
#include "common/selection/rules.h"

struct auto_plan {
    struct plan base;
    struct rules rules;
    bool excludes_vendor; /* on this graph, its result could differ from ours */
    double graph_density; /* edges / ranks^2; 1 outside neighborhoods */
};

/* $XCHG_RULES, or null if it is unset or empty. Only rank 0's counts. */
const char *get_rules_path();

[[nodiscard]] bool init_auto_plan(struct plan *base, const struct problem *problem,
                                  struct error *error);
void destroy_auto_plan(struct plan *base);

/* The largest of the candidates' needs. */
size_t get_auto_scratch_bytes(const struct plan *base, size_t max_block_bytes,
                              size_t mean_block_bytes);

#endif
