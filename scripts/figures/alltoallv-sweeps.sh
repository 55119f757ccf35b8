# shellcheck shell=bash
# TuNA's time by radix, and the two-level exchange's by batch size, at 128 ranks

measure_figure() {
    local size
    for size in 8 256; do
        run_simulated_step alltoallv-radix fattree 128 xchg_alltoallv --counts uniform -m "$size:$size" \
            -A tuna:radix=2,3,4,6,12,32,64:lengths=all
    done
    XCHG_SIM_RANKS_PER_NODE=8 run_simulated_step alltoallv-batch fattree 128 xchg_alltoallv \
        --counts uniform -m 64:64 -A hierarchical:radix=3:batch=all:form=all -A linear:batch=1,2,4,8,16
}
