#!/usr/bin/env bats
# shellcheck disable=SC2154 # `run` sets stderr

load ../support/cli

fixture=$BATS_TEST_DIRNAME/fixtures/format1.csv
cases=$BATS_TEST_DIRNAME/fixtures/report
logs=${XCHG_DATA-}/osu_logs

run_report() { run_tool xchg_report "$@"; }

# write_lines FILE LINE...
write_lines() { printf '%s\n' "${@:2}" >"$1"; }

# get_row SIZE: prints the first row of $output for SIZE, with single spaces.
get_row() { awk -v size="$1" '$1 == size { $1 = $1; print; exit }' <<<"$output"; }

get_svg_text() { xmllint --nonet --xpath '//*[local-name()="text"]//text()' "$1"; }

@test "a CSV of format 1 opens, and converts to format 2 with the same summary" {
    run -0 run_report summary "$fixture"
    [[ $(get_row 8) == '8 0.596 0.996 1.67x shm' && $output == *'geometric mean: 1.61x'* ]]
    run_report convert "$fixture" >again.csv
    [[ $(run_report summary again.csv) == "$output" ]]
}

@test "only rows of one configuration are compared, and invalid or zero times are never the fastest" {
    write_lines t.csv benchmark,algorithm,workload,variant,ranks,bytes,time_us,low_us,high_us,valid \
        a,vendor,,,4,8,10,9,11,pass a,fast,,,4,8,5,4,6,pass a,close,,,4,8,5.5,5,6,pass \
        a,wrong,,,4,8,1,1,1,fail a,zero,,,4,8,0,0,0,pass a,other,w,,4,8,1,,, a,other,,in-place,4,8,1,,, \
        a,other,,,2,8,1,,, b,naive,,,4,8,9,,, b,other,,,4,8,3,,,
    run -0 run_report summary t.csv
    [[ $output == *'2.00x  fast ~ close'* && $output == *'3.00x  other'* ]]
    [[ $output == *'wrong at 8 B, which failed validation (t.csv:5)'* && $output == *'zero at 8 B'* ]]
    run -0 run_report summary t.csv --benchmark a --ranks 4 -A close --over close
    [[ $(get_row 8) == '8 5.50 close' ]]
}

@test "speedups refer to the vendor row of the same file" {
    write_lines one.csv benchmark,algorithm,bytes,time_us a,vendor,8,10 a,x,8,5
    write_lines two.csv benchmark,algorithm,bytes,time_us a,vendor,8,30 a,y,8,4
    run -0 run_report summary one.csv two.csv
    [[ $(get_row 8) == '8 4.00 30.00 7.50x y (two.csv)' ]]
}

@test "a log and a CSV are compared by avg_us" {
    write_lines osu.log '== Processes = 2, nodes = 1' '# OSU MPI All-to-All Personalized Exchange Latency Test v7.5' \
        '# Size       Avg Latency(us)' '8 0.30'
    run -0 run_report summary osu.log "$fixture"
    [[ $output == *'By avg_us'* && $(get_row 8) == '8 0.300 0.300 1.00x vendor (osu.log)' ]]
}

@test "plots name their units, clock and algorithms, with bars for one size" {
    write_lines app.csv benchmark,algorithm,bytes,time_us,clock fft,vendor,0,90,simulated fft,tuna,0,30,simulated
    LC_ALL=C run --separate-stderr -0 run_report plot "$fixture" app.csv -o both.svg
    [[ -z $stderr ]]
    run -0 get_svg_text both.svg
    for text in 'latency (µs)' 'speedup over vendor' '16 B' 'real clock' bruck:radix=2 'simulated clock' 3.00x; do
        [[ $output == *"$text"* ]]
    done
    run_report plot "$fixture" -o 'a b.png'
    run_report plot app.csv -o a.pdf
    [[ $(head -c 4 'a b.png') == $'\x89PNG' && $(head -c 4 a.pdf) == %PDF ]]
}

