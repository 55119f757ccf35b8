# shellcheck shell=bash
# Cascade's Figure 6: one rank's planning time on random graphs

rank_counts=(600 1200 2400)

measure_figure() {
    local ranks density
    for ranks in "${rank_counts[@]}"; do
        for density in 0.05 0.1 0.2 0.4; do
            run_model_step neighbor_planning neighbor_allgather --planning --ranks "$ranks" --ranks-per-node 60 \
                --sockets 2 -N "random:$density" -A halving -A cascade
        done
    done
}
