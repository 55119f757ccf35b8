#!/usr/bin/env bats
# SpGEMM, closure and FFT: correct results with every algorithm, and checks that can fail.

load ../support/cli

single_iteration=(-i 1 -x 0 --runs 1)

# get_common_value COLUMN: prints the distinct values of COLUMN in out.csv; tests expect one.
get_common_value() { get_csv_column out.csv "$1" | sort -u | xargs; }

assert_close() { assert_expression 'a - b <= 1e-10 * b && b - a <= 1e-10 * b' "a=${1#-}" "b=${2#-}"; }

skip_without_fftw() { [[ -x $root/build/test-openmpi/benchmarks/xchg_fft ]] || skip "no FFTW"; }

@test "spgemm and closure give the reference results, at changing rank counts" {
    skip_without_data
    rank_count=1
    while read -r name _ _ _ entries norm _ pairs _; do
        [[ $entries == [0-9]* ]] || continue
        echo "$name on $rank_count ranks"
        run_mpi_program openmpi "$rank_count" xchg_spgemm --matrix "$XCHG_DATA/matrices/$name.mtx" "${single_iteration[@]}" --csv out.csv
        [[ $(get_common_value result_nnz) == "$entries" && $(get_common_value workload) == "$name" ]]
        assert_close "$(get_common_value result_norm)" "$norm"
        run_mpi_program openmpi "$rank_count" xchg_closure --matrix "$XCHG_DATA/matrices/$name.mtx" "${single_iteration[@]}" --csv out.csv
        [[ $(get_common_value result_nnz) == "$pairs" ]]
        rank_count=$((rank_count % 5 + 1))
    done <"$XCHG_DATA/matrices/expected.tsv"
}

@test "spgemm multiplies two matrices with every algorithm, on more ranks than rows" {
    printf '%%%%MatrixMarket matrix array real general\n2 3\n1\n4\n2\n5\n3\n6\n' >'a 1.mtx'
    printf '%%%%MatrixMarket matrix coordinate real general\n3 2 3\n1 1 1\n3 1 -1\n3 2 0\n' >b.mtx
    run_mpi_program sanitize 5 xchg_spgemm -A all --ranks-per-node 2 --matrix 'a 1.mtx' --matrix b.mtx --csv out.csv
    assert_all_rows_valid out.csv 5
    [[ $(get_common_value result_nnz) == 4 && $(get_common_value workload) == 'a 1*b' ]]
    assert_close "$(get_common_value result_norm)" 2.8284271247462
    # Stripes of 20, 8 and 32 bytes are padded to 32. The first two go to one rank each.
    [[ $(get_common_value padding_bytes) == 36 ]]
    run_mpi_program sanitize 5 xchg_spgemm --collective neighbor_allgatherv -A all --ranks-per-node 2 \
        --matrix 'a 1.mtx' --matrix b.mtx --csv out.csv
    assert_all_rows_valid out.csv 5
    [[ $(get_common_value padding_bytes) == 0 && $(get_common_value workload) == 'a 1*b:allgatherv' ]]
    assert_close "$(get_common_value result_norm)" 2.8284271247462
}

@test "spgemm of random matrices does not depend on the rank count" {
    operands=(--matrix random:12x90:0.4:3 --matrix random:90x7:0.2)
    run_mpi_program openmpi 1 xchg_spgemm "${operands[@]}" "${single_iteration[@]}" --csv out.csv
    expected_norm=$(get_common_value result_norm)
    assert_expression 'norm > 1' "norm=$expected_norm"
    run_mpi_program sanitize 3 xchg_spgemm "${operands[@]}" "${single_iteration[@]}" --csv out.csv
    assert_close "$(get_common_value result_norm)" "$expected_norm"
}

@test "only rank 0 needs the input file, which may be a SNAP edge list" {
    mkdir root other
    printf '# FromNodeId\tToNodeId\n0\t7\n7\t30\n30\t7\n30\t512\n' >root/edges.txt
    for case in closure:9 spgemm:4; do
        command=("$root/build/test-mpich/benchmarks/xchg_${case%:*}" --matrix edges.txt --csv out.csv)
        timeout 60 mpiexec.mpich -n 1 -wdir root "${command[@]}" : -n 1 -wdir other "${command[@]}"
        [[ $(get_csv_column root/out.csv result_nnz) == "${case#*:}" ]]
    done
}

@test "closure counts the paths of a chain, a tree and a graph with no edges" {
    run_mpi_program sanitize 5 xchg_closure -A all --ranks-per-node 2 --matrix chain:40 --csv out.csv
    assert_all_rows_valid out.csv 7
    [[ $(get_common_value result_nnz) == 780 && $(get_common_value exchanges) == 39 ]]
    run_mpi_program sanitize 3 xchg_closure --matrix tree:12 --buffers shared -A shm --csv out.csv
    [[ $(get_common_value result_nnz) == $((10 * 4096 + 2)) ]]
    run_mpi_program sanitize 3 xchg_closure --matrix chain:1 --csv out.csv
    [[ $(get_common_value result_nnz) == 0 ]]
}

