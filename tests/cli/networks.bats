#!/usr/bin/env bats
# The allgathers and the schedules for particular networks, on real MPI and in the simulator.

load ../support/cli

short_run_options=(-i 2 -x 0 --runs 1)

@test "every allgather passes validation under Open MPI and the sanitizers" {
    for ranks in 2 7 12; do
        run_mpi_program sanitize "$ranks" xchg_allgather -A all -A bruck:radix=3:gaps=all \
            -A torus:shape=all:pattern=rows -A torus:segments=5:pattern=parity \
            -A mesh:shape=all:segments=1,3 -m 3:12K "${short_run_options[@]}" --csv out.csv
        assert_all_rows_valid out.csv 143
    done
}

@test "every allgather passes validation under MPICH" {
    run_mpi_program mpich 2 xchg_allgather -A all -A torus:segments=3 -m 1:4M "${short_run_options[@]}" --csv out.csv
    assert_all_rows_valid out.csv 180
    run_mpi_program mpich 6 xchg_allgather -A torus -A mesh:segments=2 -m 200K:200K -i 1 --csv out.csv
    assert_all_rows_valid out.csv 3
}

@test "allgathers pass validation in place, with derived types, shared buffers and unequal nodes" {
    for options in -l "-D vect:4:3 -l" "--buffers shared" "--ranks-per-node 4"; do
        # shellcheck disable=SC2086 # several words
        run_mpi_program sanitize 6 xchg_allgather -A all -A hierarchical:inner=2,4:gaps=all -A torus:segments=2 \
            $options -m 5:80K "${short_run_options[@]}" --csv out.csv
        assert_all_rows_valid out.csv 150
    done
}

@test "a mismatched shape is rejected, and -A all skips unsupported algorithms" {
    assert_usage_error '3x3 do not multiply to the rank count, 2' run_mpi_program mpich 2 xchg_allgather -A torus:shape=3x3
    run -0 run_mpi_program openmpi 3 xchg_alltoall -A all -m 8:8
    [[ $output == *'skipping butterfly'*'not a power of two'* ]]
}

@test "kchannel and butterfly pass validation" {
    run_mpi_program sanitize 8 xchg_alltoall -A kchannel:channels=all -A butterfly:network=all -m 3:24K \
        "${short_run_options[@]}" --csv out.csv
    assert_all_rows_valid out.csv 112
}

# Prints the maximum number of concurrently exchanging pairs, by the host's monotonic clock.
get_max_pair_count() {
    rm -f channels.log
    rank_env="XCHG_DELAY=log LD_PRELOAD=delays.so" \
        run_mpi_program openmpi 8 xchg_alltoall -A "$1" -m 64:64 -i 2 >/dev/null
    sort -n channels.log | awk '{ active += $2; if (active > max_count) max_count = active } END { print max_count }'
}

@test "at most k pairs exchange concurrently" {
    for channels in 1 2 3; do
        assert_expression 'max_count <= channels' max_count="$(get_max_pair_count "kchannel:channels=$channels")" channels="$channels"
    done
    assert_expression 'max_count > 1' max_count="$(get_max_pair_count direct)"
}

@test "the simulated torus approaches its link bandwidth bound" {
    run_simulation torus 81 xchg_allgather -A torus -m 64K:64K --csv out.csv
    assert_all_rows_valid out.csv 2
    assert_expression 'speedup > 13 && us > 104.8' speedup="$(get_csv_column out.csv speedup | tail -n 1)" \
        us="$(get_csv_column out.csv time_us | tail -n 1)"
}
