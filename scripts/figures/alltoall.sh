# shellcheck shell=bash
# Shared memory against the vendor's all-to-all, on 2 real ranks

measure_figure() { run_real_step alltoall 2 xchg_alltoall -A shm -A pairwise -m 1:16M; }

# shellcheck disable=SC2154 # scripts/reproduce sets the directories
draw_figure() {
    "$build_directory/tools/xchg_report" plot "$results_directory/alltoall.csv" -o "$plots_directory/alltoall.$1"
}
