# shellcheck shell=bash
# Non-uniform all-to-all of blocks up to 16 B, by rank count

rank_counts=(32 64 100 128 256 512)

measure_figure() {
    local ranks
    for ranks in "${rank_counts[@]}"; do
        run_simulated_step alltoallv-scaling fattree "$ranks" xchg_alltoallv --counts uniform -m 16:16 \
            -A padded -A twophase -A tuna:radix=4:lengths=all -A hierarchical:radix=4
    done
}
