#!/usr/bin/env bats
# The runtime and its transports under stress.
load ../support/cli

# run_stress BUILD RANKS SEED TRIALS REPETITIONS RANKS_PER_NODE MAX_BLOCK_BYTES [ALGORITHM]
run_stress() { run_mpi_program "$1" "$2" tests/mpi/runtime_stress "${@:3}"; }

@test "concurrent requests of every collective, algorithm and mode deliver every byte" {
    run_stress sanitize 7 1 80 2 3 50000
    run_stress sanitize 4 2 60 2 0 1000000
    run_stress sanitize 1 3 20 1 0 1000
    run_stress openmpi 8 4 60 2 2 5000
    run_stress mpich 2 5 15 2 0 300000
}

@test "auto delivers every byte through its trials" {
    run_stress sanitize 4 6 8 40 2 50000 auto
    run_stress mpich 2 9 15 20 0 50000 auto
}

@test "shm delivers every byte while its 16-bit slot counts wrap around" {
    run_stress openmpi 3 7 6 4000 0 2000 shm
}

@test "shm works where process_vm_readv is denied or reads short" {
    for mode in denied short; do
        rank_env="LD_PRELOAD=restricted_readv.so XCHG_TEST_READV=$mode OMPI_MCA_btl_vader_single_copy_mechanism=none" \
            run_stress openmpi 3 8 15 2 0 2000000 shm
    done
}

@test "decoded datatypes pack as MPI_Pack does" {
    run_mpi_program sanitize 1 tests/mpi/datatypes
    run_mpi_program mpich 1 tests/mpi/datatypes
}

@test "a full /dev/shm is an error on all ranks" {
    local -x rank_env="LD_PRELOAD=full_shm.so"
    assert_usage_error 'in /dev/shm: No space left' run_mpi_program openmpi 3 xchg_alltoall -A shm
    # The second node's one rank finds space.
    assert_usage_error 'No space left' run_mpi_program openmpi 3 xchg_alltoall -A hierarchical --ranks-per-node 2
    assert_usage_error 'in /dev/shm' run_mpi_program openmpi 2 xchg_alltoall --buffers shared
}

@test "a killed rank leaves no hang and no shared-memory file" {
    for build in mpich openmpi; do
        run_mpi_program "$build" 2 tests/mpi/runtime_stress 1 1000000000 100 0 1000 shm >log 2>&1 3>&- &
        until pid=$(grep -oP 'rank 0 is process \K\d+' log); do sleep 0.1; done
        files=$(grep -oP '/dev/shm/\S+' "/proc/$pid/maps" | sort -u)
        kill -KILL "$pid"
        status=0
        wait $! || status=$?
        [[ $status != 0 && -n $files ]]
        for file in $files; do [[ ! -e $file ]]; done
    done
}
