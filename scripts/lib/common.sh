# shellcheck shell=bash
# Sourced by every script: error messages, packages, compilers, builds and MPI launches.

export LC_ALL=C
unset MAKEFLAGS
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

log_message() { printf '%s\n' "$*" >&2; }

exit_with_usage_error() {
    log_message "xchg: $*"
    exit 2
}

# Prints the comment at the top of the running script if the first argument is -h or --help.
print_help_if_requested() {
    case ${1-} in -h | --help)
        sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
        exit 0
        ;;
    esac
}

has_command() { command -v "$1" >/dev/null; }

# scripts/run and scripts/test set this variable; no other script installs packages without it.
can_install_packages() {
    [[ ${XCHG_INSTALL_PACKAGES-} == 1 ]] && has_command apt-get && { ((EUID == 0)) || has_command sudo; }
}

install_debian_packages() {
    local sudo=()
    ((EUID == 0)) || sudo=(sudo)
    log_message "Installing with ${sudo[*]:+sudo }apt-get: $*"
    "${sudo[@]}" apt-get update -qq || true
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
} >&2

# require_packages PACKAGE[=COMMAND]...: checks for Debian packages, by COMMAND if one is given, and
# installs the missing ones if allowed. Otherwise a missing COMMAND ends the script, and a library
# is only listed, since it may have been installed by other means.
require_packages() {
    local item missing=() is_command_missing=false
    for item; do
        if [[ $item == *=* ]]; then
            has_command "${item#*=}" && continue
            is_command_missing=true
        elif [[ $(dpkg-query -W -f '${Status}' "$item" 2>&1) == *' installed' ]]; then
            continue
        fi
        missing+=("${item%=*}")
    done
    ((${#missing[@]})) || return 0
    can_install_packages && install_debian_packages "${missing[@]}" && return 0
    ! "$is_command_missing" || exit_with_usage_error "install these packages (Debian names): ${missing[*]}"
    log_message "Continuing, though these packages (Debian names) may be missing: ${missing[*]}"
}

is_supported_compiler() {
    # shellcheck disable=SC2086 # CC may include options
    $1 -std=c23 -E - >/dev/null 2>&1 <<'END'
#if defined __clang__ ? __clang_major__ < 22 : __GNUC__ < 16
#error
#endif
END
}

# If the default compiler is too old, selects a supported one for CC and the MPI compiler wrappers.
select_c_compiler() {
    local compiler advice='install one (Debian: gcc-16, or clang-22 and libclang-rt-22-dev) or set CC'
    if [[ -z ${CC-} ]]; then
        is_supported_compiler gcc && return 0
        for compiler in gcc-16 cc clang clang-22; do
            if is_supported_compiler "$compiler"; then CC=$compiler && break; fi
        done
    fi
    is_supported_compiler "${CC:-gcc}" ||
        exit_with_usage_error "${CC:-gcc} is not GCC 16, clang 22 or newer, which the C23 sources need; $advice"
    export CC MPICH_CC=${MPICH_CC:-$CC} OMPI_CC=${OMPI_CC:-$CC} I_MPI_CC=${I_MPI_CC:-$CC}
}

require_build_tools() {
    select_c_compiler
    require_packages make=make
    ! has_command dpkg-query || require_packages libc6-dev
    [[ -x $root/configure && ! -e $root/.git ]] ||
        require_packages autoconf=autoconf automake=automake libtool=libtoolize pkgconf=pkg-config
}

# Sets MPICC, unless the user has, to MPICH's compiler wrapper or else to mpicc.
select_mpi_compiler() {
    if [[ -z ${MPICC-} ]]; then
        ! can_install_packages || require_packages mpich libmpich-dev
        MPICC=$(command -v mpicc.mpich || command -v mpicc) ||
            exit_with_usage_error "no MPI compiler found; set MPICC, or install mpich and libmpich-dev (Debian names)"
    fi
    has_command "$MPICC" || exit_with_usage_error "MPICC is $MPICC, which is not a command"
}

# After a `git pull`, make would rerun autoconf, but not install new auxiliary files.
generate_configure_script() {
    [[ -x $root/configure && -f $root/build-aux/ltmain.sh ]] || "$root/autogen.sh"
}

# Runs in a build directory. File descriptor 3 is the terminal.
configure_and_make() {
    if [[ ! Makefile -nt ../../configure || $(cat arguments) != "$*" ]]; then
        log_message "Building in build/${PWD##*/}" 2>&3
        rm -f arguments
        SMPI_PRETEND_CC=1 ../../configure "$@" || return
        make clean
        printf '%s\n' "$*" >arguments
    fi
    # shellcheck disable=SC2086 # a list of words
    make -j"$(nproc)" ${make_targets-}
}

# Concurrent jobs may share a source tree. Some parallel file systems have no locks.
lock_descriptor() { flock "$1" 2>/dev/null || true; }

# build_configuration NAME [CONFIGURE_ARGUMENT]...: makes $make_targets in build/NAME, and sets
# $build_directory. The log is shown only on failure.
build_configuration() {
    build_directory=$root/build/$1
    mkdir -p "$build_directory"
    (
        cd "$build_directory" || exit
        lock_descriptor 9
        {
            (lock_descriptor 8 && generate_configure_script) 8>../lock &&
                configure_and_make "${@:2}"
        } >build.log 2>&1
    ) 3>&2 9>"$build_directory/lock" && return 0
    tail -n 40 "$build_directory/build.log" >&2
    log_message "xchg: the build failed; see $build_directory/build.log"
    exit 1
}

# Builds for $MPICC, with the configure arguments in $XCHG_CONFIGURE.
build_for_mpi() {
    local name options
    MPICC=$(command -v "$MPICC")
    name=$(printf '%s' "${MPICC#/usr/bin/}" | tr -c 'A-Za-z0-9' '-' | sed 's/^-*\(mpicc-\)\{0,1\}//')
    read -r -a options <<<"${XCHG_CONFIGURE-}"
    build_configuration "$name" MPICC="$MPICC" "${options[@]}"
}

require_simgrid() { require_packages libsimgrid-dev=smpicc libxml2-utils=xmllint; }

build_for_simgrid() {
    require_build_tools
    require_simgrid
    build_configuration simgrid MPICC=smpicc --without-papi --without-hwloc
}

# find_launcher MPICC: prints the mpiexec with the same directory and suffix. Debian's mpicc and
# mpiexec are separate symbolic links that may point to different MPIs, so links are followed.
find_launcher() {
    local compiler link launcher
    compiler=$(command -v "$1")
    while [[ $compiler != */mpicc.* ]] && link=$(readlink "$compiler") && [[ $link == /* ]]; do
        compiler=$link
    done
    [[ $compiler == */mpicc.* ]] || compiler=$(dirname "$(command -v "$1")")/mpicc
    launcher=${compiler%/mpicc*}/mpiexec${compiler##*/mpicc}
    [[ -x $launcher ]] || exit_with_usage_error "no mpiexec in the directory of $1; set MPIEXEC"
    printf '%s\n' "$launcher"
}

# select_launch_command RANK_COUNT: sets the array launch_command, from $MPIEXEC (a command with
# options) or else $MPICC's launcher, which binds ranks to cores if there are enough.
select_launch_command() {
    local binding=core
    if [[ -n ${MPIEXEC-} ]]; then
        read -r -a launch_command <<<"$MPIEXEC"
    else
        launch_command=("$(find_launcher "$MPICC")") || exit
        (($1 <= $(count_cores))) || binding=none
        launch_command+=(--bind-to "$binding")
        if [[ $("${launch_command[0]}" --version 2>&1) =~ Open\ MPI|OpenRTE ]]; then
            launch_command+=(--oversubscribe --allow-run-as-root)
        fi
    fi
    launch_command+=(-n "$1")
}

# launch_mpi_job RANK_COUNT PROGRAM [ARG]...
launch_mpi_job() {
    local launch_command
    select_launch_command "$1"
    "${launch_command[@]}" "${@:2}" </dev/null
}

# Prints the number of physical cores that this process may use.
count_cores() {
    local threads_per_core core_count
    threads_per_core=$(lscpu 2>/dev/null | sed -n 's/^ *Thread(s) per core: *//p' | head -n 1)
    core_count=$(($(env -u OMP_NUM_THREADS nproc) / ${threads_per_core:-1}))
    echo $((core_count > 0 ? core_count : 1))
}
