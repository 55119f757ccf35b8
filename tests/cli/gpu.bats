#!/usr/bin/env bats
# -d cuda and -d managed, on the stand-in driver of tests/cuda.
# shellcheck disable=SC2154 # `run` sets stderr

load ../support/cli

minimal_counts=(-i 1 -x 0 --runs 1)

# run_on_gpu BUILD RANKS PROGRAM [ARG]...: the MPI library reports no CUDA support, unless
# XCHG_FAULT is cuda-aware.
run_on_gpu() {
    LD_LIBRARY_PATH=$root/build/test-$1/tests/cuda rank_env="LD_PRELOAD=faults.so ${rank_env-}" run_mpi_program "$@"
}

@test "without a CUDA-aware MPI, vendor is skipped and the other algorithms have no speedup" {
    run -0 --separate-stderr run_on_gpu mpich 2 xchg_alltoall -d cuda -A all -m 8:8 "${minimal_counts[@]}" --csv out.csv
    [[ $stderr == *'skipping vendor: the MPI library is not CUDA-aware'* ]]
    [[ ${lines[0]} == '# OSU-style MPI-CUDA All-to-All '* && $output != *vendor* && $output != *Speedup* ]]
    assert_all_rows_valid out.csv 8
    [[ $(get_csv_column out.csv memory speedup= | uniq) == cuda && -n $(get_csv_column out.csv busbw_gbps) ]]
    assert_usage_error 'select another algorithm with -A' run_on_gpu mpich 2 xchg_alltoall -d cuda
}

@test "a CUDA-aware vendor gets the buffers, and faults are detected through the host copy" {
    # The CPU can access managed memory, so the MPI library needs no real CUDA support.
    rank_env=XCHG_FAULT=cuda-aware run -0 run_on_gpu mpich 2 xchg_alltoall -d managed -m 64:64 "${minimal_counts[@]}" --csv out.csv
    [[ ${lines[0]} == '# OSU-style MPI-CUDA MANAGED All-to-All '* ]]
    [[ $(get_csv_column out.csv memory algorithm=vendor valid=pass) == managed ]]
    rank_env=XCHG_FAULT=short-send run -1 run_on_gpu mpich 2 xchg_alltoall -d cuda -A pairwise -m 64:64 "${minimal_counts[@]}"
    [[ $output == *'wrong data: pairwise at 64 bytes'* ]]
}

@test "each mode is valid on device memory, with variable counts and subarray types" {
    modes=(blocking nonblocking persistent) launch_count=0
    for collective in allgatherv alltoallw neighbor_alltoallv; do
        options=(--mode "${modes[launch_count++ % 3]}")
        [[ $collective != *v ]] || options+=(--counts uniform)
        [[ $collective != *w ]] || options+=(-D subarray)
        [[ $collective != all*[rv] ]] || options+=(-l)
        run_on_gpu openmpi 4 "xchg_$collective" -d cuda -A all --ranks-per-node 2 "${options[@]}" -m 40000:80000 \
            "${minimal_counts[@]}" --csv out.csv
        assert_all_rows_valid out.csv 6
    done
}

@test "-d fails cleanly without a device, without device memory, or with an invalid local rank" {
    rank_env=FAKE_CUDA_DEVICES=0 assert_usage_error device run_on_gpu mpich 2 xchg_alltoall -d cuda
    rank_env=FAKE_CUDA_FAIL=cuMemAlloc_v2 run -2 run_on_gpu mpich 2 xchg_alltoall -d cuda -A pairwise
    [[ $output == *'cannot allocate '*' on the GPU'* ]]
    rank_env='MVP_COMM_WORLD_LOCAL_RANK=first LOCAL_RANK=0' \
        assert_usage_error 'MVP_COMM_WORLD_LOCAL_RANK' run_on_gpu mpich 2 xchg_alltoall -d cuda
    assert_usage_error 'cannot be combined' run_on_gpu mpich 2 xchg_alltoall -d cuda --buffers shared
}
