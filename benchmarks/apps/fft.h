/* The distributed FFT as a benchmark: its options, input and check. */
#ifndef XCHG_BENCHMARKS_APPS_FFT_H
#define XCHG_BENCHMARKS_APPS_FFT_H

#include "benchmarks/apps/fft_slabs.h"

#define FFT_COLUMNS "error", "checksum"

/* The options' settings are a struct fft_problem. */
extern const struct option_def fft_options[];
struct fft_problem get_default_fft_problem();

[[nodiscard]] bool fft_load(void *settings, const struct job *job, struct workload_list *workloads,
                            struct error *error);
extern const struct kernel fft_kernel;

#endif
