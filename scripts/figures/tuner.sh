# shellcheck shell=bash
# The tuner's decision map and regret, on simulated sweeps of the four collectives

measure_figure() {
    local ranks size
    export XCHG_SIM_RANKS_PER_NODE=8
    for ranks in 16 32 64; do
        for size in 8 64 512 4K 32K; do
            # Saturated links are slow to simulate.
            [[ $ranks:$size != 64:32K ]] || continue
            run_simulated_step tuner fattree "$ranks" xchg_alltoall -m "$size:$size" -A linear \
                -A bruck:radix=2,4,8 -A hierarchical:inner=3
            run_simulated_step tuner fattree "$ranks" xchg_alltoallv -m "$size:$size" --counts uniform \
                --counts sparse -A linear -A padded -A tuna:lengths=inline -A hierarchical:radix=3
            run_simulated_step tuner fattree "$ranks" xchg_allgather -m "$size:$size" -A ring \
                -A bruck:radix=2,4 -A hierarchical:inner=3
            run_simulated_step tuner fattree "$ranks" xchg_neighbor_allgather -m "$size:$size" \
                -N random:0.1 -N random:0.5 -A halving -A hierarchical
        done
    done
}

# shellcheck disable=SC2154 # scripts/reproduce sets the directories
draw_figure() {
    "$build_directory/tools/xchg_tune" train "$results_directory/tuner.csv" -o "$results_directory/tuner.rules" \
        --map "$plots_directory/tuner.$1"
}
