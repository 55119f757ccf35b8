/* The tables of predicted times. A failed check is logged, and sets `has_failed_check`. */
#ifndef XCHG_TOOLS_MODEL_PREDICTIONS_H
#define XCHG_TOOLS_MODEL_PREDICTIONS_H

#include "tools/model/model_case.h"

/* A row per size and algorithm; with --best, per size, and only those algorithms are checked. */
[[nodiscard]] bool write_predictions_table(struct model_case *model_case,
                                           struct table_writer *table, struct error *error);

/* A row per segment of the lower envelope. */
[[nodiscard]] bool write_hull_table(struct model_case *model_case, struct table_writer *table,
                                    struct error *error);

#endif
