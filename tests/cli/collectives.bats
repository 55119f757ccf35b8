#!/usr/bin/env bats
# All ten collective benchmarks in every mode, their workloads, and OSU's 25 program names.
# shellcheck disable=SC2154 # `run` sets stderr

load ../support/cli

minimal_counts=(-i 1 -x 0 --runs 1)
dense_collectives=(alltoall alltoallv alltoallw allgather allgatherv)

# Repeated edges, self edges, a rank without sources, and isolated ranks from rank 4.
write_irregular_graph() { printf '%s\n' 0,1 0,1 1,1 2,0 1,0 3,1 0,1 1,1 1,2 >edges; }

@test "every algorithm of the dense collectives is valid in non-blocking and persistent mode" {
    for collective in "${dense_collectives[@]}"; do
        options=(-A all --ranks-per-node 2 -m 5000:40000 "${minimal_counts[@]}" --csv out.csv)
        [[ $collective != *[vw] ]] || options+=(--counts uniform --counts giant)
        run_mpi_program sanitize 3 "xchg_$collective" --mode nonblocking -t 2 "${options[@]}"
        assert_all_rows_valid out.csv 16
        [[ $(get_csv_column out.csv mode "benchmark=$collective" | uniq) == nonblocking ]]
        run_mpi_program openmpi 4 "xchg_$collective" --mode persistent -l "${options[@]}"
        assert_all_rows_valid out.csv 16
        [[ $(get_csv_column out.csv mode "benchmark=$collective" | uniq) == persistent ]]
    done
}

@test "every neighborhood algorithm is valid with repeated edges, self edges and isolated ranks" {
    write_irregular_graph
    for collective in "${dense_collectives[@]}"; do
        options=(-A all --ranks-per-node 2 -N graph:edges -N random:0.6 -m 5000:10000 "${minimal_counts[@]}" --csv out.csv)
        [[ $collective != *[vw] ]] || options+=(--counts uniform --counts sparse)
        run_mpi_program sanitize 5 "xchg_neighbor_$collective" "${options[@]}"
        assert_all_rows_valid out.csv 16
        run_mpi_program openmpi 5 "xchg_neighbor_$collective" --mode nonblocking "${options[@]}"
        assert_all_rows_valid out.csv 16
    done
    [[ $(get_csv_column out.csv workload | uniq | xargs) == 'graph:edges+uniform graph:edges+sparse random:0.6+uniform random:0.6+sparse' ]]
}

@test "blocks that are swapped between repeated edges are detected" {
    printf '0,1\n0,1\n' >edges
    run -1 run_with_fault swap openmpi 2 xchg_neighbor_alltoall -N graph:edges -m 8:8 "${minimal_counts[@]}"
    [[ $output == *'rank 1: receive block 0 (peer 0) differs'* ]]
}

@test "the w forms are valid with subarray types" {
    options=(-A all -D subarray -T mpi_float -m 120:120K "${minimal_counts[@]}" --csv out.csv)
    run_mpi_program sanitize 3 xchg_alltoallw "${options[@]}"
    assert_all_rows_valid out.csv 44
    run_mpi_program mpich 2 xchg_alltoallw -l --mode persistent "${options[@]}"
    assert_all_rows_valid out.csv 44
    run_mpi_program sanitize 3 xchg_neighbor_alltoallw --mode persistent "${options[@]}"
    assert_all_rows_valid out.csv 44
}

@test "-N matrix: is a halo exchange, and allgatherv reads one count per rank" {
    # Each half of the 4 x 4 grid needs the 4 entries of the adjacent grid row.
    run_mpi_program mpich 2 xchg_neighbor_alltoallv -N matrix:poisson:4 -A all "${minimal_counts[@]}" --csv out.csv
    assert_all_rows_valid out.csv 4
    [[ $(get_csv_column out.csv bytes workload=poisson:4+halo | uniq) == 32 ]]
    printf '24\n0\n' >counts
    run_mpi_program mpich 2 xchg_allgatherv --counts file:counts -A all "${minimal_counts[@]}" --csv out.csv
    assert_all_rows_valid out.csv 4
    [[ $(get_csv_column out.csv bytes density=0.5 | uniq) == 24 ]]
}

