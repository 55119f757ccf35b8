#!/usr/bin/env bats
# xchg_tune. The learning algorithm has its tests in tests/unit/tuner_test.c.

load ../support/cli

# predict_algorithm BENCHMARK RANKS NODES BYTES: the selection of the file `rules`.
predict_algorithm() {
    run_tool xchg_tune predict rules --benchmark "$1" --ranks "$2" --nodes "$3" --bytes "$4" | head -n 1
}

# get_total_regret COLUMN: from the row `all` of train's output in the file `out`.
get_total_regret() { awk -v column="$1" '$1 == "all" { print $column }' out; }

# Bruck is fastest below 1 KiB. Above, `direct` is fastest, followed by `linear`.
write_results() {
    awk 'BEGIN {
        print "benchmark,algorithm,ranks,nodes,bytes,time_us"
        for (ranks = 16; ranks <= 256; ranks *= 4) for (bytes = 1; bytes <= 65536; bytes *= 4) {
            row = "," ranks "," ranks / 8 "," bytes ","
            print "alltoall,bruck:radix=4" row 10 + bytes
            print "alltoall,direct" row 500 + bytes / 10
            print "alltoall,linear:batch=" ranks - 1 ":window=1" row 600 + bytes / 10
            print "alltoall,vendor" row 900 + bytes
        }
    }' >results.csv
}

@test "rules generalize to other rank counts and sizes, and select only supported algorithms" {
    write_results
    run_tool xchg_tune train results.csv -o rules --map none >out
    [[ $(get_total_regret 3) == 1.000 ]]
    assert_expression 'vendor > single && single > 1.2' \
        vendor="$(get_total_regret 4)" single="$(get_total_regret 5)"
    [[ $(predict_algorithm alltoall 128 16 100) == bruck:radix=4 ]]
    [[ $(predict_algorithm alltoall 128 16 3M) == direct ]]
    [[ $(predict_algorithm alltoall 104 13 3M) == linear:batch=103:window=1 ]]
}

@test "the map omits default parameters, and gives each choice its own color" {
    {
        echo algorithm,ranks,nodes,bytes,time_us
        printf '%s\n' vendor,8,2,{1,2,4},2 bruck:radix=2,8,2,1,1 bruck:radix=4,8,2,2,1 linear:batch=7:window=1,8,2,4,1
    } >results.csv
    run_tool xchg_tune train results.csv --benchmark alltoall -o rules --map map.svg
    xmllint --noout map.svg
    grep -q '>bruck, radix 4<' map.svg
    grep -q '>linear<' map.svg
    [[ $(grep -o "fill *= *'rgb([^)]*)'" map.svg | sort -u | wc -l) == 3 ]]
}

@test "the default map of one section and one choice is drawn without a warning" {
    printf '%s\n' algorithm,ranks,nodes,bytes,time_us a,2,1,8,1 b,2,1,8,2 >results.csv
    run_tool xchg_tune train results.csv --benchmark alltoall -o rules >out 2>warnings
    [[ -s rules.png && ! -s warnings ]]
    run_tool xchg_tune predict rules --benchmark alltoall --ranks 2 --bytes 8 | grep 'on 1 node$'
}

@test "the regret on Dane and Fugaku is low" {
    skip_without_data
    local train=(run_tool xchg_tune train --benchmark alltoall -o rules --map none)
    "${train[@]}" "$XCHG_DATA/cluster_timings/dane_alltoall.csv" >out
    assert_expression 'rules < 1.045 && vendor > 1.97 && vendor < 1.99' \
        rules="$(get_total_regret 3)" vendor="$(get_total_regret 4)"
    "${train[@]}" "$XCHG_DATA/cluster_timings/fugaku_alltoall.csv" >out
    assert_expression 'rules < 1.05' rules="$(get_total_regret 3)"
}

@test "logs of one algorithm each are named by their files" {
    # write_imb_log SMALL_US LARGE_US
    write_imb_log() {
        printf '%s\n' '# Benchmarking Alltoall' '# #processes = 4' \
            '#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]' "8 1000 $1 $1 $1" "1024 640 $2 $2 $2"
    }
    write_imb_log 1 9 >bruck.log
    write_imb_log 2 5 >pairwise.log
    assert_usage_error '--name-by-file' run_tool xchg_tune train ./*.log --nodes 1 -o rules
    run_tool xchg_tune train ./*.log --nodes 1 --name-by-file -o rules --map none
    [[ $(predict_algorithm alltoall 4 1 8) == bruck && $(predict_algorithm alltoall 4 1 1K) == pairwise ]]
}

@test "candidates lists specs of several parameters, and the baseline" {
    run_tool xchg_tune candidates --benchmark alltoall --ranks 256 --nodes 8 --bytes 64 >out
    grep -q 'first=both.*stages=2' out
    grep -qx vendor out
    run_tool xchg_tune candidates --benchmark neighbor_alltoallw --ranks 8 --bytes 1M --simulated >out
    [[ $(cat out) == naive ]]
}

@test "Open MPI follows the export on both sides of each threshold" {
    printf '%s\n' 'xchg-rules 1' 'alltoall ranks=4' '0 shm > vendor:algorithm=linear' \
        '100 vendor:algorithm=pairwise' '5000 bruck:radix=2' end >rules
    run_tool xchg_tune export rules --openmpi >exported 2>warnings
    grep -q 'rules:3: the alltoall choice shm is not exported' warnings
    local -x rank_env="LD_PRELOAD=trace_openmpi_algorithm.so
        OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_dynamic_rules_filename=exported"
    for expected in 'basic_linear 99' 'pairwise 100' 'pairwise 4999' 'bruck 5000'; do
        run_mpi_program openmpi 4 xchg_alltoall -m "${expected#* }:${expected#* }" 2>trace
        [[ $(grep '^algorithm ' trace | sort -u) == "algorithm $expected" ]]
    done
}

@test "invalid input is rejected, and existing rules are preserved" {
    write_results
    echo preserved >rules
    printf '%s\n' algorithm,bytes,time_us a,8,1 >bare.csv
    assert_usage_error '--benchmark' run_tool xchg_tune train bare.csv -o rules
    local train=(run_tool xchg_tune train bare.csv -o rules --benchmark alltoall)
    assert_usage_error 'bare.csv:2: a row needs ranks and nodes' "${train[@]}"
    assert_usage_error 'nothing to learn' "${train[@]}" --ranks 2 --nodes 1
    assert_usage_error 'is an input' run_tool xchg_tune train results.csv -o ./results.csv
    assert_usage_error 'map.gif' run_tool xchg_tune train results.csv -o rules --map map.gif
    [[ $(cat rules) == preserved ]]
    run -1 run_tool xchg_tune train results.csv -o /dev/full
    assert_usage_error 'rules:1: not a rules file' run_tool xchg_tune export rules --openmpi
    run_tool xchg_tune train results.csv -o rules --map none
    assert_usage_error 'no rules for allgather' run_tool xchg_tune predict rules --benchmark allgather --ranks 2 --bytes 8
    assert_usage_error 'train, predict, candidates, export' run_tool xchg_tune learn
}