@test "closure saves an iteration's counts, which xchg_alltoallv replays, and each iteration's time" {
    run_mpi_program sanitize 3 xchg_closure --matrix chain:30 -A tuna --save-counts counts.txt --counts-of 10 \
        --save-iterations iterations.csv
    [[ $(awk '!/^#/ { for (i = 1; i <= NF; i++) sum += $i } END { print sum }' FS='[ ,]' counts.txt) == 160 ]]
    [[ $(get_csv_column iterations.csv sent_bytes iteration=10 | xargs) == '160 160' ]]
    assert_expression 'a > b && b > 0' "a=$(get_csv_column iterations.csv time_us iteration=1 algorithm=vendor)" \
        "b=$(get_csv_column iterations.csv alltoallv_us iteration=1 algorithm=vendor)"
    run_mpi_program openmpi 3 xchg_alltoallv --counts file:counts.txt --csv out.csv
    [[ $(get_common_value bytes) == $(get_csv_column iterations.csv largest_bytes iteration=10 algorithm=vendor) ]]
    run -1 run_mpi_program openmpi 2 xchg_closure --matrix chain:9 --save-iterations /dev/full
    [[ $output == *'No space left'* ]]
}

@test "fft is correct with every algorithm, on uneven grids and more ranks than planes" {
    skip_without_fftw
    for options in '--grid 3x7' '--grid 67x301 --order natural' '--grid 9x2x5 --buffers shared'; do
        # shellcheck disable=SC2086 # several arguments
        run_mpi_program sanitize 4 xchg_fft -A all --ranks-per-node 3 --effort estimate $options --csv out.csv
        assert_all_rows_valid out.csv 7
    done
}

@test "fft gives the checksum of FFTW's transform of the whole grid on one rank" {
    [[ -x $root/build/test-openmpi/tests/reference/fftw_reference ]] || skip "no FFTW-MPI"
    for grid in 50x33 13x10x7; do
        run_mpi_program openmpi 1 tests/reference/fftw_reference --grid "$grid" --order natural --effort estimate >reference.csv
        run_mpi_program openmpi 3 xchg_fft --grid "$grid" --effort estimate --csv out.csv
        assert_close "$(get_common_value checksum)" "$(get_csv_column reference.csv checksum)"
    done
}

@test "each application fails a row whose exchange is wrong, and only that row" {
    skip_without_fftw
    for fault in flip nothing garble; do
        for program in 'xchg_fft --grid 16x16' 'xchg_closure --matrix chain:90' \
            'xchg_spgemm --matrix poisson:2'; do
            echo "$fault $program"
            # shellcheck disable=SC2086 # several arguments
            run -1 run_with_fault "$fault" mpich 2 $program -A shm "${single_iteration[@]}" --csv out.csv
            [[ $(get_csv_column out.csv valid | xargs) == 'fail pass' && $output == *'wrong data: vendor'* ]]
        done
    done
}

@test "bad input is rejected with its cause" {
    printf '%%%%MatrixMarket matrix coordinate real general\n%%\n2 3 1\n1 1 1e200\n' >wide.mtx
    sed 's/^2 3/2 2/' wide.mtx >huge.mtx
    assert_usage_error 'wide.mtx:3: a matrix of 2 by 3 has no square' run_mpi_program sanitize 2 xchg_spgemm --matrix wide.mtx
    assert_usage_error 'huge.mtx:3: B has 2 rows, but A (wide.mtx:3) has 3' run_mpi_program mpich 2 xchg_spgemm --matrix wide.mtx --matrix huge.mtx
    assert_usage_error 'pairs in one iteration' run_mpi_program mpich 2 xchg_closure --matrix rmat:17 --timeout 30
    assert_usage_error 'above the limit of 2 GiB' run_mpi_program mpich 2 xchg_spgemm --matrix random:900000x900000:0.5
    assert_usage_error 'the product overflows' run_mpi_program mpich 2 xchg_spgemm --matrix huge.mtx
    assert_usage_error 'wide.mtx:3: an adjacency matrix must be square' run_mpi_program sanitize 2 xchg_closure --matrix wide.mtx
    assert_usage_error 'above the limit of 22' run_mpi_program mpich 2 xchg_closure --matrix rmat:40
    assert_usage_error 'insufficient memory' run_mpi_program mpich 2 xchg_closure --matrix chain:9000000
    assert_usage_error 'has 8 iterations' run_mpi_program mpich 2 xchg_closure --matrix chain:9 --save-counts c.txt --counts-of 9
    skip_without_fftw
    assert_usage_error 'is not NxN or NxNxN' run_mpi_program mpich 2 xchg_fft --grid 64
    assert_usage_error "above MPI's limit" run_mpi_program mpich 2 xchg_fft --grid 2000000000x2000000000x2000000000
}

@test "the applications run in a simulation, where only communication takes time" {
    run_simulation fattree 40 xchg_spgemm --matrix poisson:6 -A hierarchical --csv out.csv
    assert_all_rows_valid out.csv 2
    [[ $(get_common_value result_nnz) == 352 && -z $(get_common_value gflops) ]]
    run_simulation fattree 40 xchg_closure --matrix tree:5 -A tuna --csv out.csv
    [[ $(get_common_value result_nnz) == 98 && $(get_csv_column out.csv time_us) == $(get_csv_column out.csv comm_us) ]]
    skip_without_fftw
    run_simulation fattree 40 xchg_fft --grid 50x30 -A tuna --csv out.csv
    assert_all_rows_valid out.csv 2
}
