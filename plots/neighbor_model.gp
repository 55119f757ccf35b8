data = results.'neighbor_model.csv'
eval read_distinct('rank_counts', 'ranks')
eval read_distinct('graphs', 'workload')
eval set_size(1400, 1300)
set multiplot layout words(graphs), words(rank_counts) margins 0.07,0.975,0.1,0.935 spacing 0.065,0.06 \
    title "Neighborhood allgather on random graphs, 60 ranks per node (modelled)\n" \
    .'Points: the cost model on the schedule. Lines: the max-rate model.'
eval set_size_axis(0, 3)
set xtics font ',9'
set xrange [0.8:2.5e6]
set logscale y 10
set format y '%.0e'
unset key

specs = 'naive halving cascade:pack=yes cascade:pack=no'
titles = 'naive halving cascade cascade:pack=no'
get_seconds(i, name) = \
    select_column(has_value('ranks', ranks) && has_value('workload', graph) && matches_spec(word(specs, i)), name) / 1e6

do for [graph in graphs] {
    do for [ranks in rank_counts] {
        is_last_row = graph eq word(graphs, words(graphs))
        is_first_column = ranks eq word(rank_counts, 1)
        set title sprintf('density %s, %s ranks', get_suffix(graph, ':'), ranks) offset 0,-0.7
        set xlabel (is_last_row ? 'block size' : '')
        set ylabel (is_first_column ? 'latency (s)' : '')
        if (is_last_row && is_first_column) {
            set key at screen 0.5,0.005 center bottom vertical maxrows 2
        } else { unset key }
        plot for [i = 1:4] data using 'bytes':(get_seconds(i, 'model_us')) with points linewidth 1 pointsize 0.8 \
                pointtype 0 + word('7 2 9 8', i) linecolor rgb algorithm_color(word(specs, i)) title word(titles, i), \
            for [i = 1:3] data using 'bytes':(get_seconds(i, 'form_us')) with lines linewidth 1.3 \
                linecolor rgb algorithm_color(word(specs, i)) title word(titles, i).', max-rate'
    }
}
unset multiplot
