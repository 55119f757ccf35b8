#!/usr/bin/env bats
# What all benchmarks share: OSU's options and layout, validation, invalid input and failing runs.
# shellcheck disable=SC2154 # `run` sets stderr

load ../support/cli

run_alltoall() { run_mpi_program mpich 2 xchg_alltoall "$@"; }
run_faulty_alltoall() { run_with_fault "$1" mpich 2 xchg_alltoall "${@:2}"; }
get_cell() { get_csv_column out.csv "$@"; }

@test "the default table is OSU's, and has no other line that a harness parses as a result" {
    run -0 --keep-empty-lines run_alltoall -m 3:20 -i 5
    [[ -z ${lines[0]} ]]
    [[ ${lines[1]} == '# OSU-style MPI All-to-All Personalized Exchange Latency Test v'[0-9].[0-9]' (xchg)' ]]
    [[ ${lines[2]} == '# Datatype: MPI_CHAR.' ]]
    [[ ${lines[3]} == '# Size       Avg Latency(us)' ]]
    [[ ${lines[4]} =~ ^3\ +[0-9]+\.[0-9]{2}$ && ${#lines[4]} == 28 ]]
    [[ $(grep -oP '\d+(?=\s+\d+\.)' <<<"$output" | xargs) == '3 6 12' ]]
}

@test "optional columns are in OSU's order, and each type gets a table" {
    run -0 run_alltoall -m 8 -i 3 -x 0 -f -c -u 1 -z1,75 -T mpi_INT -T mpi_char -D vect:2:1
    [[ ${lines[1]} == '# Datatype: MPI_INT.' && ${lines[5]} == '# Datatype: MPI_CHAR.' ]]
    [[ ${lines[2]} == '# Size       Avg Latency(us)   Min Latency(us)   Max Latency(us)  Iterations        Validation   P1 Tail Lat(us)  P75 Tail Lat(us)     Transmit Size' ]]
    read -r size mean min max iterations validation p1 p75 transmitted <<<"${lines[4]}"
    [[ $size == 8 && $iterations == 3 && $validation == Pass && $transmitted == 4 ]]
    assert_expression 'a <= b && b <= c && 0 < p && p <= q' a="$min" b="$mean" c="$max" p="$p1" q="$p75"
}

@test "iteration counts default to OSU's, and the CSV describes the run" {
    (($(count_cores) >= 2)) || skip "requires two cores"
    run_alltoall -m 8K:16K --runs 2 --seed 7 --csv out.csv
    [[ $(get_cell iterations | xargs) == '1000 100' ]]
    [[ $(get_cell bytes format=2 clock=real mode=blocking memory=host start=barrier platform= seed=7 | xargs) == '8192 16384' ]]
    assert_expression 'low <= t && t <= high && (bandwidth * t / 8.192 - 1) ^ 2 < 1e-8' t="$(get_cell time_us bytes=8192)" \
        low="$(get_cell low_us bytes=8192)" high="$(get_cell high_us bytes=8192)" bandwidth="$(get_cell busbw_gbps bytes=8192)"
}

@test "--help, --version and --list work without a launcher" {
    program=$root/build/test-mpich/benchmarks/xchg_alltoall
    [[ $("$program" -v) == '# OSU-style MPI'*'(xchg)' ]]
    [[ $("$program" -h) == *--message-size* && $("$program" --list) == *radix=N* ]]
    assert_usage_error 'launcher and the MPI library' "$program"
}

@test "a spec from the CSV selects the same algorithm, and speedup is relative to vendor" {
    run_alltoall -A hierarchical -m 8:8 -i 5 --csv - >first.csv
    spec=$(get_csv_column first.csv algorithm | tail -n 1)
    run_alltoall -A "$spec" -m 8:8 -i 5 --csv out.csv
    assert_expression '(speedup * t / vendor - 1) ^ 2 < 1e-8' speedup="$(get_cell speedup "algorithm=$spec")" \
        t="$(get_cell time_us "algorithm=$spec")" vendor="$(get_cell time_us algorithm=vendor)"
}

@test "-A all reports unsupported algorithms, and oversubscription is labelled" {
    run -0 --separate-stderr run_mpi_program openmpi $((2 * $(nproc) + 1)) xchg_alltoall -A all -m 1 --csv out.csv
    [[ $stderr == *'skipping direct: '*'power of two'* ]]
    [[ $output == *Winner* && $output == *'Speedup over vendor'* ]]
    [[ $(get_cell clock | sort -u) == oversubscribed ]]
}

@test "-A all skips the algorithms for which /dev/shm has no space" {
    rank_env=LD_PRELOAD=full_shm.so run -0 --separate-stderr run_mpi_program openmpi 3 xchg_alltoall -A all -m 1 --csv out.csv
    [[ $stderr == *'skipping shm'*/dev/shm* && $(get_cell algorithm) == *pairwise* && $(get_cell algorithm) != *shm* ]]
}

@test "each injected fault is detected without -c, and recorded in the CSV" {
    for fault in flip swap repeat-half nothing overrun; do
        run -1 --separate-stderr run_faulty_alltoall "$fault" -m 32:256 -i 2 -x 0 --runs 1 --csv out.csv
        [[ $stderr == 'xchg: wrong data: vendor at 64 bytes: rank '*offset* ]]
        [[ $output == *$'\nDATA VALIDATION ERROR:'*64 && $output != *$'\n64 '* ]]
        [[ $(get_cell valid | xargs) == 'pass fail' ]]
    done
}

@test "a mismatch names rank, peer and offset, and -clog saves the buffer" {
    run -1 --separate-stderr run_faulty_alltoall flip -m 64:64 -i 2 -clog:logs
    [[ $stderr == *'rank 1: receive block 0 (peer 0) differs at byte offset 37: expected 0x'* && ${lines[3]} == 64*Fail ]]
    grep -q 'offset 37' logs/rank-1.log
}

@test "a write to a gap of a derived type is detected" {
    run -1 --separate-stderr run_faulty_alltoall flip -m 256:256 -i 1 -x 0 -D vect:4:1
    [[ $stderr == *'rank 1: receive buffer modified outside its blocks at byte offset 37'* ]]
}

@test "a fault that starts after the first calls is detected" {
    run -1 run_faulty_alltoall skip-after-two -m 64:64 -i 5 -c
}

@test "a fault in one algorithm invalidates only its row" {
    run -1 run_faulty_alltoall short-send -A pairwise -m 8:8 -i 2 --csv out.csv
    [[ $(get_cell valid | xargs) == 'pass fail' && -z $(get_cell speedup valid=fail) ]]
}

@test "time_us is the slowest rank's time, and avg_us the mean over ranks" {
    run_faulty_alltoall late -m 64:64 -i 3 -x 0 --runs 1 --csv out.csv
    assert_expression 't >= 2000 && t == max && (2 * mean / (min + max) - 1) ^ 2 < 1e-8' t="$(get_cell time_us)" \
        mean="$(get_cell avg_us)" min="$(get_cell min_us)" max="$(get_cell max_us)"
}

@test "--start clock excludes the barrier's skew, and corrects the offset between hosts' clocks" {
    local options=(-m 8:8 -i 5 -x 0 --runs 1 -z20 --csv out.csv)
    # Rank 1 leaves each barrier 30 ms late.
    rank_env="XCHG_DELAY=barrier:1 LD_PRELOAD=delays.so" run_alltoall "${options[@]}"
    assert_expression 't > 10000' t="$(get_cell p20_us start=barrier)"
    rank_env="XCHG_DELAY=barrier:1 LD_PRELOAD=delays.so" run_alltoall "${options[@]}" --start clock
    assert_expression 't < 10000' t="$(get_cell p20_us start=clock)"
    # The clocks differ by 1 s.
    run_faulty_alltoall separate-hosts "${options[@]}" --start clock
    assert_expression 't < 100000' t="$(get_cell p20_us)"
}

@test "a simulation records its platform, and accepts --start clock" {
    run -0 run_simulation fattree 64 xchg_alltoall -m 8:8 --start clock --csv out.csv
    [[ $output == *'# Platform: fattree'* && $(get_cell platform start=clock valid=pass) == fattree ]]
}

@test "invalid input gives one message and exit status 2, and keeps an existing CSV" {
    echo previous >out.csv
    while IFS='|' read -r message options; do
        # shellcheck disable=SC2086 # several arguments
        assert_usage_error "$message" run_alltoall --csv out.csv $options </dev/null
    done <<'CASES'
unknown algorithm 'brook'|-A brook
'4Q' is not a size|-m 4Q
insufficient memory|-m 900G:900G
-M: a buffer|-m 1K:2K -M 100
'mpi_double' is not|-T mpi_double
below one MPI_INT|-T mpi_int -m 2
unexpected argument '75'|-z 75 -f
'99.9' is not an integer|-z99.9
would overlap|-D vect:2:3
missing.txt|-D indx:missing.txt
requires a type per peer|-D subarray
is not barrier or clock|--start now
accelerator 'rocm' is not supported|-d rocm
NO_SUCH_EVENT|-P NO_SUCH_EVENT
cannot write no/such.csv|--csv no/such.csv
CASES
    [[ $(cat out.csv) == previous && ! -e out.csv.partial ]]
}

@test "the memory check names the largest size that fits, and the host that failed" {
    ulimit -v $((2 << 20))
    assert_usage_error 'sizes up to 256 MiB fit (-m 268435456)' run_alltoall -m 1G
    assert_usage_error 'host host-0: -D: ' run_faulty_alltoall separate-hosts -D indx:missing.txt
}

@test "only rank 0 needs the input files" {
    mkdir 0 1
    printf '0,1\n1,0\n' >0/table
    printf '%%%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n' >0/matrix
    printf '3,5\n' >0/blocks
    local MPICC=${XCHG_TEST_MPICH:-mpicc.mpich} arguments
    for arguments in 'alltoallv --counts file:table' 'alltoall -D indx:blocks' 'neighbor_allgather -N graph:table -N matrix:matrix'; do
        # shellcheck disable=SC2016,SC2086 # expanded by each rank; several arguments
        launch_mpi_job 2 sh -c 'cd "$PMI_RANK" && exec "$@"' sh "$root/build/test-mpich/benchmarks/xchg_"$arguments \
            -m 8:8 -i 1 -x 0 --runs 1 --csv out.csv
        assert_all_rows_valid 0/out.csv 1
    done
}

@test "-M truncates the sweep, as in OSU's older releases" {
    run_alltoall -m 1K:1M -M 8K -i 1 -x 0 --csv out.csv
    [[ $(get_cell bytes | xargs) == '1024 2048 4096' ]]
}

@test "a hang ends at the timeout, and keeps both the previous CSV and the new rows" {
    echo previous >out.csv
    run --separate-stderr run_faulty_alltoall hang -m 16:128 -i 2 -x 0 --runs 1 --timeout 1.5 --csv out.csv
    [[ $status != 0 && $stderr == *'timeout: vendor at 64 bytes'* ]]
    [[ $(cat out.csv) == previous && $(get_csv_column out.csv.partial bytes | xargs) == '16 32' ]]
}

@test "a hang in MPI_Finalize does not fail a complete run" {
    run -0 --separate-stderr run_faulty_alltoall finalize-hang -m 8:8 -i 1 -x 0 --runs 1 --timeout 1.5 --csv out.csv
    [[ $stderr == *'MPI_Finalize did not return'* ]]
    assert_all_rows_valid out.csv 1
}

@test "a full disk is an error" {
    run -1 --separate-stderr run_alltoall -m 8 -i 1 --csv /dev/full
    [[ $stderr == 'xchg: cannot write /dev/full: No space left on device' ]]
}

@test "a coarse clock gives no zero time, and a stopped clock is an error" {
    run_faulty_alltoall coarse-clock -A shm -m 8:8 -i 200 --runs 2 --csv out.csv
    assert_expression 't > 0 && speedup > 0 && speedup < 1e6' t="$(get_cell low_us algorithm=shm)" \
        speedup="$(get_cell speedup algorithm=shm)"
    assert_usage_error 'does not advance' run_faulty_alltoall stopped-clock -m 8
}

@test "PAPI counts only the call, and the counts appear in the tables and files" {
    local options=(-P 'perf::TASK-CLOCK,perf::PAGE-FAULTS,perf::CONTEXT-SWITCHES:counts.txt' -m 64:64 -i 5 -x 1 --runs 1)
    run --separate-stderr run_faulty_alltoall late "${options[@]}" --csv out.csv
    [[ $stderr != *'cannot count perf::TASK-CLOCK'* ]] || skip "$stderr"
    [[ $output == *"counted in $(get_cell papi_domain) mode"*'Avg Latency(us)  perf::TASK-CLOCK'* ]]
    assert_expression 'clock > 0 && faults < 1' clock="$(get_cell perf::TASK-CLOCK)" faults="$(get_cell perf::PAGE-FAULTS)"
    # One of the two ranks sleeps in each call, which only kernel mode counts.
    [[ $(get_cell papi_domain) == user ]] || assert_expression 'n > 0.3' n="$(get_cell perf::CONTEXT-SWITCHES)"
    grep -q 'Rank:0 .*Rank:1' counts.txt
}

@test "PAPI events that do not fit the counters are multiplexed" {
    run --separate-stderr run_faulty_alltoall one-counter -P perf::PAGE-FAULTS,perf::TASK-CLOCK -A pairwise \
        -m 1M:1M -i 5 -x 1 --runs 1 --csv out.csv
    [[ $stderr != *'cannot count perf::PAGE-FAULTS'* ]] || skip "$stderr"
    [[ $status == 0 && $output == *$'# perf::TASK-CLOCK\n# Size '*pairwise* ]]
    assert_expression 'clock > 1000 && faults < 100' clock="$(get_cell perf::TASK-CLOCK algorithm=vendor)" \
        faults="$(get_cell perf::PAGE-FAULTS algorithm=vendor)"
}

@test "-G draws OSU's charts" {
    run -0 run_alltoall -m 8:8 -i 20 -G png,pdf,tty
    [[ -s xchg_alltoall-8.png && -s xchg_alltoall-8.pdf && -s xchg_alltoall3D0.png ]]
    [[ $output == *'rank 0, 8 B'* ]]
}

@test "-I initializes MPI through a session" {
    run_alltoall -I -A shm -m 8:8 -i 2 --csv out.csv
    assert_all_rows_valid out.csv 2
}

@test "--dry-run writes no file, and is within 10% of the peak memory" {
    # shellcheck disable=SC2034 # launch_mpi_job reads MPICC
    local MPICC=${XCHG_TEST_OPENMPI:-mpicc.openmpi} arguments
    for arguments in 'alltoall -A bruck -A shm' 'alltoallv -A tuna --counts uniform'; do
        # shellcheck disable=SC2206 # several arguments
        command=("$root/build/test-openmpi/benchmarks/xchg_"$arguments -m 8M:8M -i 1 -x 0 --runs 1 --csv out.csv)
        rm -f out.csv peaks
        estimate=$(launch_mpi_job 4 "${command[@]}" --dry-run | grep -oP 'peak \(\K\d+')
        [[ ! -e out.csv ]]
        launch_mpi_job 4 time -a -o peaks -f %M "${command[@]}"
        assert_expression '(estimate / (1024 * peak) - 1) ^ 2 < 0.01' estimate="$estimate" peak="$(sort -n peaks | tail -n 1)"
    done
}

@test "an output never replaces an input" {
    printf '0,1\n1,0\n' >table
    printf '%%%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n' >matrix
    printf '0,1\n' >blocks
    printf 'xchg-rules 1\nend\n' >rules
    sha256sum table matrix blocks rules >sums
    local message='is an input' option
    assert_usage_error "$message" run_mpi_program mpich 2 xchg_alltoallv --counts file:table --csv ./table
    assert_usage_error "$message" run_mpi_program mpich 2 xchg_neighbor_allgather -N graph:table --csv table
    assert_usage_error "$message" run_mpi_program mpich 2 xchg_spgemm --matrix matrix --csv matrix
    for option in --save-counts --save-iterations; do
        assert_usage_error "$message" run_mpi_program mpich 2 xchg_closure --matrix matrix "$option" matrix
    done
    assert_usage_error "$message" run_alltoall -D indx:blocks --csv blocks
    rank_env=XCHG_RULES=rules assert_usage_error "$message" run_alltoall -A auto --csv rules
    sha256sum --check sums
    touch uniform
    run_mpi_program mpich 2 xchg_alltoallv --counts uniform -m 8:8 -i 1 -x 0 --runs 1 --csv uniform
}
