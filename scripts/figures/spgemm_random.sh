# shellcheck shell=bash
# Cascade's Figure 5: SpGEMM of random matrices

rank_count=64

# X is i x j and Y is j x k, with i = k. On a cluster, i and j per rank are those of the paper's 600
# ranks; a simulation uses smaller matrices, since one process holds all ranks' data.
measure_figure() {
    local density factor factors=(1 2 4) j=$((32 * rank_count)) i
    [[ -z ${MPIEXEC-} ]] || factors=(1 2 4 8 16 32) j=$((512 * rank_count))
    export XCHG_SIM_RANKS_PER_NODE=16
    for density in 0.05 0.1 0.2 0.4 0.6; do
        for factor in "${factors[@]}"; do
            i=$((factor * rank_count))
            run_simulated_step spgemm_random fattree "$rank_count" xchg_spgemm -A halving:socket=8 -A cascade \
                --matrix "random:${i}x$j:$density:$rank_count" --matrix "random:${j}x$i:$density"
        done
    done
}
