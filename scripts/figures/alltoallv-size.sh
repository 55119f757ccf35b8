# shellcheck shell=bash
# Non-uniform all-to-all against the vendor's, by block size

rank_count=256

measure_figure() {
    local size overlapped
    for size in 8 32 64 128 512; do
        overlapped=()
        ((size < 64)) || overlapped=(-A hierarchical:radix=4:stages=2)
        ((size < 128)) || overlapped+=(-A hierarchical:radix=32:first=both:stages=2)
        run_simulated_step alltoallv-size fattree "$rank_count" xchg_alltoallv --counts uniform -m "$size:$size" \
            -A padded -A twophase -A tuna:lengths=all -A hierarchical:radix=4 "${overlapped[@]}"
    done
}
