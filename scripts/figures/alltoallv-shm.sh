# shellcheck shell=bash
# Non-uniform all-to-all through shared memory against the vendor's, by size and distribution

measure_figure() {
    run_real_step alltoallv-shm 2 xchg_alltoallv -A shm -m 1:1M --counts={equal,uniform,normal,powerlaw,sparse,fft2}
}
