data = results.'torus.csv'
set title 'Allgather of 64 KiB blocks on square tori ('.get_clock(data).')'
set xlabel 'side of the torus'
set ylabel 'time (µs)'
set logscale y
set xtics 1

# The busiest link carries ceil((P - 1) / 4) blocks at 12500 bytes per microsecond.
get_bound_us(ranks, bytes) = ceil((ranks - 1) / 4.0) * bytes / 12500.0
specs = 'vendor ring torus:pattern=parity torus:pattern=shorter'
array titles = ['vendor', 'ring', "torus, the paper's tree", 'torus']
plot for [i = 1:4] data using (sqrt(column('ranks'))):(select_column(matches_spec(word(specs, i)), 'time_us')) \
        linecolor rgb algorithm_color(word(specs, i)) dashtype 1 + (i == 3) title titles[i], \
    data using (sqrt(column('ranks'))):(get_bound_us(column('ranks'), column('bytes'))) \
        with lines linetype 7 dashtype 3 title 'bound, 100 Gb/s links'
