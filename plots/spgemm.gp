data = results.'spgemm.csv'
eval read_distinct('matrices', 'workload')
# Only a generator's name contains a colon.
set title "SpGEMM's communication on a fat tree with 32 ranks per node (".get_clock(data).')'. \
    (strstrt(matrices, ':') ? "\nGenerated matrices replace SuiteSparse's, which were not found" : '')
baseline = get_clock(data) eq 'simulated' ? 'naive' : 'vendor'
set ylabel 'speedup over '.baseline
set xrange [0.5:words(matrices) + 0.5]
set yrange [0:]
set offsets 0, 0, graph 0.05, 0
set xtics scale 0
set grid noxtics
set key below height 1
set boxwidth 0.8 / 3
specs = 'halving hierarchical:inner=2 hierarchical:inner=6'
titles = 'halving hierarchical hierarchical:inner=6:outer=16'
get_x(i) = get_bar_x(find_word(matrices, strcol('workload')), i, 3)
get_speedup(i) = select_column(matches_spec(word(specs, i)), 'comm_speedup')
plot for [i = 1:3] data using (get_x(i)):(get_speedup(i)) with boxes fillstyle solid (i == 3 ? 0.25 : 0.85) \
        linewidth 1 linecolor rgb algorithm_color(word(specs, i)) title word(titles, i), \
    1 linestyle 101 title baseline, \
    for [i = 1:3] data using (get_x(i)):(get_speedup(i) > 1 ? get_speedup(i) : get_speedup(i) * 0 + 1) \
        :(sprintf('%.2f', column('comm_speedup'))) with labels offset 0,0.7 font ',10' notitle, \
    data using (get_x(2)):(0):xtic(strcol('workload').', '.strcol('ranks').' ranks') with dots notitle
