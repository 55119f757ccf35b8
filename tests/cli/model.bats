#!/usr/bin/env bats
# xchg_model checks schedules, counts their messages, predicts their times, and agrees with the simulator.

load ../support/cli

run_model() { run_tool xchg_model "$@"; }

@test "every algorithm of every collective passes its check and has a time, on uneven nodes too" {
    for layout in "-n 1" "-n 2" "-n 13 --ranks-per-node 4" "-n 16 --ranks-per-node 3 --round-robin"; do
        for collective in {,neighbor_}{alltoall{,v,w},allgather{,v}}; do
            read -ra options <<<"$layout"
            [[ $collective != neighbor_* ]] || options+=(-N random:0.4 -N moore:1:1)
            [[ $collective != *[vw] ]] || options+=(--counts sparse)
            run_model "$collective" "${options[@]}" -m 1:4 --csv - >out.csv 2>stderr.txt
            assert_all_rows_valid out.csv 6
            [[ $(get_csv_column out.csv model_us | grep -c '^[0-9]') == $(get_csv_column out.csv valid | wc -l) ]]
            grep -q 'skipping vendor: it has no schedule' stderr.txt
        done
    done
}

@test "every machine predicts a time at any rank count" {
    for machine in fattree dragonfly torus ipsc860 ipsc860-bare; do
        for ranks in 1 3 90; do
            run_model alltoall --machine "$machine" -n "$ranks" -A bruck -A pairwise -m 8:8 --csv out.csv
            assert_all_rows_valid out.csv 2
            assert_expression 'ranks == 1 || us > 0' ranks="$ranks" us="$(get_csv_column out.csv model_us algorithm=pairwise)"
        done
    done
}

@test "the hull of the iPSC/860 has Bokhari's partitions and crossovers" {
    get_hull() {
        run_model alltoall --machine ipsc860 -n "$1" --hull --csv - >out.csv
        paste -d@ <(get_csv_column out.csv algorithm | sed 's/.*=//') <(get_csv_column out.csv from_bytes) | xargs
    }
    [[ $(get_hull 32) == '4x8@0 32@100.3' ]]
    [[ $(get_hull 64) == '4x4x4@0 8x8@5 64@127.3' ]]
    [[ $(get_hull 128) == '4x4x8@0 8x16@10.7 128@144.3' ]]
}

@test "the best radix rises with the block size" {
    run_model alltoall -A bruck:radix=all -n 64 --ranks-per-node 8 -m 1:64K --best --csv out.csv
    assert_all_rows_valid out.csv 17
    [[ $(get_csv_column out.csv algorithm bytes=1) == bruck:radix=[234] ]]
    [[ $(get_csv_column out.csv algorithm bytes=65536) == bruck:radix=64 ]]
}

@test "a million ranks get a prediction, marked unchecked" {
    run_model alltoall -A bruck:radix=1024 -n 1048576 -m 8:8 --csv out.csv
    [[ $(get_csv_column out.csv valid rounds=2046 blocks=2095104 steps=2) == unchecked ]]
    assert_expression 'us > bound && us < 1.3 * bound' us="$(get_csv_column out.csv model_us)" bound=$((2095104 * 8 * 32 / 12700))
}

@test "link loads are printed with their bounds, and conflicts are counted" {
    run_model allgather -A torus:shape=7x7 -A mesh:shape=7x7 -n 49 -m 8:8 --csv out.csv
    [[ $(get_csv_column out.csv link_blocks | xargs) == '12 24' && $(get_csv_column out.csv link_bound | xargs) == '12 24' ]]
    run_model alltoall -A direct -A butterfly:network=baseline -n 64 --network baseline -m 8:8 --csv out.csv
    [[ $(get_csv_column out.csv sharing | xargs) == '8 1' ]]
    run_model alltoall -A kchannel:channels=4 -n 11 -m 8:8 --csv out.csv
    [[ $(get_csv_column out.csv steps step_bound=14 conflicts=0) == 14 ]]
}

@test "-N and --counts may repeat, and a neighborhood allgather has a max-rate time" {
    run_model neighbor_allgather -A naive -N random:0.5 -N moore:2:1 -n 64 --ranks-per-node 8 -m 8:8 --csv out.csv
    [[ $(get_csv_column out.csv rounds workload=moore:2:1) == 8 ]]
    assert_expression 'form > 0' form="$(get_csv_column out.csv form_us workload=random:0.5)"
    printf '0 700\n0 0\n' >table.txt
    run_model alltoallv -A linear --counts file:table.txt -n 2 --csv out.csv
    [[ $(get_csv_column out.csv bytes) == 700 ]]
    run_model alltoallv -A linear --counts equal --counts sparse -n 41 -m 8:8 --csv out.csv
    assert_expression 'equal > 3 * sparse' equal="$(get_csv_column out.csv model_us workload=equal)" \
        sparse="$(get_csv_column out.csv model_us workload=sparse)"
}

