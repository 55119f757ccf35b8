/* The decision map: a panel per collective, with a row per section that shows its choices by size.
 */
#ifndef XCHG_TOOLS_TUNE_DECISION_MAP_H
#define XCHG_TOOLS_TUNE_DECISION_MAP_H

#include "common/selection/rules.h"

/* `clock` is for the titles, and `sizes` is the range of the horizontal axis. */
[[nodiscard]] bool draw_decision_map(const struct rules *rules, const char *clock,
                                     struct size_range sizes, const char *path,
                                     struct error *error);

#endif
