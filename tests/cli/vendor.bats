#!/usr/bin/env bats
# vendor:algorithm=NAME forces one of the MPI library's algorithms.

load ../support/cli

get_algorithm_names() { get_csv_column "$1" algorithm | sort -u | sed 's/vendor:algorithm=//' | xargs; }

@test "MPICH's algorithms are timed, and the one that would fall back is skipped" {
    run_mpi_program mpich 2 xchg_alltoall -A vendor:algorithm=all -m 8:8 -i 2 --csv out.csv 2>stderr.log
    [[ $(get_algorithm_names out.csv) == vendor\ brucks*nb\ pairwise\ scattered ]]
    assert_all_rows_valid out.csv 5
    grep -q 'skipping vendor:algorithm=pairwise_sendrecv_replace: .* requires MPI_IN_PLACE' stderr.log
    run_mpi_program mpich 2 xchg_alltoall -A vendor:algorithm=all -m 8:8 -i 2 -l --csv out.csv
    [[ $(get_algorithm_names out.csv) == *pairwise_sendrecv_replace* && $(get_algorithm_names out.csv) != *scattered* ]]
}

@test "Open MPI's algorithms are timed, except those that it would replace" {
    run_mpi_program openmpi 3 xchg_alltoall -A vendor:algorithm=all -m 8:8 --csv out.csv 2>stderr.log
    [[ $(get_algorithm_names out.csv) == 'vendor linear linear_sync modified_bruck pairwise' ]]
    assert_all_rows_valid out.csv 5
    grep -q 'two_proc: it needs exactly 2 ranks' stderr.log
    assert_usage_error 'ignores a forced algorithm' run_mpi_program openmpi 2 xchg_alltoall -A vendor:algorithm=pairwise -l
}

@test "an algorithm that cannot be forced is rejected" {
    assert_usage_error "has no 'ring'; it has brucks" run_mpi_program mpich 2 xchg_alltoall -A vendor:algorithm=ring
    rank_env=OMPI_MCA_coll_tuned_use_dynamic_rules=0 \
        assert_usage_error 'is off' run_mpi_program openmpi 2 xchg_alltoall -A vendor:algorithm=pairwise
    rank_env='OMPI_MCA_coll=basic,libnbc,self,tuned OMPI_MCA_coll_basic_priority=90' \
        assert_usage_error 'ignores a forced' run_mpi_program openmpi 3 xchg_alltoall -A vendor:algorithm=pairwise
    assert_usage_error 'SimGrid has no MPI_T' run_simulation fattree 2 xchg_alltoall -A vendor:algorithm=pairwise
}

@test "a forced algorithm is the one that runs, and plain vendor stays the library's choice" {
    count_calls() { grep -c "algorithm $1 100" "$2" || true; }
    local -x rank_env="LD_PRELOAD=trace_openmpi_algorithm.so"
    run_mpi_program openmpi 4 xchg_alltoall -m 100:100 2>plain
    run_mpi_program openmpi 4 xchg_alltoall -m 100:100 -A vendor:algorithm=modified_bruck 2>both
    # 4 ranks make a verified call and 3 timed ones.
    (($(count_calls bruck both) == $(count_calls bruck plain) + 16))
    (($(count_calls bruck plain) == 0 && $(count_calls pairwise both) == $(count_calls pairwise plain)))
}
