#!/usr/bin/env bats
# scripts/tune, and the functions of scripts/lib

load ../support/cli

export MPICC=${XCHG_TEST_MPICH:-mpicc.mpich} XCHG_BUILT=$root/build/test-mpich

# wait_until COMMAND...
wait_until() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || return
        sleep 0.05
    done
}

@test "scripts/tune keeps earlier measurements, and auto can follow its rules" {
    (($(count_cores) >= 2)) || skip "one core"
    echo earlier >'my rules.csv'
    write_single_use_launcher "$(find_launcher "$MPICC")"
    MPIEXEC=./launcher "$root/scripts/tune" --ranks 2 -o 'my rules'
    [[ $(<'my rules.1.csv') == earlier && ! -e 'my rules.csv.partial' ]]
    grep -q '^alltoall ranks=2 nodes=1' 'my rules'
    rank_env="'XCHG_RULES=my rules'" run_mpi_program mpich 2 xchg_alltoall -A auto -m 8:8 -i 1 --csv out.csv
    assert_all_rows_valid out.csv 2
}

@test "SIGINT and SIGTERM end scripts/tune and its job, and its rows are kept" {
    # The first launch prints a row, and the second never ends.
    cat >launcher <<'END'
#!/usr/bin/env bash
[[ ! -s rules.csv.partial ]] || { echo $$ >job.pid && exec sleep 100; }
printf '%s\n' 'a warning' format,bytes 2,64
END
    chmod +x launcher
    echo earlier >rules.csv
    for signal in INT TERM; do
        rm -f job.pid rules.csv.partial
        MPIEXEC=./launcher env --default-signal "$root/scripts/tune" --ranks 2 -o rules 3>&- &
        wait_until test -s job.pid
        kill -s "$signal" $!
        status=0
        wait $! || status=$?
        ((status == 128 + $(kill -l "$signal")))
        [[ ! -e /proc/$(<job.pid) && $(<rules.csv) == earlier ]]
        [[ $(<rules.csv.partial) == $'format,bytes\n2,64' ]]
    done
}

@test "packages are installed only on request" {
    mkdir bin
    printf '#!/bin/sh\necho "$*" >>apt.log\n' >bin/apt-get
    printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
    chmod +x bin/*
    PATH=$PWD/bin:$PATH assert_usage_error 'install these packages (Debian names): absent-package' \
        require_packages absent-package=absent-command
    [[ ! -e apt.log ]]
    PATH=$PWD/bin:$PATH XCHG_INSTALL_PACKAGES=1 require_packages absent-package=absent-command
    grep -q '^install .* absent-package$' apt.log
}

@test "an unsupported compiler is rejected with advice" {
    CC=false assert_usage_error 'false is not GCC 16, clang 22 or newer' select_c_compiler
}

@test "scripts/reproduce writes only to the local directories, and keeps earlier measurements" {
    mkdir -p scripts/figures results plots
    cp -r "$root"/scripts/{reproduce,lib} scripts
    printf '%s() { :; }\n' require_build_tools require_packages build_for_mpi >>scripts/lib/common.sh
    cat >scripts/figures/demo.sh <<'END'
measure_figure() { run_step demo echo "$VALUE"; }
draw_figure() { cp "$results_directory/demo.csv" "$plots_directory/demo.png"; }
END
    echo distributed | tee results/demo.csv >plots/demo.png
    VALUE=first scripts/reproduce
    VALUE=second scripts/reproduce
    [[ $(cat results/demo.csv plots/demo.png results/local/demo{.1,}.csv | xargs) == 'distributed distributed first second' ]]
    rm results/local/* plots/local/*
    scripts/reproduce --draw
    [[ $(<plots/local/demo.png) == distributed ]]
    VALUE=third scripts/reproduce --update
    [[ $(cat results/demo.csv plots/demo.png | xargs) == 'third third' ]]

    cat >scripts/figures/scaled.sh <<'END'
rank_counts=(600 1200)
measure_figure() { run_step scaled echo "${rank_counts[@]}"; }
draw_figure() { touch "$plots_directory/scaled.$1"; }
END
    scripts/reproduce --ranks 8,16
    [[ $(<results/local/scaled.csv) == '8 16' && ! -e results/local/demo.csv ]]
    [[ $(echo plots/local/scaled.*) == "$(echo plots/local/scaled.{pdf,png,svg})" ]]
    assert_usage_error "figure 'demo' does not accept --ranks 8" scripts/reproduce --ranks=8 demo
    assert_usage_error "--ranks is '8,'" scripts/reproduce --ranks 8, scaled
}
