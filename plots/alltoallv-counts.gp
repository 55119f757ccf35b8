data = results.'alltoallv-counts.csv'
eval read_distinct('ranks', 'ranks')
set title 'Alltoallv of blocks up to 32 B, '.word(ranks, 1).' ranks on a fat tree ('.get_clock(data).')'
set xlabel 'distribution of the counts'
set ylabel 'speedup over vendor'
set yrange [0:]
specs = 'linear padded twophase tuna:radix=4:lengths=apart tuna:radix=4:lengths=inline hierarchical'
distributions = 'equal uniform normal powerlaw sparse fft fft2'
set xrange [0.5:words(distributions) + 0.5]
set xtics () scale 0
set for [d = 1:words(distributions)] xtics add (word(distributions, d) d)
set grid noxtics
set key below height 1
set boxwidth 0.8 / words(specs)
# The workload of equal counts is empty.
get_group(workload) = workload eq '' ? 1 : find_word(distributions, workload)
plot for [i = 1:words(specs)] data using (get_bar_x(get_group(strcol('workload')), i, words(specs))) \
        :(select_column(matches_spec(word(specs, i)), 'speedup')) with boxes fillstyle solid (i == 5 ? 0.25 : 0.85) \
        linewidth 1 linecolor rgb algorithm_color(word(specs, i)) title word(specs, i), \
    @vendor_line
