# An x axis with a group of bars for each rank count and random graph in `data`.
eval read_distinct('rank_counts', 'ranks')
eval read_distinct('graphs', 'workload')
get_group(ranks, graph) = (find_word(rank_counts, ranks) - 1) * words(graphs) + find_word(graphs, graph)
get_graph_bar_x(index, count) = get_bar_x(get_group(strcol('ranks'), strcol('workload')), index, count)
set xrange [0.4:words(rank_counts) * words(graphs) + 0.6]
set xtics () scale 0
do for [ranks in rank_counts] {
    do for [graph in graphs] { set xtics add (sprintf("%s\n%s", get_suffix(graph, ':'), ranks) get_group(ranks, graph)) }
}
set xlabel 'density and ranks' offset 0,-0.7
set grid noxtics
set yrange [0:]
