/* The FFT's input: a sum of outer products of random vectors, one per axis. Its transform is the
 * same sum over the vectors' 1D transforms, so each rank can check every element of its output
 * without communication or a copy of the whole grid. */
#ifndef XCHG_BENCHMARKS_APPS_FFT_SIGNAL_H
#define XCHG_BENCHMARKS_APPS_FFT_SIGNAL_H

#include <complex.h>
#include <stddef.h>
#include <stdint.h>

constexpr int AXIS_COUNT = 3;
constexpr int SIGNAL_TERM_COUNT = 2;

/* A grid of two dimensions has a depth of 1. */
struct grid {
    int extents[AXIS_COUNT];
};

struct signal {
    struct grid grid;
    double complex *vectors[SIGNAL_TERM_COUNT][AXIS_COUNT];
};

/* `count` planes along `axis` (0 or 1), starting at `first`. The layout is [axis][1 - axis][axis
 * 2]. */
struct slab {
    int axis, first, count;
    double complex *values;
};

size_t signal_compute_bytes(struct grid grid);
struct signal signal_create(struct grid grid, uint64_t seed);
void signal_transform(struct signal *signal);
void signal_free(struct signal *signal);

void signal_fill(const struct signal *signal, double sign, struct slab slab);

/* Returns the maximum difference of `slab` from `sign` times the signal; infinity for a NaN. */
double signal_compute_max_error(const struct signal *signal, double sign, struct slab slab);

/* Returns the sum of the slab's values, each weighted by a hash of its index in the grid. */
double slab_compute_checksum(struct grid grid, struct slab slab);

#endif
