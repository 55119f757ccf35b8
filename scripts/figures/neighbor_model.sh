# shellcheck shell=bash
# Cascade's Figure 3: latency on random graphs, with the max-rate models

rank_counts=(600 1200 2400)

measure_figure() {
    local ranks density
    for ranks in "${rank_counts[@]}"; do
        for density in 0.05 0.1 0.2 0.4; do
            run_model_step neighbor_model neighbor_allgather --ranks "$ranks" --ranks-per-node 60 --sockets 2 \
                --no-check -N "random:$density" -m 1:2M -A naive -A halving -A cascade:pack=all
        done
    done
}
