#!/usr/bin/env bats
# The runtime and the library on GPU buffers, with the stand-in drivers of tests/cuda.
# shellcheck disable=SC2154 # common.sh sets root

load ../support/cli

# run_with_drivers BUILD RANKS PROGRAM [ARG]...
run_with_drivers() { LD_LIBRARY_PATH=$root/build/test-$1/tests/cuda run_mpi_program "$@"; }

@test "random calls are right on any mix of host, device and managed buffers" {
    rank_env=XCHG_TEST_DEVICE=1 run_with_drivers sanitize 4 tests/mpi/runtime_stress 1 60 3 2 3000
}

@test "random calls are right when large blocks are pipelined" {
    rank_env=XCHG_TEST_DEVICE=1 run_with_drivers openmpi 3 tests/mpi/runtime_stress 2 14 2 2 1000000
}

@test "a CUDA driver loaded after auto has chosen is noticed, whatever the choice" {
    run_with_drivers mpich 2 tests/mpi/late_gpu_driver
    for algorithm in vendor shm; do
        printf 'xchg-rules 1\nalltoall ranks=2 nodes=1\n0 %s\nend\n' "$algorithm" >rules
        rank_env=XCHG_RULES=rules run_with_drivers mpich 2 tests/mpi/late_gpu_driver
        rank_env='XCHG_RULES=rules LD_PRELOAD=libxchg_preload.so' \
            run_with_drivers mpich 2 tests/mpi/late_gpu_driver mpi
    done
}

@test "with another vendor's GPU driver, buffers are accessed through MPI" {
    rank_env=LD_PRELOAD=libhsa-runtime64.so.1 run_with_drivers openmpi 3 tests/mpi/runtime_stress 3 40 3 2 3000
}
