/* Selects one column of a loss table per block size, with a penalty on each switch. Without the
 * penalty, noise would make rules alternate between algorithms of equal speed. */
#ifndef XCHG_TOOLS_TUNE_VITERBI_H
#define XCHG_TOOLS_TUNE_VITERBI_H

#include "tools/tune/name_table.h"

struct loss_table {
    double *losses; /* finite; losses[size_index * column_count + column] */
    size_t size_count, column_count;
};

/* The sequence of allowed columns, by size index, with the minimum total loss. All entries are
 * NO_INDEX if no column is allowed. The caller frees it. */
size_t *select_with_switch_penalty(const struct loss_table *table, const bool *is_allowed);

#endif
