#include "common/workload/counts.h"

#include "common/base/random.h"
#include "common/base/text.h"
#include "common/workload/counts_file.h"

#include <math.h>
#include <string.h>

static const char *const distribution_names[COUNTS_FILE] = {
    [COUNTS_EQUAL] = "equal",       [COUNTS_UNIFORM] = "uniform", [COUNTS_NORMAL] = "normal",
    [COUNTS_POWERLAW] = "powerlaw", [COUNTS_SPARSE] = "sparse",   [COUNTS_FFT] = "fft",
    [COUNTS_FFT2] = "fft2",         [COUNTS_GIANT] = "giant",
};

/* Parameters of Fan's experiments. At a maximum of 2000, the normal distribution has a mean of 1000
 * and a standard deviation of 240. */
constexpr double NORMAL_MEAN = 0.5;
constexpr double NORMAL_DEVIATION = 0.12;
constexpr double POWERLAW_BASE = 0.95;
constexpr double FFT_SENDER_FRACTION = 0.625;
constexpr double FFT_RECEIVER_FRACTION = 0.78125;
constexpr int FFT2_LAST_RANK_DIVISOR = 4;

constexpr int SPARSE_PEER_DIVISOR = 10;
constexpr int GIANT_RATIO = 64;

const char *counts_get_path(const char *text)
{
    return skip_prefix(text, "file:");
}

static bool parse_counts_argument(struct counts *counts, const char *text, struct error *error)
{
    const char *path = counts_get_path(text);
    if (path) {
        counts->kind = COUNTS_FILE;
        counts->label = basename(path);
        return *path ? counts_read(counts, path, error) : FAIL(error, "'%s' has no PATH", text);
    }
    for (counts->kind = COUNTS_EQUAL; counts->kind < COUNTS_FILE; counts->kind++) {
        counts->label = distribution_names[counts->kind];
        if (strcasecmp(text, counts->label) == 0)
            return true;
    }
    return FAIL(error, "'%s' is not " COUNTS_CHOICES, text);
}

bool counts_parse(struct counts *counts, const char *text, int rank_count, uint64_t seed,
                  struct error *error)
{
    *counts = (struct counts){.rank_count = rank_count, .seed = seed};
    return parse_counts_argument(counts, text, error);
}

bool counts_parse_per_rank(struct counts *counts, const char *text, int rank_count, uint64_t seed,
                           struct error *error)
{
    *counts = (struct counts){.rank_count = rank_count, .seed = seed, .is_per_rank = true};
    return parse_counts_argument(counts, text, error);
}

void counts_free(struct counts *counts)
{
    free(counts->table);
    counts->table = nullptr;
}

/* Applies a pseudorandom permutation of [0, size) to `index`: a Feistel network over the next power
 * of four, with cycle walking. */
static int permute_index(uint64_t key, int index, int size)
{
    int half_bits = 1;
    while (UINT64_C(1) << 2 * half_bits < (uint64_t)size)
        half_bits++;
    uint64_t mask = (UINT64_C(1) << half_bits) - 1;
    uint64_t value = (uint64_t)index;
    do {
        for (uint64_t round = 0; round < 4; round++) {
            uint64_t low = value & mask;
            uint64_t high = value >> half_bits;
            value = low << half_bits | ((high ^ hash_u64(key + (round << 32) + low)) & mask);
        }
    } while (value >= (uint64_t)size);
    return (int)value;
}

/* Box-Muller transform, rejecting samples outside [0, 1]. */
static double sample_truncated_normal(uint64_t state)
{
    for (;;) {
        double radius = sqrt(-2 * log(1 - random_unit(&state)));
        double sample =
            NORMAL_MEAN + NORMAL_DEVIATION * radius * cos(2 * M_PI * random_unit(&state));
        if (sample >= 0 && sample <= 1)
            return sample;
    }
}

/* Selects one in SPARSE_PEER_DIVISOR of the ranks other than `origin`, rounded up. */
static bool is_sparse_peer(uint64_t key, int origin, int destination, int rank_count)
{
    return destination != origin &&
           permute_index(key, destination - (destination > origin), rank_count - 1) <=
               (rank_count - 2) / SPARSE_PEER_DIVISOR;
}

static int get_pair_count(const struct counts *counts, int origin, int destination, int max_count)
{
    int rank_count = counts->rank_count;
    uint64_t row_key =
        hash_combine(hash_combine(counts->seed, (uint64_t)max_count), (uint64_t)origin);
    uint64_t state = hash_combine(row_key, (uint64_t)destination);
    switch (counts->kind) {
    case COUNTS_UNIFORM:
        return (int)(random_unit(&state) * (max_count + 1.0));
    case COUNTS_NORMAL:
        return (int)(sample_truncated_normal(state) * (max_count + 1.0) * (1 - 0x1p-50));
    case COUNTS_POWERLAW:
        return (int)(max_count *
                     pow(POWERLAW_BASE, permute_index(row_key, destination, rank_count)));
    case COUNTS_SPARSE:
        return is_sparse_peer(row_key, origin, destination, rank_count) ? max_count : 0;
    case COUNTS_FFT:
        return origin < FFT_SENDER_FRACTION * rank_count &&
                       destination < FFT_RECEIVER_FRACTION * rank_count
                   ? max_count
                   : 0;
    case COUNTS_FFT2:
        return destination < rank_count - 1 ? max_count : max_count / FFT2_LAST_RANK_DIVISOR;
    case COUNTS_GIANT:
        return origin == 0 ? max_count : (int)ceil((double)max_count / GIANT_RATIO);
    case COUNTS_FILE:
        return counts->table[(size_t)origin * (size_t)rank_count + (size_t)destination];
    case COUNTS_EQUAL:
        break;
    }
    return max_count;
}

int counts_get(const struct counts *counts, int origin, int destination, int max_count)
{
    if (!counts->is_per_rank || counts->kind == COUNTS_GIANT)
        return get_pair_count(counts, origin, destination, max_count);
    /* The other distributions vary along a row, so row 0 supplies the per-rank counts. */
    return get_pair_count(counts, 0, origin, max_count);
}
