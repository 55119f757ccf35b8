#!/usr/bin/env bats

load ../support/cli

@test "every parser survives seeded mutations of its seed inputs, under the sanitizers" {
    for target in "$root"/tests/fuzz/*.c; do
        name=$(basename "$target" .c)
        echo "$name"
        "$root/build/test-sanitize/tests/fuzz/${name}_fuzz_replay" "$root/tests/fuzz/seeds/$name"/*
    done
}

@test "numbers are parsed and printed the same in a locale with a decimal comma" {
    localedef -i de_DE -f ISO-8859-1 ./de_DE || skip "no locale sources"
    [[ $(env LOCPATH="$PWD" LC_ALL=de_DE locale decimal_point) == , ]]
    env LOCPATH="$PWD" LC_ALL=de_DE ASAN_OPTIONS=detect_leaks=0 "$root/build/test-sanitize/tests/unit/base_test"
}
