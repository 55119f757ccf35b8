data = results.'auto_neighbor.csv'
densities = '0.05 0.1 0.2 0.4'
set title "Best of auto's candidates: neighborhood allgather, 600 ranks on 10 nodes (modelled)"
set ylabel 'speedup over naive'
set logscale y 2
eval set_size_axis(3, 3)
get_speedup(i, bandwidth) = select_column(has_value('density', word(densities, i)) && has_value('memory_gbps', bandwidth), 'speedup')
plot [8:262145] [1:32] \
    for [i = 1:4] data using 'bytes':(get_speedup(i, '0')) linetype i title 'density '.word(densities, i), \
    for [i = 1:4] data using 'bytes':(get_speedup(i, '100')) with lines linetype i dashtype 2 notitle, \
    NaN with lines linecolor 'black' dashtype 2 title '100 GB/s per node'
