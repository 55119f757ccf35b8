data = results.'alltoallv-scaling.csv'
set title 'Alltoallv of uniform random counts up to 16 B, on a fat tree ('.get_clock(data).')'
set logscale xy 2
set xlabel 'ranks, 32 per node'
set ylabel 'time (µs)'
specs = 'vendor padded twophase tuna:radix=4:lengths=apart tuna:radix=4:lengths=inline hierarchical:radix=4'
plot for [spec in specs] data using 'ranks':(select_column(matches_spec(spec), 'time_us')) \
    linecolor rgb algorithm_color(spec) dashtype 1 + (strstrt(spec, 'inline') > 0) title spec
