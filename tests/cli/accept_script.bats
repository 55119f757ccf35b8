#!/usr/bin/env bats
# scripts/accept
# shellcheck disable=SC2154 # `run` sets stderr

load ../support/cli

run_accept_script() {
    PATH=$root/build/test-mpich/benchmarks:$root/build/test-mpich/tools:$PATH \
        MPICC=${XCHG_TEST_MPICH:-mpicc.mpich} "$root/scripts/accept" --installed --ranks 2 \
        --launches 1 --retests 1 --pause 0 --baseline 'the baseline.csv' "$@" -- -m 64:128 -i 2 -x 0
}

# run_accept_with_fault FAULT [OPTION]...: see tests/mpi/faults.c.
run_accept_with_fault() {
    ln -sf "$root/build/test-mpich/tests/mpi/faults.so" .
    MPIEXEC="$(find_launcher "${XCHG_TEST_MPICH:-mpicc.mpich}") -genv XCHG_FAULT $1 -genv LD_PRELOAD ./faults.so" \
        run_accept_script "${@:2}"
}

redact_text() {
    # shellcheck source=scripts/lib/environment.sh
    source "$root/scripts/lib/environment.sh"
    redact_environment <<<"$1"
}

@test "invalid requests exit with status 2 before anything runs" {
    assert_usage_error 'the baseline.csv does not exist' run_accept_script --output out
    assert_usage_error 'does not exist' "$root/scripts/accept" --baseline absent.csv
    assert_usage_error 'mutually exclusive' run_accept_script --no-baseline --save-baseline
    assert_usage_error "--ranks: '1' is not an integer of at least 2" run_accept_script --ranks 1
    assert_usage_error 'not a tolerance' run_accept_script --no-baseline --output out --tolerance 5
    touch 'the baseline.csv'
    assert_usage_error 'exists' run_accept_script --save-baseline --output out
    assert_usage_error 'not an empty directory' run_accept_script --output .
    [[ ! -e out ]]
}

@test "a baseline is saved without credentials, and later runs are compared with it" {
    run -1 run_accept_with_fault flip --save-baseline --output invalid
    [[ $output == *'failed validation'* && ! -e 'the baseline.csv' ]]

    FI_PROVIDER_HINT=one OMPI_MCA_demo_auth_key=hunter2 \
        MPIEXEC="$(find_launcher "${XCHG_TEST_MPICH:-mpicc.mpich}") -genv TOKEN hunter2" \
        run -0 run_accept_script --save-baseline --output first
    assert_all_rows_valid 'the baseline.csv' 8
    grep -q 'FI_PROVIDER_HINT=one' first/report.html
    run -1 grep -r hunter2 first 'the baseline.csv.environment'

    echo 'UCX_saved_by_1_0_token=hunter2' >>'the baseline.csv.environment'
    run -0 run_accept_script --output second --tolerance 1e9us
    grep -q -e '^-FI_PROVIDER_HINT=one' second/report.html
    run -1 grep -r hunter2 second
}

@test "a slower size is retested, and then fails" {
    echo benchmark,algorithm,bytes,time_us,ranks >'the baseline.csv'
    printf 'alltoall,vendor,64,%s,2\n' 1.0 1.1 1.2 1.0 1.1 1.2 1.0 1.1 >>'the baseline.csv'
    run -1 run_accept_with_fault late --output out --tolerance 1000us --launches 2
    [[ $output == *'testing again'* && -s out/launches/alltoall_3.csv ]]
    [[ $(xmllint --xpath 'count(//failure)' out/junit.xml) == 1 ]]
}

