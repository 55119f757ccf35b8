#!/usr/bin/env bats
# Every non-uniform all-to-all delivers the expected data, and --counts is parsed or rejected.

load ../support/cli

minimal_counts=(-i 1 -x 0 --runs 1)

@test "every variant of tuna and hierarchical is valid on unequal nodes" {
    run_mpi_program sanitize 7 xchg_alltoallv --ranks-per-node 3 --counts uniform --counts sparse -m 3000:6000 \
        -A tuna:radix=2,3:lengths=all -A hierarchical:radix=2:batch=1:form=all:lengths=all:first=all:stages=1,2 \
        "${minimal_counts[@]}" --csv out.csv
    assert_all_rows_valid out.csv 112
}

@test "every distribution is valid and labelled, also in place and with wider elements" {
    counts=(equal uniform normal powerlaw sparse giant fft fft2)
    for options in "" "-l -T mpi_int --buffers shared"; do
        # shellcheck disable=SC2086 # several arguments
        run_mpi_program sanitize 4 xchg_alltoallv -A all "${counts[@]/#/--counts=}" $options -m 3000:12K \
            "${minimal_counts[@]}" --csv out.csv
        assert_all_rows_valid out.csv 190
        [[ $(get_csv_column out.csv workload | uniq | xargs) == "${counts[*]:1}" ]]
    done
}

@test "without options it prints OSU's layout, and accepts OSU's derived types" {
    run -0 run_mpi_program mpich 2 xchg_alltoallv -m 1:4 "${minimal_counts[@]}"
    [[ $output == *'All-to-Allv Personalized Exchange Latency Test'*'Avg Latency(us)'* ]]
    run_mpi_program mpich 2 xchg_alltoallv -A all -D vect:4:3 -m 8:64K "${minimal_counts[@]}" --csv out.csv
    assert_all_rows_valid out.csv 100
    assert_usage_error "requires --counts equal" run_mpi_program mpich 2 xchg_alltoallv -D cont --counts uniform
}

@test "a table runs once, at its largest block, and may be all zero" {
    printf '\357\273\277# bytes\r\n1;0;3\r\n\r\n4,5,2M\r\n0\t0\t0\r\n' >'my table.csv'
    printf '0 0 0\n0 0 0\n0 0 0\n' >zero.txt
    run_mpi_program sanitize 3 xchg_alltoallv -A all --counts 'file:my table.csv' --counts file:zero.txt \
        "${minimal_counts[@]}" --csv out.csv
    assert_all_rows_valid out.csv 16
    [[ $(get_csv_column out.csv bytes algorithm=twophase | xargs) == '2097152 0' ]]
    [[ $(get_csv_column out.csv workload algorithm=twophase) == $'my table.csv\nzero.txt' ]]
}

@test "invalid counts are rejected with one message" {
    printf '1 2\n3 -4\n' >negative.txt
    printf '4 8\n6 4\n' >asymmetric.txt
    printf '1 1\n2000000000 2000000000\n' >huge.txt
    alltoallv=(run_mpi_program mpich 2 xchg_alltoallv)
    assert_usage_error "'gauss' is not equal, uniform" "${alltoallv[@]}" --counts gauss
    assert_usage_error "missing.txt: No such file" "${alltoallv[@]}" --counts file:missing.txt
    assert_usage_error "negative.txt:2: the count -4 is negative" "${alltoallv[@]}" --counts file:negative.txt
    assert_usage_error "requires a symmetric table" "${alltoallv[@]}" --counts file:asymmetric.txt -l
    assert_usage_error "not a multiple of the element size, 4" "${alltoallv[@]}" --counts file:asymmetric.txt -T mpi_int
    assert_usage_error "int limit of 2147483647" "${alltoallv[@]}" --counts file:huge.txt
    assert_usage_error "int limit of 2147483647" "${alltoallv[@]}" -m 1G:1G
}

@test "in simulation, aggregation and inline lengths reduce the time of small blocks" {
    run_simulation fattree 64 xchg_alltoallv --counts uniform -m 8:8 -A tuna:radix=4:lengths=all \
        -A hierarchical --csv out.csv
    assert_all_rows_valid out.csv 4
    mapfile -t times < <(get_csv_column out.csv time_us)
    assert_expression 'separate < vendor / 2 && inline < separate / 1.5 && two_level < vendor / 4' \
        vendor="${times[0]}" separate="${times[1]}" inline="${times[2]}" two_level="${times[3]}"
}

@test "simulated messages on both sides of the eager limit are matched in order" {
    XCHG_SIM_RANKS_PER_NODE=3 run_simulation fattree 8 xchg_alltoallv --counts uniform -m 2K:32K \
        -A hierarchical:form=all:lengths=all:stages=1,2:first=all -A tuna:lengths=all --csv out.csv
    assert_all_rows_valid out.csv 135
}
