/* Writes results to the table and the files that the options select. Only rank 0 writes, but each
 * call is collective and fails on all ranks. */
#ifndef XCHG_BENCHMARKS_OUTPUT_REPORT_H
#define XCHG_BENCHMARKS_OUTPUT_REPORT_H

#include "benchmarks/output/table.h"
#include "common/results/csv_writer.h"

#include <string.h>

struct report {
    const struct job *job;
    const struct table_format *table; /* null on other ranks than 0, and with --csv - */
    struct csv_writer csv;
    struct output_file event_file; /* of -P */
    int series_count;
};

/* Close the report also on failure. */
[[nodiscard]] bool report_open(struct report *report, const struct benchmark_case *bench_case,
                               struct error *error);

/* Unless `is_complete`, existing files are kept, and the new rows stay in PATH.partial. */
[[nodiscard]] bool report_close(struct report *report, bool is_complete, struct error *error);

void report_begin_series(const struct report *report, const struct series *series);

/* Writes the last size of `series`. */
[[nodiscard]] bool report_size(struct report *report, const struct series *series,
                               struct error *error);
[[nodiscard]] bool report_end_series(struct report *report, const struct series *series,
                                     struct error *error);

static inline bool writes_csv_to_stdout(const struct settings *settings)
{
    return settings->csv_path && strcmp(settings->csv_path, "-") == 0;
}

[[nodiscard]] bool flush_stdout(struct error *error);

#endif
