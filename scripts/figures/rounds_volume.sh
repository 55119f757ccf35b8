# shellcheck shell=bash
# Messages against blocks sent, for each radix and partition of 1024 ranks

measure_figure() {
    run_model_step rounds_volume alltoall --machine fattree --ranks 1024 -m 64:64 -A bruck:radix=all \
        -A multiphase:phases=all -A hierarchical:inner=2,4,6,32:outer=2,6,32
}
