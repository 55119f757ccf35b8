data = results.'spgemm_random.csv'
eval read_distinct('ranks', 'ranks')
eval read_distinct('workloads', 'workload')
densities = '0.05 0.1 0.2 0.4 0.6'
shape_count = words(workloads) / words(densities)
is_simulated = get_clock(data) eq 'simulated'
baseline = is_simulated ? 'naive' : 'vendor'
eval set_size(1400, 520)
set multiplot layout 1,words(densities) margins 0.05,0.99,0.2,0.84 spacing 0.032,0 \
    title sprintf('SpGEMM of random matrices of i × j and j × k, %s, %s ranks (%s)', \
        is_simulated ? 'communication only' : 'whole kernel', word(ranks, 1), get_clock(data))
stats data using 'speedup' nooutput
set yrange [0:1.1 * STATS_max]
set xrange [0.4:shape_count + 0.6]
set grid noxtics
set boxwidth 0.8 / 2

# A workload starts with random:IxJ: and the workloads are ordered by density, then by shape.
get_shape(index) = get_first_field(get_suffix(word(workloads, index), ':'))
set xtics () scale 0 font ',9'
set for [s = 1:shape_count] xtics add (get_shape(s)[1:strstrt(get_shape(s), 'x') - 1] s)
set xlabel 'i = k, with j = '.get_suffix(get_shape(1), 'x')
get_shape_index(panel) = find_word(workloads, strcol('workload')) - (panel - 1) * shape_count

specs = 'halving cascade'
do for [panel = 1:words(densities)] {
    set title 'density '.word(densities, panel)
    set ylabel (panel == 1 ? 'speedup over '.baseline : '')
    if (panel == 1) { set key at screen 0.5,0.01 center bottom vertical maxrows 1 } else { unset key }
    plot for [i = 1:2] data using (get_bar_x(get_shape_index(panel), i, 2)) \
            :(select_column(matches_spec(word(specs, i)), 'speedup')) \
            with boxes linewidth 1 linecolor rgb algorithm_color(word(specs, i)) title word(specs, i), \
        1 linestyle 101 title baseline
}
unset multiplot
