/* Training data: result rows, grouped into samples of algorithms timed on the same exchange. */
#ifndef XCHG_TOOLS_TUNE_TRAINING_DATA_H
#define XCHG_TOOLS_TUNE_TRAINING_DATA_H

#include "common/results/timings.h"
#include "common/selection/features.h"
#include "tools/tune/name_table.h"

struct algorithm_time {
    size_t name_index; /* into training_data.algorithms */
    double time_us;    /* the median of the repeated rows */
};

struct training_sample {
    struct job_features features; /* the density is rounded to its class */
    size_t block_bytes;
    struct algorithm_time *times; /* by ascending name_index */
    size_t time_count;            /* at least 2 */
    double best_us;
};

struct training_data {
    ARRAY(struct training_sample) samples; /* sorted by compare_features, then block size */
    struct name_table algorithms;
    char *clock; /* the rows' `clock` column, or "mixed" */
};

struct training_options {
    struct timing_defaults defaults;
    bool names_algorithms_by_file; /* a file's base name replaces its rows' algorithm */
};

/* Logs the number of rows excluded for each reason. Call training_data_free after a failure too. */
[[nodiscard]] bool training_data_read(struct training_data *data, const struct string_list *paths,
                                      const struct training_options *options, struct error *error);
void training_data_free(struct training_data *data);

/* NaN if the sample has no time for `name_index`, which may be NO_INDEX. */
double get_sample_time(const struct training_sample *sample, size_t name_index);

/* A series is the configurations that differ only in rank count: they share the collective, clock,
 * density and, on several nodes, ranks per node. */
bool is_same_series(const struct job_features *a, const struct job_features *b);

/* Orders by series, collective first, then by rank count. */
int compare_features(const struct job_features *a, const struct job_features *b);

#endif
