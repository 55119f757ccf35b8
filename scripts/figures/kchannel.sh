# shellcheck shell=bash
# Steps of the all-to-all over k channels, beside the bound

measure_figure() {
    local ranks
    for ranks in 11 24 60; do
        run_model_step kchannel alltoall -A kchannel:channels=all --ranks "$ranks" -m 8:8
    done
}
