/* Converts rules to a dynamic rules file of Open MPI's `tuned` component. */
#ifndef XCHG_TOOLS_TUNE_OPENMPI_EXPORT_H
#define XCHG_TOOLS_TUNE_OPENMPI_EXPORT_H

#include "common/selection/rules.h"

/* Appends a warning for each algorithm that is first in a rule but is not selected by the exported
 * file, and for each exported one that older versions lack. Fails, and writes nothing, if the file
 * would select no algorithm. */
[[nodiscard]] bool export_openmpi_rules(const struct rules *rules, int major_version, FILE *stream,
                                        struct string_list *warnings, struct error *error);

#endif
