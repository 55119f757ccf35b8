/* Block sizes of the variable-count collectives: a seeded distribution, or a table in a file. */
#ifndef XCHG_WORKLOAD_COUNTS_H
#define XCHG_WORKLOAD_COUNTS_H

#include "common/base/error.h"

#include <stddef.h>
#include <stdint.h>

#define COUNTS_CHOICES "equal, uniform, normal, powerlaw, sparse, fft, fft2, giant or file:PATH"

enum counts_kind {
    COUNTS_EQUAL,
    COUNTS_UNIFORM,
    COUNTS_NORMAL,
    COUNTS_POWERLAW,
    COUNTS_SPARSE,
    COUNTS_FFT,
    COUNTS_FFT2,
    COUNTS_GIANT,
    COUNTS_FILE,
};

struct counts {
    enum counts_kind kind;
    const char *label; /* distribution name or file name; may point into the parsed text */
    int rank_count;
    uint64_t seed;
    bool is_per_rank; /* one count per origin, as in allgatherv; otherwise one per pair of ranks */

    /* COUNTS_FILE only. */
    int *table; /* in bytes, one row per origin */
    int max_count;
};

/* `text` is one of COUNTS_CHOICES. Call counts_free also on failure. */
[[nodiscard]] bool counts_parse(struct counts *counts, const char *text, int rank_count,
                                uint64_t seed, struct error *error);
[[nodiscard]] bool counts_parse_per_rank(struct counts *counts, const char *text, int rank_count,
                                         uint64_t seed, struct error *error);
void counts_free(struct counts *counts);

/* Returns the PATH of file:PATH, or null. */
const char *counts_get_path(const char *text);

/* Returns a count in [0, max_count] in constant time, the same on every rank. Each `max_count`
 * gives an independent sample; COUNTS_FILE ignores it. Per-rank counts ignore `destination`. */
int counts_get(const struct counts *counts, int origin, int destination, int max_count);

static inline size_t counts_get_table_size(const struct counts *counts)
{
    return (size_t)counts->rank_count * (counts->is_per_rank ? 1 : (size_t)counts->rank_count);
}

/* Writes `table`, with one row of `rank_count` entries per origin, in the format of file:PATH. */
[[nodiscard]] bool counts_write(const char *path, int rank_count, const size_t *table,
                                struct error *error);

#endif
