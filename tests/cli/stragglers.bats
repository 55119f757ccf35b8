#!/usr/bin/env bats
# xchg_pairs and --slowest identify an injected fault, and report none otherwise.
# shellcheck disable=SC2154 # `run` sets stderr

load ../support/cli

# run_with_delay DELAY BUILD RANKS PROGRAM [ARG]...: see tests/mpi/delays.c.
run_with_delay() {
    rank_env="XCHG_DELAY=$1 LD_PRELOAD=delays.so" run_mpi_program "${@:2}"
}

# print_hosts COUNT CORES ROUTING: the start of a platform with the fat tree's costs.
print_hosts() {
    sed -e "s/routing=\"Full\"/routing=\"$3\"/" -e '/<cluster/,$d' "$root/platforms/fattree.xml"
    seq -f "<host id=\"host-%g\" speed=\"10Gf\" core=\"$2\"/>" 0 $(($1 - 1))
}

# print_link NAME SLOW_NAME: the link named SLOW_NAME is 20 times slower.
print_link() {
    local speed='bandwidth="100Gbps" latency="0.1us"'
    [[ $1 != "$2" ]] || speed='bandwidth="5Gbps" latency="2us"'
    echo "<link id=\"$1\" $speed/>"
}

print_route() { echo "<route src=\"host-$1\" dst=\"host-$2\">$(printf '<link_ctn id="%s"/>' "${@:3}")</route>"; }

# print_star_platform CORES SLOW_NAME: eight hosts, with a link from each to one switch, named 0 to 7,
# and a link inside the switch for each pair, named like 2-6.
print_star_platform() {
    local a b
    print_hosts 8 "$1" Full
    for a in {0..7}; do
        print_link "$a" "$2"
        for ((b = a + 1; b < 8; b++)); do print_link "$a-$b" "$2"; done
    done
    for a in {0..7}; do
        for ((b = a + 1; b < 8; b++)); do print_route "$a" "$b" "$a" "$a-$b" "$b"; done
    done
    echo '</zone></platform>'
}

# print_ring_platform SLOW_NAME: nine hosts, with link N from host N to the next.
print_ring_platform() {
    local a
    print_hosts 9 1 Floyd
    for a in {0..8}; do print_link "$a" "$1"; done
    for a in {0..8}; do print_route "$a" $(((a + 1) % 9)) "$a"; done
    echo '</zone></platform>'
}

@test "the pair test names a delayed link, and a delayed rank" {
    run -1 run_with_delay send:3:1 openmpi 5 xchg_pairs -m 8:8 --csv out.csv -o 'heat map.svg'
    [[ $output == *'slow link between rank 1 ('*') and rank 3 ('* ]]
    [[ $(get_csv_column out.csv verdict rank_a=1 rank_b=3) == slow_link && $(wc -l <out.csv) == 11 ]]
    xmllint --noout 'heat map.svg'
    run -1 run_with_delay send:4 openmpi 6 xchg_pairs -m 8:8 --ranks-per-node 1
    [[ $output == *"slow node 4 ($(hostname)"* ]]
}

@test "the pair test names the one slow link of a simulated machine" {
    print_star_platform 2 5 >node.xml
    run --separate-stderr -1 run_simulation ./node.xml 16 xchg_pairs --csv out.csv
    [[ $(grep -c 'slow node 5 (host-5)' <<<"$output") == 2 && $stderr == *'2 outliers'* ]]
    [[ $(get_csv_column out.csv verdict bytes=8 | grep -c slow) == 7 ]]
    run -1 run_simulation ./node.xml 16 xchg_pairs --between ranks -m 8:8
    [[ $(grep '^# slow' <<<"$output" | cut -d' ' -f3-5 | xargs) == 'rank 10 (host-5) rank 11 (host-5)' ]]
    print_star_platform 1 2-6 >link.xml
    run -1 run_simulation ./link.xml 7 xchg_pairs -m 1M:1M
    [[ $(grep '^# slow' <<<"$output") == '# slow link between node 2 (host-2) and node 6 (host-6) '*[0-9] ]]
}

