/* Finds performance cliffs: sizes that take much longer than a larger size. They often show that a
 * library switches algorithm or protocol too late. */
#ifndef XCHG_TOOLS_REPORT_MONOTONICITY_H
#define XCHG_TOOLS_REPORT_MONOTONICITY_H

#include "tools/report/estimate.h"

/* Adds a message per violation. `rows` are one algorithm's usable rows, in ascending size. */
void find_monotonicity_violations(const struct timing *const *rows, size_t count,
                                  enum metric metric, const char *label,
                                  struct string_list *messages);

#endif
