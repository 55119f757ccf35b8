/* Measures the CPU time and memory that rank 0, a leader if any rank is, needs to plan. */
#ifndef XCHG_TOOLS_MODEL_PLANNING_H
#define XCHG_TOOLS_MODEL_PLANNING_H

#include "tools/model/model_case.h"

[[nodiscard]] bool write_planning_table(struct model_case *model_case, struct table_writer *table,
                                        struct error *error);

#endif