@test "options set bandwidths and latencies" {
    predict_us() { run_model alltoall -A pairwise -n 2 -m "$1:$1" "${@:2}" --csv - >out.csv && get_csv_column out.csv model_us; }
    assert_expression 'us > 100 && us < 101' us="$(predict_us 1 --ranks-per-node 1 --inter-latency 50)"
    assert_expression 'us > 50 && us < 51' us="$(predict_us 1 --intra-latency 50)"
    assert_expression 'us > 1048 && us < 1053' us="$(predict_us 1M --ranks-per-node 1 --inter-bandwidth 1)"
}

@test "predictions agree with SimGrid, and --fit recovers the platform" {
    algorithms=(-A pairwise -A linear -A 'bruck:radix=2,5' -A hierarchical -m 16:16K)
    XCHG_SIM_RANKS_PER_NODE=4 run_simulation fattree 24 xchg_alltoall "${algorithms[@]}" --csv run.csv
    run_model alltoall --machine fattree -n 24 --ranks-per-node 4 "${algorithms[@]}" --csv out.csv
    for algorithm in $(get_csv_column out.csv algorithm bytes=16); do
        for bytes in 16 1024 16384; do
            assert_expression 'predicted > 0.85 * simulated && predicted < 1.15 * simulated' \
                predicted="$(get_csv_column out.csv model_us algorithm="$algorithm" bytes="$bytes")" \
                simulated="$(get_csv_column run.csv time_us algorithm="$algorithm" bytes="$bytes")"
        done
    done
    run_model --fit run.csv --copy-bandwidth 10 --csv fit.csv
    assert_expression 'fitted > 11.5 && fitted < 13.5' fitted="$(get_csv_column fit.csv value constant=inter-bandwidth source=fitted)"
    [[ $(get_csv_column fit.csv source constant=copy-bandwidth) == given ]]
    [[ $(get_csv_column fit.csv source constant=shm-latency) == undetermined ]]
}

@test "--counts combines with -N, and a matrix gives its halo" {
    run_model neighbor_alltoallv -A naive -n 40 -N random:0.5 -N moore:1:1 --counts equal --counts sparse -m 4K:4K --csv out.csv
    [[ $(get_csv_column out.csv workload | xargs) == 'random:0.5+equal random:0.5+sparse moore:1:1+equal moore:1:1+sparse' ]]
    assert_expression 'equal > 3 * sparse' equal="$(get_csv_column out.csv model_us workload=random:0.5+equal)" \
        sparse="$(get_csv_column out.csv model_us workload=random:0.5+sparse)"
    # Rank 0 has rows 1 and 2, and needs vector entries 3 and 4.
    printf '%s\n' '%%MatrixMarket matrix coordinate pattern general' '4 4 3' '1 3' '2 4' '4 1' >a.mtx
    run_model neighbor_alltoallv -A naive -n 2 -N matrix:a.mtx --csv out.csv
    [[ $(get_csv_column out.csv workload) == *+halo && $(get_csv_column out.csv bytes) == 16 ]]
    printf '%s\n' 100000 0 0 0 >counts.txt
    run_model allgatherv -A ring -n 4 --ranks-per-node 1 --counts file:counts.txt --csv out.csv
    assert_expression 'us > 3 * 8 && us < 3 * 14' us="$(get_csv_column out.csv model_us bytes=100000)"
}

@test "--fit recovers the memory bandwidth and the max-rate constants" {
    # select_times COLUMN: the CSV on standard input, with COLUMN as the measured time.
    select_times() {
        awk -F, -v OFS=, -v time="$1" '
            NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; $column[time] = "time_us" }
            { print $1, $2, $3, $column["algorithm"], $column["workload"], $column["bytes"], $column[time] }'
    }
    for ranks in 2 8; do
        run_model alltoall -A pairwise -n "$ranks" -m 16K:128K --memory-bandwidth 20 --csv - | select_times model_us >"copies$ranks.csv"
    done
    run_model neighbor_allgather -A naive -A halving -A cascade -n 128 --ranks-per-node 16 -N random:0.2 -m 4:64K \
        --inter-alpha 5 --inter-node-rate 3 --csv - | select_times form_us >graph.csv
    run_model --fit copies2.csv --fit copies8.csv --fit graph.csv --intra-alpha 0.8 --intra-rank-rate 8 --intra-node-rate 1000 --csv fit.csv
    for expected in memory-bandwidth=20 inter-alpha=5 inter-node-rate=3; do
        assert_expression 'fitted > 0.9 * expected && fitted < 1.1 * expected' expected="${expected#*=}" \
            fitted="$(get_csv_column fit.csv value "constant=${expected%=*}" source=fitted)"
    done
}

