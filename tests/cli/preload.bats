#!/usr/bin/env bats
# libxchg_preload.so, under the programs tests/mpi/preload*

load ../support/cli

# run_preloaded BUILD RANKS 'NAME=VALUE...' ARG...: runs $program, and writes its standard error to `report`.
run_preloaded() {
    rank_env="LD_PRELOAD=libxchg_preload.so XCHG_REPORT=1 $3" \
        run_mpi_program "$1" "$2" "${program:-tests/mpi/preload}" "${@:4}" 2>report ||
        { status=$? && cat report && return $status; }
}

# count_calls COLLECTIVE TEXT: sums the report's rows whose choice and reason match TEXT. Both are regular expressions.
count_calls() {
    awk -v collective="^$1\$" -v text="$2" '$1 == "xchg:" && $2 ~ collective && $0 ~ text {
        sum += $3 == "any" ? $4 : $5 } END { print sum + 0 }' report
}

count_auto_calls() { count_calls "$1" 'by rule|measur|only candidate'; }

assert_all_collectives_intercepted() {
    local collective
    for collective in {,neighbor_}{alltoall{,v,w},allgather{,v}}; do
        (($(count_auto_calls "$collective") > 0)) || { cat report && false; }
    done
    (($(count_auto_calls '.*') == $(count_calls '.*' .)))
}

write_rules() {
    cat >rules <<'END'
xchg-rules 1
alltoall ranks=4
0 bruck:radix=2
9 linear:batch=1
65 hierarchical
4097 shm
65537 vendor
alltoallv ranks=4 density=0.5
0 tuna:radix=2
9 padded
17 shm
65537 vendor
allgather ranks=4
0 bruck
9 ring
neighbor_allgather ranks=4
0 shm
9 naive
end
END
}

@test "all collectives give the right data, with any datatypes and topologies" {
    for job in 'mpich 2' 'sanitize 3'; do
        # shellcheck disable=SC2086 # two words
        run_preloaded $job XCHG_PRELOAD_AFTER=1 all_collectives layouts in_place zero_counts special_types topologies \
            point_to_point free_order pending_idup session finalize_callback
        assert_all_collectives_intercepted
    done
}

@test "a communicator's handle can be reused, and its delete callbacks can call collectives" {
    for build in mpich sanitize; do
        run_preloaded "$build" 2 XCHG_PRELOAD_AFTER=1 reused_handle
        (($(count_auto_calls alltoall) == 4 && $(count_calls alltoall 'being freed') == 6))
    done
}

@test "a datatype element can exceed 2 GiB" {
    run_preloaded openmpi 2 '' large_element
    (($(count_auto_calls alltoallv) == 1))
}

@test "rules are followed, in a program that traps floating-point exceptions" {
    write_rules
    run_preloaded openmpi 5 'XCHG_RULES=rules XCHG_PRELOAD_AFTER=1' floating_point_traps zero_counts sizes topologies
    for choice in alltoall={bruck,linear,hierarchical,shm,vendor} alltoallv={tuna,padded} allgather=ring neighbor_allgather=naive; do
        (($(count_calls "${choice%=*}" " ${choice#*=}.*by rule") > 0))
    done
}

@test "rules are read in a locale with a decimal comma" {
    localedef -i de_DE -f ISO-8859-1 ./de_DE || skip "no locale sources"
    write_rules
    run_preloaded mpich 2 'XCHG_RULES=rules LOCPATH=.' comma_locale zero_counts
    (($(count_calls alltoallv 'by rule') == 3))
}

@test "ranks on different nodes do not use shared memory" {
    run_preloaded mpich 2 MPIR_CVAR_NUM_CLIQUES=2 zero_counts
    (($(count_calls alltoall ' shm') == 0 && $(count_auto_calls alltoall) == 3))
}

@test "the report says why calls went to the vendor" {
    run_preloaded sanitize 4 '' subgroups repeated_edges
    # A half's first 7 calls include 3 of alltoall.
    (($(count_calls alltoall 'too few calls on') == 3 && $(count_calls alltoall intercommunicator) == 12))
    (($(count_auto_calls alltoall) == 9 + 12 && $(count_calls neighbor_alltoall 'repeated edges') == 5))
}

@test "threads can call concurrently" {
    run_preloaded openmpi 2 '' threads
    (($(count_auto_calls alltoall) == 3 * 27))
}

@test "short-lived communicators leak nothing, and are not set up repeatedly" {
    run_preloaded openmpi 2 '' short_lived_comms
    # Half are congruent to the world. Of the others, only the first gets a team.
    (($(count_auto_calls alltoallv) == 500 * 3 + 1))
}

@test "the number of teams is limited, and they need no context ids" {
    run_preloaded mpich 2 XCHG_PRELOAD_AFTER=1 exhausted_context_ids
    (($(count_auto_calls alltoall) == 1 + 32 && $(count_calls alltoall 'too many communicators') == 8))
}

@test "calls succeed when /dev/shm is full" {
    run_preloaded openmpi 3 LD_PRELOAD=libxchg_preload.so:full_shm.so sizes
    (($(count_calls alltoall .) == 32 && $(count_calls alltoall ' shm') == 0))
}

@test "one rank can load a GPU driver after the first collectives" {
    LD_LIBRARY_PATH=$root/build/test-mpich/tests/cuda run_preloaded mpich 2 XCHG_PRELOAD_AFTER=1 late_gpu_driver
    assert_all_collectives_intercepted
}

