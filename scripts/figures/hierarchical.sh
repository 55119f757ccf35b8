# shellcheck shell=bash
# The two-level all-to-all against the vendor's and Bruck's, at 256 and 1024 ranks

measure_figure() {
    local size
    for size in 8 32 64 128 512; do
        run_simulated_step hierarchical fattree 256 xchg_alltoall -m "$size:$size" -A bruck:radix=16 \
            -A hierarchical -A hierarchical:inner=4 -A hierarchical:inner=6:first=both:stages=2
    done
    for size in 8 64; do
        run_simulated_step hierarchical fattree 1024 xchg_alltoall -m "$size:$size" -A hierarchical:inner=4
    done
}
