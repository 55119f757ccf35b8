# shellcheck shell=bash
# Non-uniform all-to-all against the vendor's, by distribution of the counts

rank_count=128

measure_figure() {
    local counts
    for counts in equal uniform normal powerlaw sparse fft fft2; do
        run_simulated_step alltoallv-counts fattree "$rank_count" xchg_alltoallv --counts "$counts" -m 32:32 \
            -A linear -A padded -A twophase -A tuna:radix=4:lengths=all -A hierarchical
    done
}
