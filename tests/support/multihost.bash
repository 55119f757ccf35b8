# shellcheck shell=bash
# shellcheck disable=SC2154 # cli.bash sets root
# Loaded after cli.bash: gives each test its own cluster of hosts h1 to h4, or skips it. The
# directory $local_directory has different contents on each host.

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    testbed_directory=$BATS_TEST_TMPDIR/testbed
    # shellcheck disable=SC2034 # for the tests
    local_directory=$testbed_directory/local
    run_testbed create 4 || skip "cannot create namespaces"
}

teardown() { run_testbed destroy; }

run_testbed() { "$root/tests/multihost/testbed" "$1" "$testbed_directory" "${@:2}"; }

# run_on_host HOST COMMAND [ARG]...
run_on_host() { timeout -k 5 120 "$testbed_directory/ssh" "$1" "$(printf '%q ' "${@:2}")" </dev/null; }

# get_cluster_launcher BUILD HOSTS: prints a value for MPIEXEC. BUILD is mpich or openmpi, and HOSTS
# has the form h1:3,h2:1.
get_cluster_launcher() {
    if [[ $1 == mpich ]]; then
        echo "$(find_launcher "${XCHG_TEST_MPICH:-mpicc.mpich}") -launcher ssh" \
            "-launcher-exec $testbed_directory/ssh -genv UCX_TLS self,sysv,tcp -genv UCX_NET_DEVICES eth0 -hosts $2"
    else
        echo "$(find_launcher "${XCHG_TEST_OPENMPI:-mpicc.openmpi}") --allow-run-as-root --bind-to none" \
            "--mca plm_rsh_agent $testbed_directory/ssh --mca pml ob1 --mca btl ^openib,ofi,uct" \
            "--mca btl_tcp_if_include eth0 --mca oob_tcp_if_include eth0 --mca mpi_yield_when_idle 1 -H $2"
    fi
}

# run_on_cluster BUILD HOSTS RANK_COUNT PROGRAM [ARG]...: launches from h1. PROGRAM is a benchmark,
# or a path in the build. $launcher_options has further options, and $launcher_env NAME=VALUE words
# for the launcher's environment.
run_on_cluster() {
    local command variables program=$4
    [[ $program == */* ]] || program=benchmarks/$program
    read -r -a command <<<"$(get_cluster_launcher "$1" "$2") ${launcher_options-}"
    read -r -a variables <<<"${launcher_env-}"
    run_on_host h1 env "${variables[@]}" "${command[@]}" -n "$3" "$root/build/test-$1/$program" "${@:5}"
}
