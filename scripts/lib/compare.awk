# The table of scripts/compare, from its rows sorted by configuration, size and speedup.
#
# Each speedup compares two times of one launch, since the machine's state can differ between
# launches. A configuration's speedup at a size is the median over launches. A library's tuned
# speedup at that size is the minimum over its configurations, and the row "fastest library" takes
# the minimum over libraries.

function store_minimum(table, key, value) {
    if (!(key in table) || value < table[key]) table[key] = value
}

function record_speedup(row, speedup) {
    if (is_default) store_minimum(default_speedups, row SUBSEP bytes, speedup)
    else is_tuned[row]
    store_minimum(tuned_speedups, row SUBSEP bytes, speedup)
}

function close_group(    median) {
    if (count == 0) return
    median = (speedups[int((count + 1) / 2)] + speedups[int(count / 2) + 1]) / 2
    record_speedup(library_row, median)
    record_speedup(fastest_row, median)
    count = 0
}

function format_geometric_mean(table, row, is_large,    size, sum, size_count) {
    for (size in sizes) {
        if ((row, size) in table && (size + 0 > 32768) == is_large) {
            sum += log(table[row, size])
            size_count++
        }
    }
    return size_count ? sprintf("%.2f", exp(sum / size_count)) : "-"
}

function print_row(row,    size, worst_size) {
    for (size in sizes)
        if ((row, size) in default_speedups &&
            (worst_size == "" || default_speedups[row, size] < default_speedups[row, worst_size]))
            worst_size = size
    printf "%s %6s %6s %6s %6.2f at %s B\n", row, format_geometric_mean(default_speedups, row, 0),
        row in is_tuned ? format_geometric_mean(tuned_speedups, row, 0) : "-",
        format_geometric_mean(default_speedups, row, 1), default_speedups[row, worst_size], worst_size
}

$2 != "changed" {
    if (group != $1 FS $2 FS $3 FS $4 FS $5 FS $6) close_group()
    group = $1 FS $2 FS $3 FS $4 FS $5 FS $6
    library_row = sprintf("%-20s %-13s %-24.24s", $1, $2, $3)
    fastest_row = sprintf("%-20s %-13s %-24s", $1, $2, "fastest library")
    if (!(fastest_row in is_listed)) is_listed[rows[++row_count] = fastest_row]
    if (!(library_row in is_listed)) is_listed[rows[++row_count] = library_row]
    bytes = $6
    sizes[bytes]
    is_default = $4 == 0 && $5 == "vendor"
    speedups[++count] = $7
    clock = $11
}

END {
    close_group()
    print "Speedup of shm (" clock " clock): geometric means over small blocks, the same against the"
    print "tuned library, and large blocks; then the worst size against default settings."
    printf "%-20s %-13s %-24s %6s %6s %6s %6s\n", "benchmark", "cores", "library", "small", "tuned",
        "large", "worst"
    for (r = 1; r <= row_count; r++) print_row(rows[r])
}
