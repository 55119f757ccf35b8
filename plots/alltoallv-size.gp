data = results.'alltoallv-size.csv'
eval read_distinct('ranks', 'ranks')
set title 'Alltoallv of uniform random counts, '.word(ranks, 1).' ranks on a fat tree ('.get_clock(data).')'
eval set_size_axis(0, 1)
set xrange [7:600]
set xlabel 'largest block'
set ylabel 'speedup over vendor'
set logscale y 2
set key below height 1
specs = 'padded twophase tuna:lengths=apart tuna:lengths=inline hierarchical:radix=4:stages=1 ' \
    .'hierarchical:radix=4:stages=2 hierarchical:radix=32:first=both:stages=2'
plot for [i = 1:words(specs)] data using 'bytes':(select_column(matches_spec(word(specs, i)), 'speedup')) \
        linecolor rgb algorithm_color(word(specs, i)) dashtype 0 + word('1 1 1 2 1 2 3', i) title word(specs, i), \
    @vendor_line