@test "of many algorithms, a plot keeps the reference and the fastest at each size" {
    write_lines t.csv benchmark,algorithm,bytes,time_us a,vendor,{1,2},99 a,late,1,98 a,late,2,1
    for radix in {2..40}; do printf "a,bruck:radix=$radix,%s,$radix\n" 1 2; done >>t.csv
    run_report plot t.csv -o t.svg
    run -0 get_svg_text t.svg
    [[ $output == *'the best 20 of 41'* && $output == *late* && $output != *radix=40* ]]
    grep -qx vendor <<<"$output"
}

@test "labels are escaped in gnuplot, XML, HTML, CSV and the terminal" {
    # shellcheck disable=SC2016 # the backquotes are test data
    label='=<i>&x_1 %n @a \n `touch made` '\'';system("touch made");'\'
    for bytes in 1 2; do
        for benchmark in curves "bars$bytes"; do
            printf '%s,"%s",%s,1,"%s\n\e\xff"\n' "$benchmark" "${label//\"/\"\"}" "$bytes" "${label//\"/\"\"}"
            echo "$benchmark,vendor,$bytes,2,"
        done
    done | cat <(echo benchmark,algorithm,bytes,time_us,host) - >t.csv
    run_report plot t.csv -o t.svg
    [[ $(xmllint --nonet --xpath 'string(/)' t.svg | grep -c -F "$label") -ge 3 && ! -e made ]]
    echo "$label" >note.txt
    run -0 run_report accept --baseline t.csv t.csv --junit t.xml --html t.html --attach note.txt
    [[ $output != *$'\e'* && $(xmllint --xpath 'string(//testsuite/@name)' t.xml) == *"$label" ]]
    [[ $(xmllint --html --xpath 'concat(count(//i), //pre)' t.html 2>/dev/null) == "0$label" ]]
    run_report convert t.csv | grep -q -F ",\"'=<i>"
}

