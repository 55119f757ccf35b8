# shellcheck shell=bash
# Loaded by every file of tests/cli. Each test starts in its own empty directory.

bats_require_minimum_version 1.5.0
# shellcheck source=scripts/lib/common.sh
source "$BATS_TEST_DIRNAME/../../scripts/lib/common.sh"

# MPI libraries do not free all their memory, so only the unit tests and the tools check for leaks.
export ASAN_OPTIONS=verify_asan_link_order=0
unset MPIEXEC XCHG_RULES XCHG_INSTALL_PACKAGES

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# run_mpi_program BUILD RANKS PROGRAM [ARG]...: BUILD is mpich, openmpi or sanitize (Open MPI, with ASan and
# UBSan). PROGRAM is a benchmark, or a path in the build. MPICH is slow with more ranks than cores.
# $rank_env holds NAME=VALUE words for the ranks alone. Its LD_PRELOAD names a library of the build
# without the directory, since the loader would split that at a space.
run_mpi_program() {
    local directory=$root/build/test-$1 program=$3 MPICC=${XCHG_TEST_OPENMPI:-mpicc.openmpi} variables
    [[ $1 != mpich ]] || MPICC=${XCHG_TEST_MPICH:-mpicc.mpich}
    [[ $program == */* ]] || program=benchmarks/$program
    mapfile -t variables < <(xargs -r -n 1 <<<"${rank_env-}")
    launch_mpi_job "$2" env ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0" "${variables[@]}" \
        LD_LIBRARY_PATH="$directory/tools:$directory/tests/mpi${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" \
        "$directory/$program" "${@:4}"
}

# run_with_fault FAULT BUILD RANKS PROGRAM [ARG]...: see tests/mpi/faults.c.
run_with_fault() {
    rank_env="XCHG_FAULT=$1 LD_PRELOAD=faults.so" run_mpi_program "${@:2}"
}

# run_tool NAME [ARG]...: a program of tools/, under the sanitizers.
run_tool() { "$root/build/test-sanitize/tools/$1" "${@:2}"; }

run_simulation() { "$root/scripts/simulate" "$@"; }

# write_single_use_launcher COMMAND: writes ./launcher, which runs COMMAND once and fails afterwards.
# With it scripts/tune takes one measurement, however busy the machine is.
write_single_use_launcher() {
    printf '#!/bin/sh\nmkdir launcher.used && exec %s "$@"\n' "$1" >launcher
    chmod +x launcher
}

skip_without_data() { [[ -d ${XCHG_DATA-} ]] || skip "no reference data"; }

# get_csv_column FILE COLUMN [COLUMN=VALUE]...: prints COLUMN of the matching rows. Cells must
# not contain commas.
get_csv_column() {
    awk -F, -v column_name="$2" -v conditions="${*:3}" '
        NR == 1 { for (i = 1; i <= NF; i++) column_index[$i] = i; if (!(column_name in column_index)) exit 1; next }
        {
            count = split(conditions, condition, " ")
            for (t = 1; t <= count; t++) {
                separator = index(condition[t], "=")
                if ($column_index[substr(condition[t], 1, separator - 1)] != substr(condition[t], separator + 1)) next
            }
            print $column_index[column_name]
        }' "$1"
}

# assert_all_rows_valid FILE ROWS: the CSV has at least ROWS rows, and each passed its check.
assert_all_rows_valid() {
    [[ $(get_csv_column "$1" valid | sort -u) == pass ]] && (($(get_csv_column "$1" valid | wc -l) >= $2))
}

# assert_expression 'a < 2 * b' a=1 b=2: compares real numbers.
assert_expression() {
    local expression=$1 assignment assignments=()
    shift
    for assignment; do
        [[ $assignment == *=?* ]] || return 1
        assignments+=(-v "$assignment")
    done
    awk "${assignments[@]}" "BEGIN { exit !($expression) }" || { echo "not $expression: $*" && false; }
}

# assert_usage_error TEXT COMMAND...: exit status 2 and one `xchg:` message, which contains TEXT.
# shellcheck disable=SC2154 # `run` sets stderr
assert_usage_error() {
    run --separate-stderr -2 "${@:2}"
    [[ $(grep -c '^xchg: ' <<<"$stderr") == 1 && $stderr == *"$1"* ]] ||
        { echo "expected one message with '$1' in: $stderr" && false; }
}
