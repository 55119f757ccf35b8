#!/usr/bin/env bats
# shellcheck disable=SC2154 # `run` sets stderr

load ../support/cli

cases=$BATS_TEST_DIRNAME/fixtures/report
logs=${XCHG_DATA-}/osu_logs

run_accept() { run_tool xchg_report accept "$@"; }

# write_rows FILE ROW...: each ROW is bytes,time_us[,low_us,high_us,ranks,nodes,clock,valid,avg_us].
write_rows() {
    echo benchmark,algorithm,bytes,time_us,low_us,high_us,ranks,nodes,clock,valid,avg_us >"$1"
    printf 'alltoall,vendor,%s\n' "${@:2}" >>"$1"
}

# assert_verdict STATUS EXPECTED_TEXT OLD_ROWS NEW_ROWS [OPTION]...
assert_verdict() {
    # shellcheck disable=SC2086 # lists of rows
    write_rows old.csv $3 && write_rows new.csv $4
    run "-$1" run_accept --baseline old.csv new.csv "${@:5}"
    [[ ${lines[-1]} == *"$2"* ]] || { echo "no '$2' in: $output" && false; }
}

@test "tolerances are relative, absolute, or the larger of both" {
    assert_verdict 0 PASS 8,3.3 8,3.63
    assert_verdict 1 '1 slower' 8,3.3 8,3.64
    assert_verdict 0 PASS 8,100 8,1
    assert_verdict 1 '1 slower' 8,100 8,103 --tolerance 2us
    assert_verdict 0 PASS '8,10 16,100' '8,19 16,119' --tolerance 20%,10us
    assert_verdict 1 '2 slower' '8,10 16,100' '8,21 16,121' --tolerance 20% --tolerance 10us
    assert_verdict 0 '1 slower but allowed' '8,1 16,1' '8,2 16,1' --allow 1
    assert_verdict 1 '2 slower' '8,1 16,1' '8,2 16,2' --allow 1
    for bad in 10 -5% nan% 1,5% ''; do assert_usage_error 'not a tolerance' run_accept --baseline old.csv new.csv --tolerance "$bad"; done
}

@test "with few launches, intervals distinguish a regression from noise" {
    assert_verdict 0 'within the noise' 8,10,9,12 8,13,11.5,14
    assert_verdict 1 '1 slower' 8,10,9,11 8,13,11.5,14
    assert_verdict 0 'within the noise' '8,10 8,10 8,14' '8,13 8,13 8,13'
    assert_verdict 1 '1 slower' '8,10 8,10 8,12' '8,13 8,13 8,13'
}

@test "invalid and incomparable rows fail at any tolerance" {
    lenient=(--tolerance 1000% --allow 9)
    assert_verdict 1 '1 missing' '8,1 16,1' 8,1 "${lenient[@]}"
    assert_verdict 1 '1 failed validation' 8,1 8,1,,,,,,fail "${lenient[@]}"
    assert_verdict 1 '1 failed validation' 8,1 '8,1 16,1,,,,,,fail' "${lenient[@]}"
    assert_verdict 1 '1 with a zero time' 8,1 '8,1 8,0 8,1' "${lenient[@]}"
    assert_verdict 1 'in the baseline' 8,0 8,1 "${lenient[@]}"
    assert_verdict 1 'in the baseline' 8,1,,,,,,fail 8,1 "${lenient[@]}"
    assert_verdict 1 'no rows in common' 8,1 16,1 "${lenient[@]}"
    assert_verdict 1 'different rank count' 8,1,,,4 8,1,,,2 "${lenient[@]}"
    assert_verdict 1 'different node count' 8,1,,,4,2 8,1,,,4,1 "${lenient[@]}"
    assert_verdict 1 'different clock' 8,1,,,,,real 8,1,,,,,simulated "${lenient[@]}"
    assert_verdict 1 'different clock' 8,1,,,,,simulated 8,1 "${lenient[@]}"
    assert_verdict 1 'avg_us on the other' 8,1 8,,,,,,,,1 "${lenient[@]}"
    assert_verdict 1 '1 fault' 8,1 8,1 --fault 'a crash' "${lenient[@]}"
}

@test "rows are matched by metric and rank count" {
    assert_verdict 0 PASS 8,,,,,,,,10 8,20,,,,,,,10
    assert_verdict 1 '1 slower' 8,10,,,,,,,10 8,20,,,,,,,10
    assert_verdict 0 '2 within the tolerance, 1 without' '8,1,,,2 8,9,,,4' '8,9,,,4 8,1,,,2 8,99,,,8'
}

@test "a simulated run's log is not accepted against a real baseline" {
    run_simulation fattree 2 xchg_alltoall -m 8:8 >simulated.log
    write_rows real.csv 8,,,,2,,real,,1000
    run -1 run_accept --baseline real.csv simulated.log
    [[ $output == *'simulated against real'* ]]
}

