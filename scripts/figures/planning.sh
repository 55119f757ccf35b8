# shellcheck shell=bash
# One rank's time and memory to plan, by rank count

rank_counts=(1024 4096 16384 65536)

measure_figure() {
    local ranks
    for ranks in "${rank_counts[@]}"; do
        run_model_step planning alltoall --planning --ranks "$ranks" -A linear -A bruck -A hierarchical
        run_model_step planning alltoallv --planning --ranks "$ranks" -A tuna
        run_model_step planning allgather --planning --ranks "$ranks" -A bruck -A torus
        run_model_step planning neighbor_allgather --planning --ranks "$ranks" -N moore:2:2 -A hierarchical
    done
}
