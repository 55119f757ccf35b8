#!/usr/bin/env bats
# The shared heap behind MPI_Alloc_mem and malloc; see tests/mpi/heap.c.

load ../support/cli

@test "MPI_Alloc_mem is shared by default, and malloc only with XCHG_SHARED_HEAP=1" {
    for build in openmpi mpich; do
        rank_env="LD_PRELOAD=libxchg_preload.so" run_mpi_program "$build" 1 tests/mpi/heap shared private
        rank_env="LD_PRELOAD=libxchg_preload.so XCHG_SHARED_HEAP=1" \
            run_mpi_program "$build" 2 tests/mpi/heap shared shared
    done
}

# run_after_command COMMAND PLACEMENT [LAUNCHER]...: one process, after the shell command COMMAND.
run_after_command() {
    # shellcheck disable=SC2016,SC2154 # the inner shell expands $0 and $1; common.sh sets root
    timeout 60 "${@:3}" bash -c "$1"' && XCHG_SHARED_HEAP=1 LD_LIBRARY_PATH=$0/tools \
        LD_PRELOAD=libxchg_preload.so exec "$0/tests/mpi/heap" "$1" "$1"' "$root/build/test-mpich" "$2"
}

@test "allocations fall back to ordinary memory when /dev/shm is full" {
    unshare -Urm true || skip "no user namespaces"
    run_after_command 'mount -t tmpfs -o size=64m tmpfs /dev/shm && fallocate -l 47m /dev/shm/used' \
        private unshare -Urm
}

@test "the shared heap works under ulimit -v" {
    run_after_command 'ulimit -v 2000000' shared
}
