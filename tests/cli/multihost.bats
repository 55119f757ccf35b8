#!/usr/bin/env bats
# Jobs that span several hosts, on tests/multihost/testbed.
# shellcheck disable=SC2154 # `run` sets stderr, and multihost.bash the directories

load ../support/cli
load ../support/multihost

few_calls=(-i 1 -x 0 --runs 1)

@test "every algorithm delivers the right data on unequal nodes, with block and round-robin ranks" {
    for mapping in slot node; do
        for benchmark in alltoall 'alltoallv --counts uniform' allgather 'neighbor_allgather -N random:0.7'; do
            # shellcheck disable=SC2086 # a program and its options
            launcher_options="--map-by $mapping" run_on_cluster openmpi h1:3,h2:2,h3:1 6 xchg_$benchmark \
                -A all -m 5K:5K "${few_calls[@]}" --csv out.csv
            assert_all_rows_valid out.csv 3
            [[ $(get_csv_column out.csv nodes | sort -u) == 3 ]]
            [[ -n $(get_csv_column out.csv algorithm | sed -n '/^hierarchical/p') ]]
        done
    done
}

@test "xchg_pairs names a throttled link, and scripts/accept fails the cluster" {
    run_testbed throttle h2 h4 200mbit || skip "no tbf queueing discipline"
    run -1 run_on_host h1 env MPIEXEC="$(get_cluster_launcher openmpi h1,h2,h3,h4)" \
        PATH="$root/build/test-openmpi/benchmarks:$root/build/test-openmpi/tools:$PATH" \
        "$root/scripts/accept" --installed --ranks 4 --launches 1 --save-baseline --baseline baseline.csv \
        --output out -- -m 8:8 "${few_calls[@]}"
    [[ $(get_csv_column out/pairs.csv verdict host_a=h2 host_b=h4 bytes=1048576) == slow_link ]]
    grep -q 'slow link between node 1 (h2) and node 3 (h4)' out/report.html
    grep -q 'alt="Heat map" src="data:image/png' out/report.html
    [[ ! -e baseline.csv ]]
}

@test "scripts/tune works when rank 0 shares no temporary or output directory with it" {
    write_single_use_launcher "$(get_cluster_launcher openmpi h2,h3)"
    run_on_host h1 env MPIEXEC=./launcher XCHG_BUILT="$root/build/test-openmpi" \
        "$root/scripts/tune" --ranks 2 -o "$local_directory/rules"
    run_on_host h1 cat "$local_directory/rules.csv" >rules.csv
    [[ $(get_csv_column rules.csv host benchmark=alltoall | sort -u) == h2 ]]
    run_on_host h1 grep -q '^alltoall ranks=2 nodes=2' "$local_directory/rules"
}

@test "input files need to exist only on rank 0's host" {
    # shellcheck disable=SC2016 # for the inner shell
    run_on_host h1 bash -c 'cd "$1" && printf "0 1\n1 0\n" | tee edges >counts && echo "0, 4" >blocks &&
        printf "%s\n" "%%MatrixMarket matrix coordinate pattern general" "2 2 2" "1 2" "2 1" >matrix' _ "$local_directory"
    while read -r benchmark option prefix name; do
        size_options=(-m 8:8)
        [[ $option != --matrix ]] || size_options=()
        run_on_cluster openmpi h1,h2 2 "xchg_$benchmark" "$option" "${prefix#-}$local_directory/$name" \
            "${few_calls[@]}" "${size_options[@]}" --csv out.csv
        assert_all_rows_valid out.csv 1
    done <<'END'
neighbor_allgather -N graph: edges
alltoallv --counts file: counts
alltoall -D indx: blocks
spgemm --matrix - matrix
closure --matrix - edges
END
    assert_usage_error "h2: $local_directory/edges: No such file" \
        run_on_cluster openmpi h2,h3 2 xchg_neighbor_allgather -N "graph:$local_directory/edges" -m 8:8 -i 1
}

@test "an emulated node must not span hosts" {
    assert_usage_error 'hosts' run_on_cluster openmpi h1,h2 2 xchg_alltoall --ranks-per-node 2 -A shm -m 8:8 -i 1
}

# MPICH 4.0 over TCP can hang in MPI_Finalize, which the shutdown timeout ends.
@test "MPICH runs across hosts, and exits with status 0" {
    (($(count_cores) >= 2)) || skip "one core"
    run_on_cluster mpich h1,h2 2 xchg_alltoall -A pairwise -m 64K:64K --timeout 5 "${few_calls[@]}" --csv out.csv
    assert_all_rows_valid out.csv 2
    [[ $(get_csv_column out.csv nodes | sort -u) == 2 ]]
}

@test "rank 0's XCHG_RULES applies on hosts that have neither the variable nor the file" {
    printf '%s\n' 'xchg-rules 1' 'alltoall ranks=3 nodes=3' '0 bruck:radix=3' end >rules
    run_on_host h1 cp rules "$local_directory"
    launcher_env=XCHG_RULES=$local_directory/rules run_on_cluster openmpi h1,h2,h3 3 xchg_alltoall \
        -A auto -m 8:8 "${few_calls[@]}" --csv out.csv
    [[ $(get_csv_column out.csv chosen algorithm=auto) == bruck:radix=3 ]]
    assert_all_rows_valid out.csv 2
}
