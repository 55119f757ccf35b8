# shellcheck shell=bash
# Cascade's Figure 4: speedup on Moore grids, modelled

rank_count=2400

measure_figure() {
    local grid
    for grid in 2:1 3:1 4:1 2:2 3:2 2:3; do
        run_model_step neighbor_moore neighbor_allgather --ranks "$rank_count" --ranks-per-node 60 --sockets 2 \
            --no-check -N "moore:$grid" -m 4:1M -A naive -A halving -A cascade:pack=all
    done
}
