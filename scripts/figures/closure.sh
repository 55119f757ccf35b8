# shellcheck shell=bash
# Transitive closure: the time of each iteration, by algorithm

rank_count=128

# print_iterations RANK_COUNT ARG...: prints the CSV with a row per iteration.
print_iterations() {
    local file=build/reproduce/iterations.csv run=("$root/scripts/simulate" fattree "$1" xchg_closure)
    # shellcheck disable=SC2154 # scripts/reproduce sets the directories
    [[ -z ${MPIEXEC-} ]] || run=(launch_mpi_job "$1" "$build_directory/benchmarks/xchg_closure")
    "${run[@]}" "${@:2}" --save-iterations "$file" >&2 && cat "$file"
}

measure_figure() {
    run_step closure print_iterations "$rank_count" --matrix poisson:20 -A linear -A tuna:radix=4:lengths=inline \
        -A hierarchical
}
