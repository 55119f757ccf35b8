/* Bokhari's cost of an exchange on a circuit-switched hypercube, with the terms counted in a
 * schedule. Each message costs a start-up, its bytes and its hops. Each phase costs a barrier and,
 * in an all-to-all with several phases, a permutation of all blocks. */
#ifndef XCHG_TOOLS_MODEL_COST_BOKHARI_MODEL_H
#define XCHG_TOOLS_MODEL_COST_BOKHARI_MODEL_H

#include "common/schedule/problem.h"
#include "common/schedule/schedule.h"
#include "tools/model/cost/machine.h"

/* Each term is the maximum over the ranks added. */
struct bokhari_model {
    double message_count, block_count, hop_count, barrier_step_count, permuted_block_count;
};

void bokhari_model_add_rank(struct bokhari_model *model, const struct problem *problem,
                            const struct schedule *schedule);

double bokhari_model_predict_us(const struct bokhari_model *model, const struct machine *machine,
                                double block_bytes);

#endif
