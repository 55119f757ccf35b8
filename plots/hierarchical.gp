data = results.'hierarchical.csv'
set title 'Alltoall on a fat tree with 32 ranks per node ('.get_clock(data).')'
eval set_size_axis(0, 1)
set xrange [7:600]
set ylabel 'speedup over vendor'
set yrange [0:]
set key below vertical maxrows 3 width 2 height 1
specs = 'bruck:radix=16 hierarchical:inner=6:first=inner hierarchical:inner=4 hierarchical:first=both:stages=2'
titles = 'bruck:radix=16 hierarchical hierarchical:inner=4 hierarchical:first=both:stages=2'
get_speedup(ranks, spec) = select_column(column('ranks') == ranks && matches_spec(spec), 'speedup')
plot for [i = 1:4] data using 'bytes':(get_speedup(256, word(specs, i))) dashtype 0 + word('1 1 2 3', i) \
        linecolor rgb algorithm_color(word(specs, i)) title '256 ranks, '.word(titles, i), \
    data using 'bytes':(get_speedup(1024, word(specs, 3))) dashtype 4 pointtype 9 pointsize 1.5 \
        linecolor rgb algorithm_color('hierarchical') title '1024 ranks, '.word(titles, 3), \
    @vendor_line
