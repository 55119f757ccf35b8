data = results.'planning.csv'
benchmarks = 'alltoall alltoall alltoall alltoallv allgather allgather neighbor_allgather'
algorithms = 'linear bruck hierarchical tuna bruck torus hierarchical'
select_series(i, name) = \
    select_column(has_value('benchmark', word(benchmarks, i)) && matches_spec(word(algorithms, i)), name)
series_style = "linecolor rgb algorithm_color(word(algorithms, i)) dashtype 1 + (i > 4) " \
    ."title word(benchmarks, i).' '.word(algorithms, i)"
set multiplot layout 1,2 margins 0.08,0.97,0.24,0.92 spacing 0.1,0 title 'Planning cost of one rank (real)'
set logscale x 2
set logscale y 10
set xtics 1, 4
set xlabel 'ranks'
set ylabel 'CPU time to prepare, build and bind (ms)'
set key at screen 0.5,0.01 center bottom vertical maxrows 3
plot for [i = 1:7] data \
    using 'ranks':((select_series(i, 'prepare_us') + column('build_us') + column('bind_us')) / 1000) @series_style
set ylabel 'peak memory (MiB)'
unset key
plot for [i = 1:7] data using 'ranks':(select_series(i, 'peak_bytes') / 2**20) @series_style
unset multiplot