@test "invalid arguments get the vendor's error" {
    for build in mpich openmpi; do
        run_mpi_program "$build" 2 tests/mpi/preload_errors arguments >expected
        program=tests/mpi/preload_errors run_preloaded "$build" 2 '' arguments >actual
        diff expected actual
        (($(count_calls alltoall 'invalid arguments') >= 4))
    done
}

@test "a block that is too long raises a truncation error" {
    program=tests/mpi/preload_errors
    printf 'xchg-rules 1\nalltoallv ranks=2\n0 shm\nend\n' >rules
    run_preloaded sanitize 2 XCHG_RULES=rules truncation
    for arguments in '0 14 12' '0 24 12' '0 24 24' '4 24 24' '100 24 24' '100 3 3'; do
        # shellcheck disable=SC2086 # three words
        run ! run_preloaded mpich 2 '' fatal $arguments
        ((status == 14)) || grep -q 'Message truncated' report # 14 is MPI_ERR_TRUNCATE
    done
}

@test "another profiling tool sees the program's calls and no others, in either order" {
    for libraries in libxchg_preload.so:preload_tool.so preload_tool.so:libxchg_preload.so; do
        run_preloaded mpich 2 "XCHG_PRELOAD_AFTER=1 LD_PRELOAD=$libraries" free_order >trace
        [[ $(grep -o 'MPI_[A-Z][a-z_]*' trace | sort | uniq -c | xargs) == '4 MPI_Comm_free 4 MPI_Comm_split 2 MPI_Init_thread' ]]
        (($(count_auto_calls alltoall) == 2))
    done
}

@test "invalid settings end the job with status 2 and their name" {
    echo 'xchg-rules 1' >short.rules
    run -2 run_preloaded mpich 2 XCHG_RULES=short.rules sizes
    grep -q 'xchg: XCHG_RULES: short.rules' report
    run -2 run_preloaded mpich 2 XCHG_PRELOAD_AFTER=soon sizes
    grep -q 'xchg: XCHG_PRELOAD_AFTER: .*soon' report
}

@test "a library built for another MPI is rejected" {
    ln -s "$root/build/test-mpich/tools/libxchg_preload.so" foreign.so
    rank_env=LD_PRELOAD=./foreign.so run ! run_mpi_program openmpi 2 tests/mpi/preload sizes
    [[ $output == *"built for another MPI than this program's Open MPI"* ]]
}

# run_external_program BUILD COMMAND...: runs 2 preloaded ranks of a program from outside the build.
run_external_program() {
    local directory=$root/build/test-$1
    program=./$(realpath --relative-to "$directory" "$(command -v env)") run_preloaded "$1" 2 XCHG_PRELOAD_AFTER=1 "${@:2}"
}

# shellcheck disable=SC2016 # each rank's shell expands the variables
@test "Fortran programs are intercepted in each binding, and can share a call with C ranks" {
    [[ ${XCHG_TEST_MPICH:-mpicc.mpich} == mpicc.mpich && ${XCHG_TEST_OPENMPI:-mpicc.openmpi} == mpicc.openmpi ]] ||
        skip "only for the system's MPI libraries"
    has_command gfortran || skip "no Fortran compiler"
    for build in openmpi mpich; do
        for binding in MPIF_H USE_MPI USE_MPI_F08; do
            "mpif90.$build" -w -fallow-argument-mismatch "-D$binding" "$root/tests/mpi/preload_fortran.F90" -o fortran
            run_external_program "$build" ./fortran
            assert_all_collectives_intercepted
        done
        run_external_program "$build" sh -c \
            '[ "$PMI_RANK$OMPI_COMM_WORLD_RANK" = 0 ] && exec ./fortran mixed; exec "$0" fortran_peer' \
            "$root/build/test-$build/tests/mpi/preload"
        (($(count_auto_calls alltoall) == 10))
    done
}

@test "mpi4py is intercepted" {
    [[ ${XCHG_TEST_OPENMPI:-mpicc.openmpi} == mpicc.openmpi ]] || skip "only for the system's Open MPI"
    /usr/bin/python3 -c 'import mpi4py' || skip "no mpi4py"
    run_external_program openmpi /usr/bin/python3 -c '
from mpi4py import MPI
for comm in MPI.COMM_WORLD, MPI.COMM_WORLD.Dup():
    assert comm.alltoall([str(comm.rank) * 9, [comm.rank]]) == [["0" * 9, "1" * 9], [[0], [1]]][comm.rank]
    assert comm.allgather("x" * comm.rank) == ["", "x"]'
    (($(count_auto_calls 'all(toall|gather)v?') == 8))
}

@test "FFTW-MPI gives the same transform" {
    program=tests/reference/fftw_reference
    [[ -x $root/build/test-openmpi/$program ]] || skip "no FFTW-MPI"
    run_mpi_program openmpi 2 "$program" --grid 32x32 --effort measure --destroy-input >expected.csv
    run_preloaded openmpi 2 '' --grid 32x32 --effort measure --destroy-input >actual.csv
    assert_expression '(a - b) ^ 2 < 1e-18 * a * a' a="$(get_csv_column expected.csv checksum)" b="$(get_csv_column actual.csv checksum)"
    (($(count_auto_calls 'alltoallv?') > 0))
}
