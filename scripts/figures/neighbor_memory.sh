# shellcheck shell=bash
# Cascade's memory comparison: auxiliary memory per rank for 1 MiB blocks

rank_counts=(600 1200)

measure_figure() {
    local ranks
    for ranks in "${rank_counts[@]}"; do
        run_model_step neighbor_memory neighbor_allgather --ranks "$ranks" --ranks-per-node 60 --sockets 2 \
            --no-check -N random:0.05 -N random:0.4 -m 1M:1M -A halving -A cascade:pack=all
    done
}
