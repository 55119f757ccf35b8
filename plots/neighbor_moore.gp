data = results.'neighbor_moore.csv'
eval read_distinct('ranks', 'ranks')
eval read_distinct('grids', 'workload')
eval set_size(1400, 1050)
set multiplot layout 3,2 margins 0.055,0.99,0.13,0.925 spacing 0.05,0.115 \
    title 'Neighborhood allgather on Moore grids, '.word(ranks, 1).' ranks, 60 per node (modelled)'
set xrange [1.3:20.7]
set yrange [0:]
set xtics () rotate by 45 right scale 0 font ',9'
set for [e = 2:20] xtics add (format_power_of_two(e) e)
set grid noxtics
set offsets 0, 0, graph 0.03, 0
set boxwidth 0.8 / 3

specs = 'halving cascade:pack=yes cascade:pack=no'
titles = 'halving cascade cascade:pack=no'
# The row of naive precedes the others of its grid and size.
get_speedup(spec, grid) = (naive_us = matches_spec('naive') ? column('model_us') : naive_us, \
    naive_us / select_column(has_value('workload', grid) && matches_spec(spec), 'model_us'))

do for [g = 1:words(grids)] {
    grid = word(grids, g)
    shape = get_suffix(grid, ':')
    set title sprintf('r = %s, d = %s', get_suffix(shape, ':'), get_first_field(shape)) offset 0,-0.7
    set xlabel (g > 4 ? 'block size' : '')
    set ylabel (g % 2 ? 'speedup over naive' : '')
    if (g == 1) { set key at screen 0.5,0.005 center bottom vertical maxrows 1 } else { unset key }
    plot for [i = 1:3] data using (get_bar_x(log(column('bytes')) / log(2), i, 3)):(get_speedup(word(specs, i), grid)) \
            with boxes fillstyle solid (i == 3 ? 0.25 : 0.85) linewidth 1 \
            linecolor rgb algorithm_color(word(specs, i)) title word(titles, i), \
        @naive_line
}
unset multiplot
