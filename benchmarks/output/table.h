/* The tables that rank 0 prints on standard output. */
#ifndef XCHG_BENCHMARKS_OUTPUT_TABLE_H
#define XCHG_BENCHMARKS_OUTPUT_TABLE_H

#include "benchmarks/output/series.h"

/* One table format. `print_begin` and `print_end` may be null. */
struct table_format {
    void (*print_begin)(const struct series *series);
    void (*print_size)(const struct series *series, const struct result *results);
    void (*print_end)(const struct series *series);
};

extern const struct table_format osu_table, comparison_table, application_table;

void print_title(const struct benchmark *benchmark, const struct settings *settings);

/* Comment lines for the simulated platform, --start clock and the PAPI domain, where they apply. */
void print_conditions(const struct benchmark_case *bench_case);

/* The lines above a table that is not OSU's: title, MPI library, conditions and workload. */
void print_context(const struct benchmark_case *bench_case);

/* One algorithm's complete series, with the columns that OSU's options select. */
void print_osu_series(const struct series *series, size_t algorithm_index);

/* For --slowest: a comment line for each result of a complete series. */
void print_stragglers(const struct series *series);

#endif