@test "a cliff is reported, unless it is rounding or noise" {
    write_rows t.csv 1,0.05 2,0.03 4,20 8,17 16,14 32,30,15,31 64,20
    run -0 run_accept --no-baseline t.csv
    [[ $(grep 'A cliff' <<<"$output") == '# A cliff at 4 B: vendor takes 20.00 us there, 1.43 times its 14.00 us at 16 B' ]]
    [[ ${lines[-1]} == 'NO BASELINE'* ]]
}

@test "real clusters' logs get the right verdicts" {
    skip_without_data
    run -1 run_accept --baseline "$logs"/csd3_{ib,roce}_alltoall_64.out
    run -0 run_accept --baseline "$logs"/csd3_{roce,ib}_alltoall_64.out
    [[ $output != *cliff* ]]
    run -1 run_accept --baseline "$logs"/archer2_{ofi,ucx}_alltoallv_1024.dat
    [[ ${lines[-1]} == *'8 missing'* ]]
    for log in "$logs"/*; do run -0 run_accept --baseline "$log" "$log"; done
    run -0 run_accept --no-baseline "$logs/archer2_ofi_alltoall_1024.dat"
    [[ $output == *'cliff at 512 B'* ]]
}

@test "the JUnit file and the page agree with the text report" {
    assert_verdict 1 FAIL '8,1 16,1 32,1' '8,1 16,2 64,1' --junit t.xml --html t.html --fault 'a crash'
    [[ $(xmllint --xpath 'concat(/*/@tests, count(//testcase), /*/@failures, count(//failure), count(//skipped))' t.xml) == 55331 ]]
    [[ $(xmllint --xpath 'string(//testcase[@name="16 B"]/failure/@message)' t.xml) == 'FAIL: slower' ]]
    grep -q '<b>FAIL</b> 1 fault; 4 checks: 1 slower, 1 missing' t.html
    run -1 grep -E '(src|href)="[^#d]|<script|<link' t.html
    sed -n 's/.*base64,\([^"]*\)".*/\1/p' t.html | base64 -d | xmllint --nonet --xpath 'string(/)' - | grep -q tolerance
}

@test "without gnuplot the page keeps its verdict and tables" {
    write_rows t.csv 8,1 16,1
    PATH=/absent run_accept --baseline t.csv t.csv --html t.html
    grep -q 'No plots from here on: cannot start gnuplot' t.html
    grep -q '<td>16</td>' t.html
}

@test "a report never replaces an input, and one that cannot be written is an error" {
    write_rows t.csv 8,1
    assert_usage_error 'is an input' run_accept --baseline t.csv t.csv --html ./t.csv
    assert_usage_error 'either --baseline' run_accept t.csv
    run -1 run_accept --baseline t.csv t.csv --junit /dev/full
}

@test "outlier launches hide no slowdown, and libraries are never pooled" {
    cd "$cases"
    run -1 run_accept --baseline baseline.csv slow_7_of_8.csv
    run -1 run_accept --baseline baseline_one_outlier.csv slow_8_of_8.csv
    run -0 run_accept --baseline baseline.csv unchanged.csv
    assert_usage_error "'MPICH Version: 4.0.2' (" run_accept --baseline baseline_two_libraries.csv slow_8_of_8.csv
    [[ $stderr == *"'Open MPI v4.1.4' ("* ]]
    assert_usage_error 'the new run mixes' run_accept --baseline baseline.csv baseline_two_libraries.csv
    run -0 run_accept --baseline baseline_two_libraries.csv baseline_two_libraries.csv
    run -0 run_accept --baseline baseline.csv <(sed 's/MPICH Version: 4.0.2/Open MPI v5/' unchanged.csv)
}

@test "rows after a timestamp changes are compared" {
    run -1 run_accept --baseline "$cases"/timestamp_openmpi{,_slow}.txt
    [[ $(awk '/FAIL: slower/ { printf "%s ", $1 }' <<<"$output") == '4 8 ' ]]
    run -1 run_accept --baseline "$cases"/timestamp_openmpi{,_wrong}.txt
    [[ $(awk '/FAIL: failed validation/ { print $1 }' <<<"$output") == 8 ]]
}

@test "a large slowdown within the noise is inconclusive, with advice, in every report" {
    assert_verdict 3 'INCONCLUSIVE: 1 check: 1 possibly slower' '8,10 8,10 8,10 8,30 8,40' '8,10 8,10 8,20 8,30 8,40' \
        --junit t.xml --html t.html
    [[ $output == *'Add launches'* && $(xmllint --xpath 'concat(/*/@errors, count(//error))' t.xml) == 11 ]]
    grep -q '<b>INCONCLUSIVE</b>' t.html
    grep -q '>+100.0% at 8 B<' t.html
    assert_verdict 3 'slow in some launches' '8,10 8,10 8,10' '8,10 8,10 8,10 8,90 8,90'
}

@test "a noisy baseline is reported, and one outlier is not noise" {
    write_rows noisy.csv 8,{10,30,11,29,10,31,12,20}
    run -3 run_accept --no-baseline --check-noise noisy.csv
    [[ $output == *'# Noisy baseline: alltoall'*'factors of up to 3.1'* ]]
    run -0 run_accept --no-baseline --check-noise "$cases/baseline_one_outlier.csv"
}
