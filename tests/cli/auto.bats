#!/usr/bin/env bats
# -A auto. Real times are not reproducible, so only the simulations check which candidate is selected.

load ../support/cli

# get_selections CSV: the `chosen` cells of auto, on one line.
get_selections() { get_csv_column "$1" chosen algorithm=auto | xargs; }

# write_rules COLLECTIVE LINE...: the file `rules`, whose first section is for 4 ranks.
write_rules() { printf '%s\n' 'xchg-rules 1' "$1 ranks=4" "${@:2}" end >rules; }

@test "without rules, auto selects one of its candidates and delivers correct data" {
    for node_count in 1 2; do
        run_mpi_program sanitize 4 xchg_alltoall -A auto --ranks-per-node $((4 / node_count)) -m 64:64 \
            -i 2 --runs 1 --csv out.csv
        assert_all_rows_valid out.csv 2
        run_tool xchg_tune candidates --benchmark alltoall --ranks 4 --nodes $node_count --bytes 64 >specs
        grep -Fx "$(get_selections out.csv)" specs
    done
}

@test "without rules, auto matches its fastest candidate at each size" {
    export XCHG_SIM_RANKS_PER_NODE=4
    for bytes in 16 8K; do
        mapfile -t candidates < <(run_tool xchg_tune candidates --benchmark alltoall --ranks 32 --nodes 8 \
            --bytes $bytes --simulated)
        run_simulation fattree 32 xchg_alltoall -A auto "${candidates[@]/#/--algorithm=}" -m $bytes:$bytes --csv $bytes.csv
        assert_expression 'auto < 1.05 * best' auto="$(get_csv_column $bytes.csv time_us algorithm=auto)" \
            best="$(get_csv_column $bytes.csv time_us | sort -g | head -n 1)"
    done
    [[ $(get_selections 16.csv) != "$(get_selections 8K.csv)" ]]
}

@test "rules apply from their exact size, and unsupported algorithms are skipped" {
    write_rules alltoall '0 direct > bruck:radix=3' '9 vendor:algorithm=pairwise > linear:batch=*' '17 butterfly'
    rank_env=XCHG_RULES=rules run_mpi_program sanitize 5 xchg_alltoall -A auto -m 8:32 --csv out.csv
    [[ $(get_selections out.csv) == 'bruck:radix=3 linear:batch=4:window=1 vendor' ]]
    assert_all_rows_valid out.csv 6
}

@test "in an alltoallv, the global largest block and density select the rule" {
    write_rules alltoallv '0 tuna:radix=2' '1000 pairwise' 'alltoallv ranks=4 density=0.2' '0 twophase' '1000 shm'
    printf '%s\n' '8 8 8 8' '8 8 8 8' '8 8 8 8' '8 8 8 8' >uniform
    printf '%s\n' '8 8 8 8' '8 8 8 8' '8 8 8 1000' '8 8 8 8' >skewed
    for ranks_per_node in 4 2; do
        rank_env=XCHG_RULES=rules run_mpi_program sanitize 4 xchg_alltoallv -A auto --ranks-per-node $ranks_per_node \
            --counts file:uniform --counts file:skewed --csv "$ranks_per_node.csv"
        assert_all_rows_valid "$ranks_per_node.csv" 4
    done
    [[ $(get_selections 4.csv) == tuna:radix=2*' shm' && $(get_selections 2.csv) == tuna:radix=2*' vendor' ]]
}

@test "an alltoallv detects a new size after many calls of one size" {
    write_rules alltoallv '0 shm' '16 pairwise'
    rank_env=XCHG_RULES=rules run_mpi_program mpich 2 xchg_alltoallv -A auto -m 8:16 -i 200 --runs 1 --csv out.csv
    [[ $(get_selections out.csv) == 'shm pairwise' ]]
}

@test "rules with cascade's parameters of version 1 select the current cascade" {
    write_rules neighbor_allgather '0 cascade:paths=2:lanes=1:inner=*'
    rank_env=XCHG_RULES=rules run_mpi_program sanitize 4 xchg_neighbor_allgather -N random:0.5 --ranks-per-node 2 \
        -A auto -m 8:8 -i 2 --runs 1 --csv out.csv
    [[ $(get_selections out.csv) == cascade:paths=2:pack=yes ]]
    assert_all_rows_valid out.csv 2
}

@test "invalid rules are rejected with their file name and line" {
    local -x rank_env=XCHG_RULES=rules
    assert_usage_error 'XCHG_RULES: rules: No such file' run_mpi_program mpich 2 xchg_alltoall -A auto
    write_rules alltoall '0 shm' 'alltoall ranks=4096' '0 brock'
    assert_usage_error "rules: line 5: unknown algorithm 'brock'" run_mpi_program mpich 2 xchg_alltoall -A auto
}

@test "the rules of rank 0 apply to all ranks" {
    write_rules alltoall '0 pairwise' && mv rules 0.rules
    # shellcheck disable=SC2016 # expanded by each rank's shell
    MPICC=${XCHG_TEST_MPICH:-mpicc.mpich} launch_mpi_job 2 \
        sh -c 'XCHG_RULES=$PMI_RANK.rules exec "$0" -A auto -m 8:8 -i 2 --runs 1 --csv out.csv' \
        "$root/build/test-mpich/benchmarks/xchg_alltoall"
    [[ $(get_selections out.csv) == pairwise ]]
    assert_all_rows_valid out.csv 2
}
