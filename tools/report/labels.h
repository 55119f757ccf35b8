/* The text for times, configurations and sources that all reports share. */
#ifndef XCHG_TOOLS_REPORT_LABELS_H
#define XCHG_TOOLS_REPORT_LABELS_H

#include "common/results/timings.h"

/* At least three significant digits; "-" for NaN. */
struct short_string format_number(double value);

static inline const char *get_plural_suffix(size_t count)
{
    return count == 1 ? "" : "s";
}

/* "alltoallv, powerlaw, 64 ranks on 2 nodes, real clock". The caller frees it. */
char *format_configuration(const struct timing *row);

/* Which of the properties that identify a row's source differ within a group of rows. */
struct source_differences {
    const struct timing *first_row; /* null before the first row */
    bool in_file, in_library, in_platform, in_seed, in_start;
    size_t common_directory_length; /* of the prefix that all paths share */
};

void add_source(struct source_differences *differences, const struct timing *row);

/* Lists the row's properties that differ, as in "a.csv, MPICH 4.0". The caller frees it. */
char *format_source(const struct source_differences *differences, const struct timing *row);

#endif
