/* The buffer space that a schedule needs for forwarding, however it is bound to memory. */
#ifndef XCHG_TOOLS_MODEL_COST_FORWARDING_H
#define XCHG_TOOLS_MODEL_COST_FORWARDING_H

#include "common/schedule/schedule.h"

/* The maximum, over rounds, of the blocks that the rank holds in order to send them on. A block is
 * held from the round that receives it through the last round that sends it. */
double count_peak_forwarded_blocks(const struct schedule *schedule);

#endif