@test "OSU logs convert without rounding" {
    skip_without_data
    for log in "$logs"/*; do
        diff <(run_report convert "$log" | get_csv_column - avg_us) <(awk '/^[0-9]+ / { printf "%.15g\n", $2 }' "$log")
    done
    run_report convert "$logs/isambardai_host_collectives.out" >mixed.csv
    [[ $(get_csv_column mixed.csv bytes benchmark=alltoall ranks=2047) == 1048576 ]]
    run_report convert "$logs/csd3_ib_allgather_64.out" --ranks 64 >given.csv
    [[ $(get_csv_column given.csv ranks benchmark=allgather | sort -u) == 64 ]]
    run_report convert "$logs/cscs_alltoall_validation_8.txt" >checked.csv
    assert_all_rows_valid checked.csv 21
}

@test "a benchmark's log and its CSV give the same times" {
    run_mpi_program mpich 2 xchg_alltoall -m 4:8 -i 5 -f -c -z -T all --csv run.csv >run.log
    run -0 run_report accept --baseline run.log run.csv --tolerance 0.01us
    [[ ${lines[-1]} == 'PASS: 6 checks: 6 within the tolerance' ]]
}

@test "a usage error prints one message, and a full disk is an error" {
    assert_usage_error 'must be a command' run_report
    assert_usage_error 'no file to read' run_report summary
    assert_usage_error 'absent.csv: No such file' run_report summary absent.csv
    assert_usage_error 'no row matches' run_report summary "$fixture" -A absent
    assert_usage_error "--over" run_report summary "$fixture" --over absent
    assert_usage_error 'name the figure' run_report plot "$fixture"
    assert_usage_error '.png, .svg or .pdf' run_report plot "$fixture" -o a.jpg
    ln -s /dev/full full.png
    run -1 run_report plot "$fixture" -o full.png
    for command in summary convert 'accept --no-baseline'; do
        # shellcheck disable=SC2086 # a command and its option
        message=$(run_report $command "$fixture" 2>&1 >/dev/full) && false
        [[ $message == 'xchg: cannot write standard output'* ]]
    done
}

# assert_converts_to LOG COLUMNS ROW...: the comma-separated COLUMNS of the converted LOG are the ROWs.
assert_converts_to() {
    local column selected=()
    run_report convert "$cases/$1" >converted.csv 2>warnings.txt
    for column in ${2//,/ }; do
        get_csv_column converted.csv "$column" >"$column.txt"
        selected+=("$column.txt")
    done
    diff <(paste -d , "${selected[@]}") <(printf '%s\n' "${@:3}") && [[ ! -s warnings.txt ]]
}

@test "logs with line prefixes, without comment marks, or of non-blocking programs convert" {
    for log in timestamp_openmpi.txt timestamp_iso.txt; do
        assert_converts_to "$log" benchmark,bytes,avg_us alltoall,1,3.1 alltoall,2,3.2 alltoall,4,3.4 alltoall,8,3.9
    done
    assert_converts_to osu_no_hash_marks.txt benchmark,bytes,avg_us allgather,1,4.1 allgather,2,4.3
    assert_converts_to osu_ialltoall.txt benchmark,mode,bytes,avg_us,overlap_percent \
        alltoall,nonblocking,4,10,55 alltoall,nonblocking,8,12,50
    assert_converts_to osu_iallgather_full.txt benchmark,mode,bytes,avg_us,min_us,max_us \
        allgather,nonblocking,4,8,6.5,9.5 allgather,nonblocking,8,10,8,12
}

@test "logs of IMB-MPI1 and nccl-tests convert" {
    columns=benchmark,ranks,bytes,avg_us,min_us,max_us
    assert_converts_to imb_alltoall.txt $columns alltoall,2,8,1.2,1.1,1.3 alltoall,2,1024,2.7,2.5,2.9 \
        alltoall,4,8,2.45,2.2,2.8 alltoall,4,1024,5.65,5,6.1
    assert_converts_to imb_multi_allgather.txt $columns multi_allgather,2,256,1.75,1.5,1.9 \
        allgather,4,256,3.85,3.1,4.3
    columns=benchmark,ranks,nodes,bytes,avg_us,valid
    assert_converts_to nccl_alltoall.txt $columns alltoall,4,2,16,21.5,pass alltoall,4,2,128,22.75,pass \
        alltoall,4,2,1024,25.6,pass
    assert_converts_to nccl_alltoall_old.txt $columns alltoall,2,1,32,12.3, alltoall,2,1,64,12.9,
}

@test "an unreadable row gives a warning, and a file of unknown format an error" {
    sed 's/^2  .*/3  4.3x/' "$cases/osu_no_hash_marks.txt" >damaged.log
    run --separate-stderr -0 run_report summary damaged.log
    [[ $stderr == 'xchg: damaged.log:4: warning: skipped a row'* ]]
    echo '{"benchmarks": []}' >other.json
    assert_usage_error 'other.json: unknown file format' run_report summary other.json
}

@test "convert --json writes numbers, escaped strings and nulls" {
    write_lines t.csv benchmark,algorithm,bytes,time_us,papi_domain,cycles 'a,"x""\y",8,1.5,user,70' a,z,9,2,,
    run -0 run_report convert --json t.csv
    [[ ${lines[0]} == '[' && ${lines[2]} == *'null}' && ${lines[3]} == ']' ]]
    [[ ${lines[1]} == '  {"format": 2, "benchmark": "a", "algorithm": "x\"\\y", "workload": null, '* ]]
    [[ ${lines[1]} == *'"bytes": 8, "avg_us": null, "time_us": 1.5, '*'"papi_domain": "user", "cycles": 70},' ]]
}

@test "summary pools neither libraries, seeds nor modes" {
    write_lines t.csv benchmark,algorithm,bytes,time_us,mpi,seed,mode a,vendor,8,10,A,1, a,vendor,8,30,B,1, \
        a,vendor,8,50,B,2, a,x,8,5,B,2, a,vendor,8,1,A,1,persistent
    run -0 run_report summary t.csv
    [[ $(get_row 8) == '8 5.00 50.00 10.00x x (B, seed 2)' && $output == *'# a, persistent'* ]]
}

