# shellcheck shell=bash
# The cost model against simulation, on four machines and seven collectives

# compare_with_simulation PLATFORM RANKS PER_NODE COLLECTIVE SIZE ARG...: a row for each algorithm. `loss` stands
# at the model's choice, and is how much slower that is than the best in simulation.
# shellcheck disable=SC2154 # scripts/reproduce sets the directories
compare_with_simulation() {
    local machine=${1/ipsc860/ipsc860-bare} options=(-m "$5:$5" "${@:6}" --csv -)
    XCHG_SIM_RANKS_PER_NODE=$3 "$root/scripts/simulate" "$1" "$2" "xchg_$4" "${options[@]}" \
        >"$cache_directory/simulated"
    "$build_directory/tools/xchg_model" "$4" --machine "$machine" --ranks "$2" --ranks-per-node "$3" \
        "${options[@]}" | awk -F, -v OFS=, -v platform="$1" '
        FNR == 1 { split("", at); for (i = 1; i <= NF; i++) at[$i] = i; next }
        NR == FNR { simulated[$at["algorithm"]] = $at["time_us"]; next }
        {
            time[++rows] = simulated[$at["algorithm"]]
            if (rows == 1 || time[rows] < least) least = time[rows]
            if ($at["best"] != "") choice = rows
            row[rows] = platform OFS $at["benchmark"] OFS $at["workload"] OFS $at["ranks"] OFS \
                $at["nodes"] OFS $at["algorithm"] OFS $at["bytes"] OFS time[rows] OFS \
                $at["model_us"] OFS sprintf("%.4f", $at["model_us"] / time[rows] - 1)
        }
        END {
            print "platform,benchmark,workload,ranks,nodes,algorithm,bytes,simulated_us,model_us,error,loss"
            for (i = 1; i <= rows; i++) print row[i], i == choice ? sprintf("%.4f", time[i] / least - 1) : ""
        }' "$cache_directory/simulated" -
}

measure_figure() {
    local size
    local flat=(-A all -A 'bruck:radix=3,5,9' -A 'linear:batch=8:window=1,2')
    local levels=(-A 'hierarchical:inner=2,4:first=all' -A 'hierarchical:leaders=1,2' -A hierarchical:stages=3)
    for size in 8 128 2K; do
        run_step model_accuracy compare_with_simulation fattree 72 12 alltoall "$size" "${flat[@]}" "${levels[@]}"
        run_step model_accuracy compare_with_simulation dragonfly 64 4 alltoall "$size" "${flat[@]}" "${levels[@]}"
        run_step model_accuracy compare_with_simulation ipsc860 32 1 alltoall "$size" "${flat[@]}" -A multiphase:phases=all
        run_step model_accuracy compare_with_simulation torus 45 1 alltoall "$size" "${flat[@]}"
        run_step model_accuracy compare_with_simulation torus 81 1 allgather "$size" -A all -A bruck:radix=3,9
        run_step model_accuracy compare_with_simulation fattree 96 16 allgather "$size" -A all -A bruck:radix=4,10 \
            -A hierarchical:inner=2,4
        run_step model_accuracy compare_with_simulation fattree 64 8 alltoallv "$size" --counts uniform -A all \
            -A tuna:radix=2,4,8:lengths=all
        run_step model_accuracy compare_with_simulation fattree 64 16 alltoallv "$size" --counts powerlaw -A all \
            -A tuna:radix=2,4,8:lengths=all
        run_step model_accuracy compare_with_simulation fattree 96 12 neighbor_allgather "$size" -N random:0.2 -A all \
            -A cascade:paths=2,8:pack=all
        run_step model_accuracy compare_with_simulation fattree 64 8 allgatherv "$size" --counts uniform -A all
        run_step model_accuracy compare_with_simulation fattree 64 8 neighbor_allgatherv "$size" -N random:0.2 --counts uniform -A all
        run_step model_accuracy compare_with_simulation fattree 64 8 neighbor_alltoallv "$size" -N random:0.3 --counts uniform -A all
    done
}
