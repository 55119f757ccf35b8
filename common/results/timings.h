/* Result rows, as the benchmarks write them and as read from CSV files and benchmark logs. */
#ifndef XCHG_RESULTS_TIMINGS_H
#define XCHG_RESULTS_TIMINGS_H

#include "common/base/text.h"

#include <math.h>

constexpr int MAX_RESULT_FILE_BYTES = 512 << 20;
constexpr int MAX_TIMINGS = 2000000;
constexpr int UNKNOWN_SEED = -1;

enum validation_status { VALIDATION_NOT_RUN, VALIDATION_PASSED, VALIDATION_FAILED };

/* A PAPI event's mean count per call and rank. */
struct event_count {
    const char *event;
    double value;
};

/* One row; docs/reports.md defines the columns. Start from make_default_timing(): an unknown value
 * is "", 0, NaN or UNKNOWN_SEED. Times are never negative, but may be 0. */
struct timing {
    const char *benchmark, *mode, *memory, *start, *clock; /* in lower case */
    const char *workload, *variant, *platform, *mpi, *algorithm;
    size_t bytes;
    int rank_count, node_count, seed;

    int file_index; /* of the source file within the set */
    long line_number;
    const char *path;
    int format_version;

    enum validation_status validation;
    double time_us, low_us, high_us; /* the slowest rank's time, and its confidence interval */
    double avg_us, min_us, max_us;   /* statistics of the ranks' means, as OSU reports them */
    double speedup, setup_us, payback_calls, overlap_percent;
    double density; /* bytes sent, as a fraction of rank_count^2 blocks of `bytes` */
    int run_count, iteration_count;
    const char *chosen, *host, *date;

    const char *papi_domain; /* "user" or "user+kernel" */
    struct event_count *events;
    int event_count;

    int launch_count;               /* rows merged into this one */
    double avg_low_us, avg_high_us; /* confidence interval of avg_us over those rows */
};

/* Zero-initialize it. It owns everything that its rows point to. */
struct timings {
    struct timing *items;
    size_t count, capacity;
    int file_count;
    int skipped_table_count; /* log tables without a latency per size, such as bandwidths */
    int unread_row_count;    /* log lines that look like rows but could not be parsed */
    void *string_tree;       /* tsearch root of the interned strings */
    ARRAY(struct event_count *) event_arrays;
};

/* Values for rows that lack the column. Each may be null or 0. */
struct timing_defaults {
    const char *benchmark, *workload;
    int rank_count, node_count;
};

/* A blocking call on host memory after a barrier, with every other value unknown. */
struct timing make_default_timing();

/* Appends the file's rows in file order. A file without rows is an error. `defaults` may be null.
 */
[[nodiscard]] bool timings_read(struct timings *set, const char *path,
                                const struct timing_defaults *defaults, struct error *error);
void timings_free(struct timings *set);

/* Returns the set's unique copy of `text`. */
const char *timings_intern_string(struct timings *set, const char *text);

/* Returns a zeroed array that the set owns. */
struct event_count *timings_allocate_events(struct timings *set, int event_count);

/* time_us if the row has it, else avg_us. */
static inline double timing_get_time_us(const struct timing *row)
{
    return isnan(row->time_us) ? row->avg_us : row->time_us;
}

/* False for a row that failed validation or has a zero time. */
static inline bool timing_is_usable(const struct timing *row)
{
    return row->validation != VALIDATION_FAILED && timing_get_time_us(row) > 0;
}

/* The count of `event` (any letter case), or NaN. */
double timing_get_event_count(const struct timing *row, const char *event);

/* nccl-tests' bus bandwidth in 10^9 B/s, scaled by the row's density. NaN unless the benchmark is
 * an alltoall or allgather variant with a known rank count. */
double compute_bus_bandwidth(const struct timing *row, double time_us);

/* Grouping. Each comparison refines the previous one. */

#define COMPARE_VALUES(a, b) (((a) > (b)) - ((a) < (b)))

/* Orders by benchmark, mode, memory, workload and variant. */
int compare_operations(const struct timing *a, const struct timing *b);

/* Orders by operation, rank count, node count, clock, platform and start. */
int compare_configurations(const struct timing *a, const struct timing *b);

/* Orders by configuration, MPI library and seed. Rows may be pooled into one statistic only if
 * this returns 0. */
int compare_pools(const struct timing *a, const struct timing *b);

/* Orders by file, MPI library and seed. */
int compare_sources(const struct timing *a, const struct timing *b);

/* Sorts by pool, bytes, algorithm, file and line. */
void timings_sort(struct timings *set);

/* Returns the end of the sorted rows that repeat the measurement of row `first`. */
enum merge_scope { MERGE_WITHIN_FILE, MERGE_ACROSS_FILES };
size_t find_repetitions_end(const struct timings *set, size_t first, enum merge_scope scope);

/* Returns the medians of repeated measurements, with intervals that cover the spread between them.
 * One failed validation or zero time makes the result unusable. */
struct timing merge_repetitions(struct timings *set, const struct timing *rows, size_t count);

/* Sorts the rows and replaces each group of repetitions by its merged row. */
void timings_merge(struct timings *set, enum merge_scope scope);

#endif
