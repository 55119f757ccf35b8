#!/usr/bin/env bats
# The neighborhood allgather: its results, its graphs and its compatibility with OSU's output.

load ../support/cli

minimal_counts=(-i 1 -x 0 --runs 1)
variants=(all 'halving:socket=1,2:forward=all' 'cascade:paths=2,4:pack=all'
    'hierarchical:inner=2,3:outer=2:pack=all:relays=always')

@test "every variant is valid on unequal nodes" {
    run_mpi_program sanitize 8 xchg_neighbor_allgather --ranks-per-node 3 -N random:0.2 -N random:0.7 \
        "${variants[@]/#/-A}" -m 9:9 "${minimal_counts[@]}" --csv out.csv
    assert_all_rows_valid out.csv 28
}

@test "every algorithm is valid when ranks are assigned to nodes round-robin" {
    MPIR_CVAR_NUM_CLIQUES=2 run_mpi_program mpich 4 xchg_neighbor_allgather -N random:0.6 -A halving:socket=1 \
        -A cascade -A hierarchical:relays=always -m 9:9 "${minimal_counts[@]}" --csv out.csv
    assert_all_rows_valid out.csv 4
    [[ $(get_csv_column out.csv nodes | sort -u) == 2 ]]
}

@test "with no options it prints OSU's layout for a ring" {
    run --separate-stderr -0 run_mpi_program openmpi 3 xchg_neighbor_allgather -m 2 -c "${minimal_counts[@]}"
    [[ ${lines[0]} == 'Dimensions size = 3 ' ]]
    [[ ${lines[1]} =~ ^Time\ took\ to\ create\ topology\ graph:[0-9]+\.[0-9]{2}\ us\.$ ]]
    [[ ${lines[2]} == '# OSU-style MPI Neighborhood Allgather Latency Test v'* ]]
    [[ ${lines[-1]} =~ ^2\ +[0-9.]+\ +Pass$ ]]
}

@test "-N repeats, and accepts a BOM, CRLF, quotes and any separator" {
    printf '\357\273\277# from; to\r\n0;1\r\n\r\n 3.0\t0e+00 \r\n"2","2"\r\n0,1 # again\r\n,\r\n' >'my edges.csv'
    run_mpi_program sanitize 4 xchg_neighbor_allgather -N 'graph:my edges.csv' -N random:.5 -N moore:2:1 \
        -N matrix:poisson:3 -A all -m 8:8 "${minimal_counts[@]}" --csv out.csv
    assert_all_rows_valid out.csv 24
    [[ $(get_csv_column out.csv workload algorithm=naive | paste -s -d'|') == \
        'graph:my edges.csv|random:0.5|moore:2:1|poisson:3' ]]
}

@test "an invalid graph is rejected, with its file and line" {
    printf '0,1\n\n1,2\n' >edges
    assert_usage_error 'edges:3: rank 2 is outside' run_mpi_program mpich 2 xchg_neighbor_allgather -N graph:edges
    assert_usage_error 'absent: No such file' run_mpi_program mpich 2 xchg_neighbor_allgather -N graph:absent
    assert_usage_error 'needs sides of 3' run_mpi_program mpich 2 xchg_neighbor_allgather
    assert_usage_error 'must be even' run_mpi_program mpich 2 xchg_neighbor_allgather -N random:1 -A cascade:paths=3
}

@test "in simulation, hierarchical is faster than naive on small blocks, and reports its setup time" {
    run_simulation fattree 64 xchg_neighbor_allgather -N random:0.5 -A hierarchical -m 8:8 --csv out.csv
    assert_all_rows_valid out.csv 2
    assert_expression 'speedup > 3 && setup > 1' speedup="$(get_csv_column out.csv speedup | tail -n 1)" \
        setup="$(get_csv_column out.csv setup_us | tail -n 1)"
}

@test "in simulation, a peer's messages may be on both sides of the eager limit" {
    run_simulation fattree 128 xchg_neighbor_allgather -N moore:2:2 -A hierarchical -m 1K:1K --csv out.csv
    assert_all_rows_valid out.csv 2
}
