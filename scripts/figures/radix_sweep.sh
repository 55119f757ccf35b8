# shellcheck shell=bash
# Bruck's exchange by radix, at 256 ranks

measure_figure() {
    local size
    for size in 4 16 64; do
        run_simulated_step radix_sweep fattree 256 xchg_alltoall -m "$size:$size" \
            -A bruck:radix=2,3,4,8,16,32,64,256
        run_model_step radix_sweep_modelled alltoall --machine fattree --ranks 256 -m "$size:$size" \
            -A bruck:radix=all
    done
}
