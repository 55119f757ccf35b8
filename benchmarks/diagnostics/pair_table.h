/* The ping-pong times of all pairs of endpoints (ranks or nodes), and their outliers. */
#ifndef XCHG_BENCHMARKS_DIAGNOSTICS_PAIR_TABLE_H
#define XCHG_BENCHMARKS_DIAGNOSTICS_PAIR_TABLE_H

#include "common/base/text.h"

constexpr int MAX_ENDPOINTS = 4096;
constexpr int MIN_COMPARED_PAIRS = 3;

struct endpoint {
    int rank, node;
    const char *host;
};

struct endpoint_list {
    struct endpoint *items;
    int count;
    bool are_nodes; /* each node is then represented by its first rank */
};

/* A pair is slow if its time exceeds both `factor` x the median and the median + `margin_us`. */
struct pair_threshold {
    double factor, margin_us;
};

/* A pair is compared only with pairs of the same kind. */
enum pair_kind { PAIR_INTRA_NODE, PAIR_INTER_NODE, PAIR_KIND_COUNT };

struct pair_table {
    const struct endpoint_list *endpoints;
    struct pair_threshold threshold;
    size_t bytes;
    double *times_us;                  /* half a round trip, by get_pair_index */
    double median_us[PAIR_KIND_COUNT]; /* NaN with fewer than MIN_COMPARED_PAIRS */
};

static inline const char *get_endpoint_kind(const struct endpoint_list *endpoints)
{
    return endpoints->are_nodes ? "node" : "rank";
}

static inline size_t count_pairs(int endpoint_count)
{
    return (size_t)endpoint_count * (size_t)(endpoint_count - 1) / 2;
}

/* This and the functions below take endpoints `a` and `b` in either order. */
static inline size_t get_pair_index(int a, int b)
{
    return count_pairs(MAX(a, b)) + (size_t)MIN(a, b);
}

double get_pair_us(const struct pair_table *table, int a, int b);
double get_pair_median_us(const struct pair_table *table, int a, int b);
bool is_pair_slow(const struct pair_table *table, int a, int b);

/* Sets `median_us` from `times_us`. */
void compute_pair_medians(struct pair_table *table);

/* A slow pair, or a slow endpoint: one with at least two slow pairs of one kind, which are the
 * majority. For an endpoint, `b` is negative and `time_us` is the median of its slow pairs. */
struct outlier {
    int a, b;
    double time_us, median_us;
    int slow_pair_count; /* that contain `a` or `b` */
};

NAMED_ARRAY(outlier_list, struct outlier);

/* Returns the slow endpoints, then the slow pairs of other endpoints. A slow cable slows every pair
 * routed over it, and its two ends are in the most slow pairs, so pairs are sorted by
 * `slow_pair_count`, then by slowdown. */
struct outlier_list find_outliers(const struct pair_table *table);

#endif
