/* The rows of --csv. */
#ifndef XCHG_BENCHMARKS_OUTPUT_CSV_OUTPUT_H
#define XCHG_BENCHMARKS_OUTPUT_CSV_OUTPUT_H

#include "benchmarks/driver/result.h"
#include "common/results/csv_writer.h"

/* ISO 8601, in UTC. */
struct short_string format_current_date();

[[nodiscard]] bool write_result_row(struct csv_writer *csv, const struct benchmark_case *bench_case,
                                    const struct result *result, struct error *error);

#endif
