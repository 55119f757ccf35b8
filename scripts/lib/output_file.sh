# shellcheck shell=bash
# Result files that never lose rows: the shell counterpart of common/base/output_file.h.

# create_partial_file PATH: creates the first unused of PATH.partial, PATH.2.partial, ... and prints
# its name.
create_partial_file() {
    local partial_path=$1.partial number=1
    until (set -o noclobber && : >"$partial_path") 2>/dev/null; do
        [[ -e $partial_path ]] || exit_with_usage_error "cannot write $partial_path"
        partial_path=$1.$((++number)).partial
    done
    printf '%s\n' "$partial_path"
}

# commit_csv_file PARTIAL_PATH NAME.csv: renames the partial file. An existing NAME.csv with other
# contents is kept as the first unused of NAME.1.csv, NAME.2.csv, ...
commit_csv_file() {
    local number=1
    if [[ -s $2 ]] && ! cmp -s -- "$1" "$2"; then
        while [[ -e ${2%.csv}.$number.csv ]]; do ((number++)); done
        cp -p -- "$2" "${2%.csv}.$number.csv"
        log_message "The previous $2 is now ${2%.csv}.$number.csv"
    fi
    mv -f -- "$1" "$2"
}

# concatenate_csv_files FILE...: prints a header only if it differs from the previous one.
concatenate_csv_files() {
    awk 'FNR > 1 || $0 != header { print } FNR == 1 { header = $0 }' "$@" </dev/null
}
