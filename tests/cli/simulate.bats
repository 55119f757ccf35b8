#!/usr/bin/env bats

load ../support/cli

@test "every platform runs the unchanged program, and its rows are marked simulated" {
    for platform in fattree dragonfly torus ipsc860; do
        XCHG_SIM_RANKS_PER_NODE=3 run_simulation "$platform" 8 xchg_alltoall -A all -m 8:16 --csv out.csv
        assert_all_rows_valid out.csv 16
        [[ $(get_csv_column out.csv clock | sort -u) == simulated && -z $(get_csv_column out.csv bytes algorithm=shm) ]]
        [[ $(get_csv_column out.csv platform | sort -u) == "$platform" ]]
    done
}

@test "simulated times follow the platform's constants, and packing is charged" {
    # On the iPSC/860 a message costs 95 + 0.394 m + 10.3 us, and a copy 0.54 us a byte.
    run_simulation ipsc860 4 xchg_alltoall -A standard -m 10000:10000 --csv out.csv
    assert_expression 't > 2 * (105 + 0.394 * 20000) + 0.54 * 20000 && t < 2 * 0.394 * 20000 + 0.54 * 80000' \
        t="$(get_csv_column out.csv time_us algorithm=standard)"
}

@test "a user's own platform runs, from a path with spaces" {
    mkdir 'my machines'
    sed 's/radical="0-80"/radical="0-3"/; s/"9,9"/"2,2"/' "$root/platforms/torus.xml" >'my machines/a b.xml'
    XCHG_SIM_VENDOR=ompi run_simulation 'my machines/a b.xml' 4 xchg_alltoall -m 8:8 --csv 'my machines/out.csv'
    assert_all_rows_valid 'my machines/out.csv' 1
    assert_usage_error 'has 4 slots, fewer than the 5 ranks' run_simulation 'my machines/a b.xml' 5 xchg_alltoall
}

@test "hosts are listed from host and cluster elements, whatever the attribute order" {
    cat >mixed.xml <<'END'
<platform version="4.1"><zone id="world" routing="Full">
  <!-- <host id="commented" speed="1f"/> -->
  <host core = '3' id="a" speed="1f"><prop id="x" value="y"/></host>
  <host id="b" speed="1f"/>
  <cluster suffix="" radical="0-2,7" prefix="n" id="c" core="2"/>
</zone></platform>
END
    assert_usage_error 'has 12 slots' run_simulation mixed.xml 13 xchg_alltoall
    XCHG_SIM_RANKS_PER_NODE=1 assert_usage_error 'has 6 slots' run_simulation mixed.xml 7 xchg_alltoall
    echo '<platform' >truncated.xml
    assert_usage_error 'not a SimGrid platform file' run_simulation truncated.xml 2 xchg_alltoall
}

@test "invalid requests are rejected" {
    assert_usage_error 'has 81 slots' run_simulation torus 82 xchg_alltoall
    assert_usage_error "'ring' is not fattree" run_simulation ring 4 xchg_alltoall
    assert_usage_error "'xchg_nothing' is not a benchmark" run_simulation torus 4 xchg_nothing
    assert_usage_error 'does not simulate shared memory' run_simulation torus 4 xchg_alltoall -A shm
}

@test "an abort, a deadlock and a failure each give a non-zero exit" {
    smpicc "$root/tests/mpi/abnormal_exit.c" -o abnormal_exit
    run_simulation torus 2 ./abnormal_exit success
    for exit_mode in abort deadlock failure; do
        run -1 run_simulation torus 2 ./abnormal_exit "$exit_mode"
    done
}

@test "vendor runs at every size on rank counts that are not a power of two" {
    for vendor in mpich ompi; do
        for ranks in 3 6 9; do
            XCHG_SIM_VENDOR=$vendor run_simulation torus "$ranks" xchg_alltoall --csv out.csv
            assert_all_rows_valid out.csv 21
        done
    done
    run_simulation torus 5 xchg_alltoall -l -m 32K:32K --csv out.csv
    assert_all_rows_valid out.csv 1
}
