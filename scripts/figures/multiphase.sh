# shellcheck shell=bash
# Bokhari's multiphase curves and hull on the iPSC/860, modelled and simulated

measure_figure() {
    local ranks
    # The equipartitions of d = 5, 6 and 7, from the standard exchange to the direct one.
    local -A phases=(
        [32]='2x2x2x2x2,2x4x4,4x8,32'
        [64]='2x2x2x2x2x2,4x4x4,8x8,64'
        [128]='2x2x2x2x2x2x2,4x4x8,8x16,128'
    )
    for ranks in 32 64 128; do
        run_model_step multiphase_hull alltoall --machine ipsc860 --ranks "$ranks" --hull -m 256
        run_model_step multiphase_modelled alltoall --machine ipsc860 --ranks "$ranks" -m 1:256 \
            -A "multiphase:phases=${phases[$ranks]}"
        run_simulated_step multiphase ipsc860 "$ranks" xchg_alltoall -m 1:256 \
            -A "multiphase:phases=${phases[$ranks]}"
    done
}