@test "the non-blocking table has OSU's lines and columns, and its overlap formula" {
    run -0 --keep-empty-lines run_mpi_program mpich 2 xchg_alltoall --mode nonblocking -m 8:8 -i 5 -x 0
    [[ ${lines[1]} == '# OSU-style MPI Non-blocking All-to-All Latency Test v'* ]]
    [[ ${lines[2]} == '# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait' && -z ${lines[3]} ]]
    [[ ${lines[5]} == '# Size           Overall(us)       Compute(us)    Pure Comm.(us)        Overlap(%)' ]]
    run -0 run_mpi_program mpich 2 xchg_allgather --mode nonblocking -m 1M:1M -i 3 -x 0 --runs 1 -f -t 4 --csv out.csv
    [[ ${lines[3]} == '# Size           Overall(us)       Compute(us)    Coll. Init(us)      MPI_Test(us)      MPI_Wait(us)    Pure Comm.(us)     Min Comm.(us)     Max Comm.(us)        Overlap(%)' ]]
    read -r _ overall compute init test wait pure _ _ overlap <<<"${lines[4]}"
    assert_expression 'compute >= pure - 0.01 && test > 0 && overall >= init + compute + test + wait - 0.03' \
        overall="$overall" compute="$compute" init="$init" test="$test" wait="$wait" pure="$pure"
    assert_expression '(pure - avg) ^ 2 < 1e-3 && (overlap - (overall - compute < pure ? 100 - 100 * (overall - compute) / pure : 0)) ^ 2 < 0.1' \
        overall="$overall" compute="$compute" pure="$pure" avg="$(get_csv_column out.csv avg_us)" overlap="$overlap"
    assert_expression '(a - b) ^ 2 < 1e-4' a="$overlap" b="$(get_csv_column out.csv overlap_percent)"
}

@test "a non-blocking call that delivers nothing is detected" {
    run -1 run_with_fault nothing mpich 2 xchg_alltoall --mode nonblocking -m 64:64 "${minimal_counts[@]}"
    [[ $output == *'wrong data: vendor at 64 bytes'* ]]
}

@test "in simulation, computation overlaps a non-blocking transfer" {
    XCHG_SIM_RANKS_PER_NODE=1 run_simulation fattree 4 xchg_alltoall --mode nonblocking -A linear -m 256K:256K --csv out.csv
    assert_all_rows_valid out.csv 2
    assert_expression 'overlap > 20' overlap="$(get_csv_column out.csv overlap_percent | tail -n 1)"
}

@test "invalid modes are rejected" {
    assert_usage_error '-t requires --mode nonblocking' run_mpi_program mpich 2 xchg_alltoall -t 1
    assert_usage_error "'async' is not blocking" run_mpi_program mpich 2 xchg_alltoall --mode async
    assert_usage_error 'do not accept MPI_IN_PLACE' run_mpi_program mpich 2 xchg_neighbor_alltoallv -l
}

@test "OSU's 25 names are installed, and each selects its collective and mode" {
    make -C "$root/build/test-mpich" install-exec DESTDIR="$PWD" prefix=/prefix >install.log
    programs=(prefix/libexec/xchg/osu/*)
    ((${#programs[@]} == 25))
    printf '0,1\n1,0\n' >edges
    # MPICH 4.0's default persistent allgather delivers no data after its first start.
    export MPIR_CVAR_IALLGATHER_INTRA_ALGORITHM=sched_ring
    for program in "${programs[@]}"; do
        collective=${program##*/osu_} mode=blocking options=()
        [[ $collective != i* ]] || collective=${collective#i} mode=nonblocking
        [[ $collective != *_persistent ]] || collective=${collective%_persistent} mode=persistent
        [[ $collective != neighbor_* ]] || options=(-N graph:edges)
        MPICC=${XCHG_TEST_MPICH:-mpicc.mpich} launch_mpi_job 2 "$program" -m 8:8 -i 1 -x 0 "${options[@]}" >"${program##*/}.log"
        echo "$collective $mode" >>expected
    done
    # The title alone gives xchg_report the collective and the mode.
    run_tool xchg_report convert --ranks 2 osu_*.log >out.csv
    diff <(sort expected) <(paste -d' ' <(get_csv_column out.csv benchmark) <(get_csv_column out.csv mode) | sort)
}
