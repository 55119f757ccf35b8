#ifndef XCHG_BENCHMARKS_APPS_CLOSURE_REFERENCE_H
#define XCHG_BENCHMARKS_APPS_CLOSURE_REFERENCE_H

#include "benchmarks/apps/closure_input.h"

/* Collective. Fills input->reference from the whole graph. Fails on all ranks if the closure
 * exceeds available memory or MPI's int counts. */
[[nodiscard]] bool closure_reference_compute(struct closure_input *input, const struct graph *graph,
                                             const struct job *job, struct error *error);

#endif