@test "a slow link that many pairs cross is named first" {
    print_ring_platform 4 >ring.xml
    run -1 run_simulation ./ring.xml 9 xchg_pairs -m 1M:1M
    [[ $output == *'10 outliers, first the slow link between node 4 (host-4) and node 5 (host-5)'* ]]
}

@test "fault-free platforms pass the pair test, though their paths differ and are shared" {
    XCHG_SIM_RANKS_PER_NODE=2 run_simulation fattree 64 xchg_pairs --between ranks --csv out.csv
    [[ $(get_csv_column out.csv verdict | uniq -c | xargs) == '4032 ok' ]]
    XCHG_SIM_RANKS_PER_NODE=1 run_simulation dragonfly 27 xchg_pairs
    run_simulation ipsc860 32 xchg_pairs
    run -0 run_simulation torus 45 xchg_pairs
    [[ $output == *'990 pairs in 45 rounds'* ]]
}

@test "one pair is timed, but not classified" {
    run --separate-stderr -0 run_mpi_program mpich 2 xchg_pairs --csv - -o map.png
    [[ $stderr == *'too few pairs'* && ${#lines[@]} == 3 && -s map.png ]]
}

@test "the pair test rejects invalid options before it writes anything" {
    echo previous >out.csv
    assert_usage_error 'one node' run_mpi_program mpich 2 xchg_pairs --between nodes --csv out.csv
    assert_usage_error '.png' run_mpi_program mpich 2 xchg_pairs -o map.gif --csv out.csv
    assert_usage_error 'not above 1' run_mpi_program mpich 2 xchg_pairs --factor 1
    assert_usage_error 'limit of 1 GiB' run_mpi_program mpich 2 xchg_pairs -m 2G
    assert_usage_error 'two ranks' run_mpi_program mpich 1 xchg_pairs
    run_mpi_program mpich 2 xchg_pairs --dry-run --csv out.csv
    [[ $(cat out.csv) == previous ]]
    run -1 run_mpi_program mpich 2 xchg_pairs --csv /dev/full
    [[ $output == *'No space left'* ]]
}

@test "--slowest names a late rank, wherever its delay occurs" {
    for point in before after barrier; do
        run_with_delay "$point:3" openmpi 5 xchg_alltoall --slowest -m 64:64 -i 2 --csv out.csv
        [[ $(get_csv_column out.csv slowest_rank) == 3 && $(get_csv_column out.csv slowest_cause) == 'late rank' ]]
        [[ $(get_csv_column out.csv slowest_host) == "$(get_csv_column out.csv host)" ]]
    done
    run -0 run_with_delay barrier:1 sanitize 2 xchg_alltoall --slowest -m 64:64 -i 2 -x 0
    [[ $output == *'vendor at 64 B: rank 1 on '*'AT FAULT'* ]]
}

@test "--slowest does not report a rank with intermittent scheduling delays" {
    XCHG_STALLS=1 run_with_delay after:3 openmpi $(($(nproc) + 3)) xchg_alltoall --slowest -m 64:64 -i 2 --csv out.csv
    [[ $(get_csv_column out.csv slowest_rank) == 3 && $(get_csv_column out.csv slowest_cause) == 'late rank' ]]
}

@test "--slowest names the host of a slow simulated link" {
    print_star_platform 2 5 >node.xml
    run_simulation ./node.xml 16 xchg_alltoall --slowest -A pairwise -m 16K:32K --csv out.csv
    [[ $(get_csv_column out.csv slowest_host | uniq -c | xargs) == '4 host-5' ]]
    [[ $(get_csv_column out.csv slowest_cause | uniq) == 'slow link' ]]
}

@test "--slowest finds no fault on fault-free platforms" {
    for platform_and_ranks in 'fattree 37' 'torus 15' 'ipsc860 3' 'ipsc860 2'; do
        for program in xchg_alltoall xchg_allgather; do
            # shellcheck disable=SC2086 # two arguments
            run_simulation $platform_and_ranks $program --slowest -A all -m 8:8 --csv out.csv
            assert_all_rows_valid out.csv 6
            [[ -z $(get_csv_column out.csv slowest_cause) && -n $(get_csv_column out.csv slowest_rank) ]]
        done
    done
}
