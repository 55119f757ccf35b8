/* xchg_fft: a complex FFT in two or three dimensions, transposed by alltoallv. */
#include "benchmarks/apps/fft.h"

int main(int argc, char **argv)
{
    struct fft_problem problem = get_default_fft_problem();
    const struct benchmark benchmark = {
        .name = "fft",
        .title = "Fast Fourier Transform",
        .collective = ALLTOALLV,
        .kernel = &fft_kernel,
        .is_application = true,
        .rate_column = "gflops",
        .extra_columns = {FFT_COLUMNS},
        .options = {.defs = fft_options, .settings = &problem},
        .load_workloads = fft_load,
    };
    return benchmark_main(&benchmark, argc, argv);
}
