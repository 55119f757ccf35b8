/* Loads a command's RESULT files, and keeps the rows that pass its filter options. */
#ifndef XCHG_TOOLS_REPORT_INPUTS_H
#define XCHG_TOOLS_REPORT_INPUTS_H

#include "common/base/options.h"
#include "common/results/timings.h"

/* A null or 0 field matches every row. */
struct row_filter {
    struct timing_defaults required; /* also the defaults of rows that lack these columns */
    const char *mode, *mpi;
    struct string_list algorithms;
    struct size_range sizes;
    const char *reference; /* the algorithm that speedups refer to; null for vendor, else naive */
};

extern const struct option_def row_filter_options[];

/* The rows' strings are sanitized. Free the set even on failure. */
[[nodiscard]] bool load_results(struct timings *set, const struct string_list *paths,
                                const struct row_filter *filter, struct error *error);

/* The algorithm with the highest priority is the reference of speedups; 0 never is. */
int get_reference_priority(const struct row_filter *filter, const char *algorithm);

/* Adds the row's PAPI events that `names` lacks. */
void collect_event_names(struct string_list *names, const struct timing *row);

/* Returns a copy that is printable UTF-8 on one line. The caller frees it. */
char *sanitize_text(const char *text);

#endif
