data = results.'neighbor_density.csv'
eval read_distinct('ranks', 'ranks')
set title 'Neighborhood allgather of 8 B blocks on random graphs, '.word(ranks, 1).' ranks ('.get_clock(data).')'
set xlabel 'density'
set ylabel 'speedup over naive'
set logscale y 2
set xrange [0:0.75]
set yrange [0.5:32]
plot for [spec in 'hierarchical halving cascade'] data \
        using (real(get_suffix(strcol('workload'), ':'))):(select_column(matches_spec(spec), 'speedup')) \
        linecolor rgb algorithm_color(spec) title spec, \
    @naive_line
