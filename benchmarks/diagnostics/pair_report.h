/* The table and CSV rows that rank 0 writes for a pair test. */
#ifndef XCHG_BENCHMARKS_DIAGNOSTICS_PAIR_REPORT_H
#define XCHG_BENCHMARKS_DIAGNOSTICS_PAIR_REPORT_H

#include "benchmarks/diagnostics/pair_table.h"
#include "benchmarks/driver/job.h"
#include "common/results/csv_writer.h"

/* Writes one row per pair. */
[[nodiscard]] bool write_pair_rows(struct csv_writer *csv, const struct job *job,
                                   const struct pair_table *table,
                                   const struct outlier_list *outliers, struct error *error);

void print_pair_header();

/* Prints a row of statistics, and the first outliers. */
void print_pair_summary(const struct pair_table *table, const struct outlier_list *outliers);

/* For example "slow node 3 (node-3) at 8 B: 12.00 us, 10.0 times the median of 1.20". The caller
 * frees it. */
char *describe_outlier(const struct pair_table *table, const struct outlier *outlier);

#endif
