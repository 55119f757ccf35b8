/* Discrete-event simulation of a trace on a machine. */
#ifndef XCHG_TOOLS_MODEL_COST_REPLAY_H
#define XCHG_TOOLS_MODEL_COST_REPLAY_H

#include "tools/model/cost/trace.h"

/* Returns the completion time of the slowest rank, in microseconds. */
double replay_trace(const struct trace *trace, const struct machine *machine, double block_bytes);

#endif
