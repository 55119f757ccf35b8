/* The columns of the result CSV: one table for the benchmarks, the converter and the reader. */
#ifndef XCHG_RESULTS_SCHEMA_H
#define XCHG_RESULTS_SCHEMA_H

#include "common/results/csv_writer.h"
#include "common/results/timings.h"

constexpr int TIMING_FORMAT_VERSION = 2;
constexpr int TIMING_COLUMN_COUNT = 33;

/* Written only with -P, directly before one column per event. */
#define PAPI_DOMAIN_COLUMN "papi_domain"

enum column_type {
    COLUMN_TEXT,       /* const char * */
    COLUMN_KEYWORD,    /* const char *, read in lower case */
    COLUMN_VALIDATION, /* enum validation_status */
    COLUMN_REAL,       /* double */
    COLUMN_BYTES,      /* size_t */
    COLUMN_COUNT,      /* int; 0 is unknown */
    COLUMN_SEED,       /* int */
    COLUMN_VERSION,    /* int; always written as TIMING_FORMAT_VERSION */
    COLUMN_BANDWIDTH,  /* derived from other columns, and therefore not read */
};

struct column {
    const char *name;
    const char *alias; /* the name in third-party tables, or null */
    enum column_type type;
    size_t offset; /* of the field in struct timing */
};

extern const struct column timing_columns[TIMING_COLUMN_COUNT];

static inline bool is_text_column(const struct column *column)
{
    return column->type <= COLUMN_VALIDATION;
}

/* The value of a text column, or "". */
const char *get_column_text(const struct timing *row, const struct column *column);

/* The value of a numeric column, or NaN. */
double get_column_number(const struct timing *row, const struct column *column);

typedef void number_writer(struct csv_writer *writer, const char *name, double value);

/* Adds a cell for each of timing_columns, using `write_real` (such as csv_add_double) for real
 * numbers. The caller may append more cells, and ends the row. */
void write_timing_cells(struct csv_writer *writer, const struct timing *row,
                        number_writer *write_real);

/* Adds the PAPI domain and the row's events, if it has any. These must be the last cells. */
void write_event_cells(struct csv_writer *writer, const struct timing *row,
                       number_writer *write_real);

#endif