@test "an inconclusive verdict uses all retests, and gives exit status 3" {
    mkdir bin
    cat >bin/xchg_report <<'END'
#!/bin/sh
exit 3
END
    cat >bin/launcher <<'END'
#!/usr/bin/env bash
[[ ${*: -2:1} != --csv ]] || echo rows >"${*: -1}"
END
    chmod +x bin/*
    touch baseline.csv
    PATH=$PWD/bin:$PATH MPIEXEC=launcher run -3 "$root/scripts/accept" --installed --baseline baseline.csv \
        --launches 1 --retests 2 --pause 0 --output out
    [[ $(echo out/launches/alltoall_*.csv) == 'out/launches/alltoall_1.csv '*'_2.csv '*'_3.csv' ]]
}

@test "credentials are redacted from settings and launcher options" {
    while read -r line; do
        [[ $(redact_text "$line") == *'<redacted>'* && $(redact_text "$line") != *hunter2* ]] ||
            { redact_text "$line" && false; }
    done <<'END'
OMPI_MCA_demo_auth_key=hunter2
OMPI_MCA_orte_precondition_transports=hunter2
OMPI_MCA_mca_base_env_list=A=1;DATABASE=hunter2
I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS=--export=DATABASE=hunter2
UCX_STATS=user=me,password=hunter2
FI_SERVER=https://me:hunter2@host/path
FI_SERVER=https://me:hunter2?x@hunter2@host/path
FI_SERVER=https://host/path?id=hunter2
FI_SERVER=me:hunter2@host
Launcher: mpirun -x TOKEN=hunter2 -n 2
Launcher: mpirun -x DATABASE=hunter2
Launcher: mpirun -xDATABASE=hunter2
Launcher: mpirun -x UCX_SERVER=https://me:hunter2@host
Launcher: mpirun --mca demo_auth_key hunter2
Launcher: mpirun --mca mca_base_env_list A=1;DATABASE=hunter2
Launcher: mpiexec -genv DATABASE hunter2
Launcher: mpiexec -env DATABASE=hunter2
Launcher: mpiexec --env=DATABASE=hunter2
Launcher: srun --export=ALL,DATABASE=hunter2
Launcher: srun --export ALL,DATABASE=hunter2
Launcher: srun --exclusive DATABASE=hunter2
Launcher: srun --container-image=docker://me:hunter2@host/image
Launcher: aprun -e DATABASE=hunter2
Launcher: env DATABASE=hunter2 mpiexec
Launcher: env -i DATABASE=hunter2 mpiexec
Launcher: launch --token hunter2
Launcher: launch --password=hunter2
Launcher: sshpass -p hunter2 ssh login mpiexec
END
}

@test "ordinary settings and launcher options are not redacted" {
    expected='Launcher: mpirun -x UCX_TLS=rc,sm -genv FI_PROVIDER tcp --mca btl self,tcp --map-by ppr:2:node:pe=4 -H a:2,b:2
Launcher: srun --cpu-bind=cores -p batch --mpi=pmix --export=ALL
XCHG_ALLTOALL=bruck:radix=4
LOADEDMODULES=gcc/16:openmpi/5.0'
    diff <(redact_text "$expected") - <<<"$expected"
}

@test "credentials that a launcher echoes are redacted from its log" {
    source "$root/scripts/lib/environment.sh"
    [[ $(MPIEXEC='mpirun -x TOKEN=hunter2' OMPI_MCA_mca_base_env_list='A=1;B=swordfish' \
        redact_log <<<'bad value hunter2; B is swordfish; 1 error') == 'bad value <redacted>; B is <redacted>; 1 error' ]]
}

@test "an installation has xchg_accept and a man page for each program" {
    make -C "$root/build/test-openmpi" install prefix="$PWD/prefix" >install.log 2>&1
    run -0 prefix/bin/xchg_accept --no-baseline --ranks 2 --launches 1 -- -m 8:8 -i 2 -x 0 --runs 1
    assert_all_rows_valid results/local/accept-*/results.csv 4
    for program in prefix/bin/*; do
        grep -q '^\.SH SYNOPSIS' "prefix/share/man/man1/${program##*/}.1"
    done
    grep -q 'save\\-baseline' prefix/share/man/man1/xchg_accept.1
}
