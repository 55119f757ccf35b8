# shellcheck shell=bash
# The best of auto's candidates for the neighborhood allgather, modelled at 600 ranks

# model_best_candidate DENSITY BYTES MEMORY_BANDWIDTH: a bandwidth of 0 is unbounded.
# shellcheck disable=SC2154 # scripts/reproduce sets the directories
model_best_candidate() {
    local options
    mapfile -t options < <("$build_directory/tools/xchg_tune" candidates --benchmark neighbor_allgather \
        --ranks 600 --nodes 10 --simulated --density "$1" --bytes "$2" | sed 's/^/--algorithm=/')
    (($3 == 0)) || options+=(--memory-bandwidth "$3")
    "$build_directory/tools/xchg_model" neighbor_allgather --machine fattree --ranks 600 --ranks-per-node 60 \
        -N "random:$1" -m "$2:$2" --no-check "${options[@]}" --csv - |
        awk -F, -v OFS=, -v key="$1,$2,$3" '
            NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
            $column["algorithm"] == "naive" { naive_us = $column["model_us"] }
            $column["best"] == "best" { algorithm = $column["algorithm"]; best_us = $column["model_us"] }
            END {
                print "density,bytes,memory_gbps,clock,algorithm,model_us,speedup"
                print key, "modelled", algorithm, best_us, naive_us / best_us
            }'
}

measure_figure() {
    local density bytes
    for density in 0.05 0.1 0.2 0.4; do
        for ((bytes = 8; bytes <= 262144; bytes *= 2)); do
            run_step auto_neighbor model_best_candidate "$density" "$bytes" 0
            ((bytes < 4096)) || run_step auto_neighbor model_best_candidate "$density" "$bytes" 100
        done
    done
}
