/* The files of platforms/, embedded at build time so that the cost model and SimGrid read the same
 * constants. */
#ifndef XCHG_TOOLS_MODEL_COST_PLATFORM_H
#define XCHG_TOOLS_MODEL_COST_PLATFORM_H

#include "tools/model/cost/machine.h"

enum platform { PLATFORM_FAT_TREE, PLATFORM_DRAGONFLY, PLATFORM_TORUS, PLATFORM_IPSC860 };

/* Fills in only what the file states; the name and the other constants are zero. */
struct machine read_platform(enum platform platform);

#endif
