/* A counts file has one row per origin, with the bytes for each destination. Per-rank counts are a
 * single row or a single column. Titles, column labels and row labels are skipped. */
#ifndef XCHG_WORKLOAD_COUNTS_FILE_H
#define XCHG_WORKLOAD_COUNTS_FILE_H

#include "common/workload/counts.h"

constexpr int MAX_COUNTS_FILE_BYTES = 1 << 30;
constexpr int MAX_COUNTS_FILE_RANKS = 16384; /* with one count per pair of ranks */

/* Sets counts->table and counts->max_count. */
[[nodiscard]] bool counts_read(struct counts *counts, const char *path, struct error *error);

#endif
