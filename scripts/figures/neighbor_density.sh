# shellcheck shell=bash
# Neighborhood allgather of 8 B blocks on random graphs, by density

rank_count=256

measure_figure() {
    local density
    for density in 0.05 0.1 0.3 0.7; do
        run_simulated_step neighbor_density fattree "$rank_count" xchg_neighbor_allgather -N "random:$density" \
            -m 8:8 -A halving:socket=16 -A cascade -A hierarchical
    done
}