@test "compare counts losses, and uses avg_us across libraries unless both start by clock" {
    header=benchmark,algorithm,bytes,time_us,avg_us,mpi,start
    write_lines a.csv $header a,vendor,8,10,2,Z, a,vendor,16,10,4,Z, a,vendor,32,10,4,Z,
    write_lines b.csv $header a,vendor,8,30,16,A, a,vendor,16,30,2,A, a,shm,8,1,1,A,
    run -0 run_report compare a.csv b.csv
    [[ $(get_row 8) == '8 2.00 16.00 8.00x' && $(get_row 32) == '32 4.00 - -' && $output == *'[2] b.csv, A'* ]]
    [[ $output == *'By avg_us'*'geometric mean: 2.00x; slower at 1 of 2 sizes'*'Omitted'* ]]
    cat a.csv b.csv | sed 's/,$/,clock/' >both.csv
    run -0 run_report compare both.csv
    [[ $(get_row 8) == '8 10.00 30.00 3.00x' && $output == *'[1] Z'* ]]
    assert_usage_error 'no two files' run_report compare a.csv
}

@test "PAPI events appear in summary, convert and plot" {
    write_lines t.csv benchmark,algorithm,bytes,time_us,papi_domain,perf::FAULTS \
        a,vendor,8,2,user+kernel,0 a,vendor,16,2,user+kernel,12.5
    run_report convert "$fixture" t.csv >all.csv
    [[ $(get_csv_column all.csv perf::FAULTS benchmark=a bytes=16) == 12.5 ]]
    run -0 run_report summary all.csv
    [[ $output == *'perf::FAULTS'*'12.50  user+kernel  vendor'* ]]
    run_report plot all.csv --y perf::FAULTS -o t.svg
    [[ $(get_svg_text t.svg) == *'PAPI domain: user+kernel'* ]]
    assert_usage_error "no row has a value for 'cycles'" run_report plot t.csv --y cycles -o t.svg
}

@test "plot sweeps a parameter, the ranks or the density" {
    header=benchmark,algorithm,workload,density,ranks,bytes,time_us
    for radix in 2 4 16; do
        write_lines "radix$radix.csv" $header alltoall,vendor,,,16,8,9 "alltoall,bruck:radix=$radix,,,16,8,$radix"
    done
    run_report plot radix*.csv --x radix --y speedup -o radix.svg
    [[ $(get_svg_text radix.svg | grep -c -x -e vendor -e bruck -e radix -e 16) == 4 ]]
    write_lines ranks.csv $header alltoall,bruck:radix=2,,,4,8,1 alltoall,bruck:radix=8,,,64,8,3
    run_report plot ranks.csv --x ranks --y busbw -o ranks.svg
    [[ $(get_svg_text ranks.svg | grep -c -x -e bruck -e 64 -e 'bus bandwidth (GB/s)') == 3 ]]
    write_lines density.csv $header n,naive,random:0.1,0.1,64,8,1 n,naive,random:0.4,0.4,64,8,3
    run_report plot density.csv --x density -o density.svg
    [[ $(get_svg_text density.svg | grep -c -x -e naive -e 0.4 -e 'n, random, 64 ranks.*') == 3 ]]
    assert_usage_error "no row has a numeric value for 'batch'" run_report plot ranks.csv --x batch -o t.svg
}

@test "an algorithm has one color in every plot, and a label may start with an apostrophe" {
    write_lines one.csv benchmark,algorithm,bytes,time_us a,shm,8,1 "a,'tis,8,2"
    write_lines two.csv benchmark,algorithm,bytes,time_us a,bruck,{8,16},1 a,shm:x=1,{8,16},2
    run_report colors >colors.gp
    color=$(gnuplot colors.gp -e "set print '-'; c = algorithm_color('shm')" \
        -e "print sprintf('rgb(%3d, %3d, %3d)', c >> 16, (c >> 8) & 255, c & 255)")
    for name in one two; do
        run_report plot $name.csv -o $name.svg
        grep -q -F "$color" $name.svg
    done
    get_svg_text one.svg | grep -q -x "'tis"
}
