/* A forward FFT with FFTW-MPI's slab decomposition of the first axis: transform along the other
 * axes, transpose by alltoallv, and transform along the first. */
#ifndef XCHG_BENCHMARKS_APPS_FFT_SLABS_H
#define XCHG_BENCHMARKS_APPS_FFT_SLABS_H

#include "benchmarks/apps/fft_signal.h"
#include "benchmarks/driver/benchmark.h"

struct fft_problem {
    struct grid grid;
    bool is_natural_order; /* a second alltoallv restores the input's layout */
    unsigned effort;       /* FFTW's planner flag */
};

struct slab_fft;

/* In elements, saturating. */
size_t fft_get_max_block_size(struct grid grid, int rank_count);
size_t fft_get_max_slab_size(struct grid grid, int rank_count);

/* Returns the memory that this rank allocates. */
size_t slab_fft_compute_bytes(const struct fft_problem *problem, const struct job *job);

/* Collective, as are slab_fft_free and slab_fft_run. Returns null on all ranks on failure. */
struct slab_fft *slab_fft_create(const struct fft_problem *problem, const struct job *job,
                                 struct error *error);
void slab_fft_free(struct slab_fft *fft);

struct slab slab_fft_get_input(const struct slab_fft *fft);
struct slab slab_fft_get_output(const struct slab_fft *fft);

/* Fills all buffers except the input with NaN. */
void slab_fft_poison_buffers(struct slab_fft *fft);

/* Preserves the input. Returns the seconds spent in collectives. */
double slab_fft_run(struct slab_fft *fft, struct task *task);

#endif
