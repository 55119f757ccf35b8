#!/usr/bin/env bats
# Every all-to-all algorithm delivers the expected data on real MPI.

load ../support/cli

minimal_counts=(-i 1 -x 0 --runs 1)

@test "all algorithms are valid under Open MPI and the sanitizers" {
    for ranks in 2 5 6 8; do
        run_mpi_program sanitize "$ranks" xchg_alltoall -A all -A bruck:radix=all -A multiphase:phases=all \
            -A linear:batch=2:window=2 -m 3:20K "${minimal_counts[@]}" --csv out.csv
        assert_all_rows_valid out.csv 91
    done
}

@test "all algorithms are valid under MPICH" {
    run_mpi_program mpich 2 xchg_alltoall -A all -m 1:4M "${minimal_counts[@]}" --csv out.csv
    assert_all_rows_valid out.csv 200
}

@test "in place, derived types and shared buffers are valid" {
    printf '\357\273\277# blocks\r\n9; 3\r\n\r\n2,4\r\n' >blocks.txt
    for options in -l "-D vect:4:3 -T all" "-D indx:blocks.txt -l" "-D cont" "--buffers shared"; do
        # shellcheck disable=SC2086 # several arguments
        run_mpi_program sanitize 4 xchg_alltoall -A all $options -m 5:80K "${minimal_counts[@]}" --csv out.csv
        assert_all_rows_valid out.csv 130
    done
}

@test "hierarchical is valid on unequal nodes, with every order, leader count and stage count" {
    run_mpi_program sanitize 8 xchg_alltoall --ranks-per-node 3 -m 2560:20K "${minimal_counts[@]}" --csv out.csv \
        -A hierarchical:inner=2,3:outer=2,3:first=all:leaders=all:stages=1,3
    assert_all_rows_valid out.csv 190
    [[ $(get_csv_column out.csv nodes | sort -u) == 3 ]]
}

@test "hierarchical is valid when ranks are assigned to nodes round-robin" {
    MPIR_CVAR_NUM_CLIQUES=2 run_mpi_program mpich 3 xchg_alltoall -A hierarchical:first=all -m 9:9 -i 1 --csv out.csv
    assert_all_rows_valid out.csv 3
    [[ $(get_csv_column out.csv nodes | sort -u) == 2 ]]
}

@test "a buffer may exceed 2 GiB" {
    [[ ${XCHG_TEST_LARGE_BUFFERS-} ]] || skip "set XCHG_TEST_LARGE_BUFFERS=1: takes 12 GB of memory and up to a minute"
    run_mpi_program mpich 2 xchg_alltoall -A shm -l -m 1025M:1025M -i 1 -x 0 --runs 1 --csv out.csv
    assert_all_rows_valid out.csv 2
}
