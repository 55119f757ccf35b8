#!/usr/bin/env bats
# libxchg, as an application uses it.
load ../support/cli

@test "the API reports errors, follows topologies, and advances requests across communicators and threads" {
    run_mpi_program sanitize 5 tests/mpi/library
    run_mpi_program mpich 2 tests/mpi/library
}

@test "staging is bounded, and a lack of memory is the same error on all ranks" {
    run_mpi_program openmpi 3 tests/mpi/library memory
}

@test "the manual's example builds against the installed libraries as C99 and C++, which export only xchg_ symbols" {
    local MPICC=${XCHG_TEST_OPENMPI:-mpicc.openmpi} flags library_directory
    make -s -C "$root/build/test-openmpi" DESTDIR="$PWD/stage" install-libLTLIBRARIES \
        install-includeHEADERS install-pkgconfigDATA install-man3
    sed -n '/^\.EX/,/^\.EE/{/^\.E/d;s/\\-/-/g;s/\\e/\\/g;p}' "$(find stage -name xchg.3)" >example.c
    library_directory=$(dirname "$(find stage -name libxchg.a)")
    local -x PKG_CONFIG_PATH=$library_directory/pkgconfig PKG_CONFIG_SYSROOT_DIR=stage
    local -x LD_LIBRARY_PATH=$PWD/$library_directory
    read -r -a flags < <(pkg-config --cflags --libs xchg)
    "$MPICC" -std=c99 -Wall -Wextra -Wpedantic -Werror example.c "${flags[@]}" -o shared
    "${MPICC/mpicc/mpicxx}" -DOMPI_SKIP_MPICXX -Wall -Werror -x c++ example.c "${flags[@]}" -o cxx
    read -r -a flags < <(pkg-config --static --cflags --libs xchg)
    "$MPICC" example.c "${flags[@]/#-lxchg/-l:libxchg.a}" -o static
    for program in shared cxx static; do
        [[ $(launch_mpi_job 3 "./$program") == 'success: 101' ]]
    done
    nm -g --defined-only -j "$library_directory/libxchg.a" >symbols
    nm -D --defined-only -j "$library_directory/libxchg.so" >>symbols
    [[ $(grep -c '^xchg_alltoall$' symbols) == 2 ]]
    run -1 grep -v -e '^xchg_' -e '^$' -e '\.o:$' symbols
}
