data = results.'neighbor_memory.csv'
load 'plots/graph_bars.gp'
set multiplot layout 1,2 margins 0.07,0.98,0.23,0.86 spacing 0.08,0 \
    title 'Mean auxiliary memory per rank: neighborhood allgather of 1 MiB blocks, 60 ranks per node (modelled)'
set ylabel 'memory (MiB)'
set offsets 0, 0, graph 0.05, 0
set boxwidth 0.8 / 3
specs = 'halving cascade:pack=yes cascade:pack=no'
titles = 'halving cascade cascade:pack=no'
array columns = ['forward_bytes', 'mean_aux_bytes']
array panel_titles = ['blocks held for forwarding', 'staging buffers, including packing']
get_mebibytes(i) = select_column(matches_spec(word(specs, i)), columns[panel]) / 2**20
do for [panel = 1:2] {
    set title panel_titles[panel]
    if (panel == 1) { set key at screen 0.5,0.01 center bottom vertical maxrows 1 } else { unset key }
    plot for [i = 1:3] data using (get_graph_bar_x(i, 3)):(get_mebibytes(i)) with boxes fillstyle solid (i == 3 ? 0.25 : 0.85) \
            linewidth 1 linecolor rgb algorithm_color(word(specs, i)) title word(titles, i), \
        for [i = 1:3] data using (get_graph_bar_x(i, 3)):(get_mebibytes(i)) \
            :(sprintf(get_mebibytes(i) < 9.95 ? '%.1f' : '%.0f', get_mebibytes(i))) with labels offset 0,0.6 font ',9' notitle
}
unset multiplot
