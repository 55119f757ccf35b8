/* Predicts an algorithm's time from its schedules. cost_create traces a sample of ranks once; the
 * result then gives the time at any block size. */
#ifndef XCHG_TOOLS_MODEL_COST_COST_H
#define XCHG_TOOLS_MODEL_COST_COST_H

#include "algorithms/planner.h"
#include "tools/model/cost/block_sizes.h"
#include "tools/model/cost/machine.h"

/* The approximate number of messages that one prediction may replay, at about 0.1 us each. */
constexpr int SMALL_MESSAGE_BUDGET = 10'000;
constexpr int DEFAULT_MESSAGE_BUDGET = 150'000;

struct cost;

/* Returns null if a schedule cannot be bound. A neighborhood problem must have its whole graph.
 * Variable-size blocks keep their proportions at other block sizes. */
struct cost *cost_create(struct planner *planner, const struct block_sizes *sizes,
                         const struct machine *machine, size_t message_budget, struct error *error);
void cost_free(struct cost *cost);

/* The slowest rank's time when the largest block has `block_bytes`. `machine` may differ from that
 * of cost_create in its constants. */
double cost_predict_us(const struct cost *cost, const struct machine *machine, double block_bytes);

/* Volumes are per rank, in blocks, and NaN if no program was bound. */
struct trace_stats {
    size_t rank_count; /* 0 for Bokhari's model */
    double max_staging_volume, mean_staging_volume;
    double mean_forwarded_volume;
};
struct trace_stats cost_get_trace_stats(const struct cost *cost);

#endif
