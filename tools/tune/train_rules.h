/* Learns one collective's rules from its loss curves. */
#ifndef XCHG_TOOLS_TUNE_TRAIN_RULES_H
#define XCHG_TOOLS_TUNE_TRAIN_RULES_H

#include "common/selection/rules.h"
#include "tools/tune/loss_curves.h"

/* Appends a section for each measured configuration, and estimated sections between consecutive
 * rank counts of a series, at half its smallest and at twice its largest. `filter` may be null. */
void train_rules(const struct config_set *set, const struct sample_filter *filter,
                 struct rules *rules);

#endif
