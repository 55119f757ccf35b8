data = results.'neighbor_planning.csv'
load 'plots/graph_bars.gp'
set title "Planning a neighborhood allgather on random graphs, 60 ranks per node\n" \
    ."(real CPU time of one rank; excludes gathering the graph)"
set ylabel 'planning time (s)'
set key inside left top
set boxwidth 0.8 / 2
specs = 'halving cascade'
get_seconds(spec) = (select_column(matches_spec(spec), 'prepare_us') + column('build_us') + column('bind_us')) / 1e6
plot for [i = 1:2] data using (get_graph_bar_x(i, 2)):(get_seconds(word(specs, i))) with boxes linewidth 1 \
    linecolor rgb algorithm_color(word(specs, i)) title word(specs, i)