@test "--fit rejects rows of different libraries, modes or platforms" {
    for column in mpi,A,B mode,blocking,persistent platform,fattree,torus; do
        IFS=, read -r name first second <<<"$column"
        echo "benchmark,algorithm,ranks,bytes,time_us,$name" >mixed.csv
        printf 'alltoall,pairwise,2,%s\n' "8,1,$first" "16,1,$first" "32,2,$second" >>mixed.csv
        assert_usage_error 'mixed.csv:4 differs from mixed.csv:2' run_model --fit mixed.csv
    done
}

@test "predictions use the fitted constants" {
    printf 'benchmark,algorithm,ranks,nodes,bytes,time_us\n' >slow.csv
    printf 'alltoall,pairwise,2,2,%s\n' 8,40 10000,150 100000,1050 1000000,10050 >>slow.csv
    run_model alltoall -A pairwise -n 2 --ranks-per-node 1 -m 2M:2M --fit slow.csv --csv out.csv 2>stderr.txt
    assert_expression 'us > 19000 && us < 23000' us="$(get_csv_column out.csv model_us)"
    grep -q 'fitted to 4 rows.*--inter-bandwidth 0.[01]' stderr.txt
}

@test "planning takes memory in proportion to the schedule" {
    run_model alltoall -A linear --planning -n 1001 --csv small.csv
    run_model alltoall -A linear --planning -n 8001 --csv large.csv
    [[ $(get_csv_column large.csv messages) == 16000 ]]
    assert_expression 'large > 7 * small && large < 9 * small' small="$(get_csv_column small.csv kept_bytes)" \
        large="$(get_csv_column large.csv kept_bytes)"
}

@test "the tree, link and step plots are well-formed, and show the bound" {
    run_model allgather --ranks 60 -A torus:shape=5x4x3 -m 8:8 --draw-tree tree.svg --draw-links links.svg --draw-steps 'the steps.svg'
    xmllint --noout --nonet tree.svg links.svg 'the steps.svg'
    grep -q 'up to 10 blocks.*the bound is 10' links.svg
    run_model allgather --ranks 25 -A torus -m 8:8 --draw-links plane.svg
    xmllint --noout --nonet plane.svg
    assert_usage_error 'only an allgather' run_model alltoall --ranks 8 -A direct --draw-tree invalid.png
    [[ ! -e invalid.png ]]
}

@test "usage errors leave an existing CSV unchanged" {
    echo old >out.csv
    assert_usage_error 'missing COLLECTIVE' run_model -n 4
    assert_usage_error 'missing --ranks' run_model alltoall
    assert_usage_error '--ranks: 0 is below' run_model alltoall --ranks 0
    assert_usage_error ': -n: 0 is below' run_model alltoall --seed 2 -n 0
    assert_usage_error '4194304' run_model alltoall -n 5000000
    assert_usage_error 'limit of 16384' run_model alltoall -n 20000 --check
    assert_usage_error "unknown machine 'cray'" run_model alltoall -n 4 --machine cray
    assert_usage_error 'no schedule to model' run_model alltoall -n 4 -A vendor --csv out.csv
    assert_usage_error 'not a power of two' run_model alltoall -n 6 -A direct --csv out.csv
    assert_usage_error 'requires a graph' run_model neighbor_allgather -n 4
    assert_usage_error '--counts requires a v or w collective' run_model alltoall -n 4 --counts uniform
    assert_usage_error '-N requires a neighborhood collective' run_model alltoall -n 4 -N random:0.5
    assert_usage_error '--network' run_model alltoall -n 6 --network hypercube
    assert_usage_error 'one algorithm' run_model allgather -n 9 --draw-tree tree.png
    assert_usage_error '--inter-bandwidth' run_model alltoall -n 4 --inter-bandwidth 0
    printf 'benchmark,algorithm,ranks,bytes,time_us\nalltoall,vendor,2,8,1\n' >vendor.csv
    assert_usage_error 'vendor.csv:2' run_model --fit vendor.csv
    assert_usage_error 'is an input' run_model --fit out.csv --csv ./out.csv
    assert_usage_error 'is an input' run_model alltoallv -n 2 --counts file:out.csv --csv out.csv
    assert_usage_error 'is an input' run_model neighbor_allgather -n 2 -N graph:out.csv --csv out.csv
    [[ $(cat out.csv) == old ]]
}

@test "a full disk is an error" {
    run -1 run_model alltoall -n 4 -A bruck --csv /dev/full
    write_to_full_disk() { run_model alltoall -n 4 -A bruck >/dev/full; }
    run -1 write_to_full_disk
}
