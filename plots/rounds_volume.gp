data = results.'rounds_volume.csv'
set title 'Messages against volume: alltoall on 1024 ranks (modelled)'
set logscale x 2
set xlabel 'messages sent per rank'
set ylabel 'blocks sent per rank'
set xrange [7:1400]
set yrange [0:]
set key inside top right
select_blocks(name) = select_column(has_prefix('algorithm', name), 'blocks')
is_labeled(radix) = radix == 2 || radix == 4 || radix == 11 || radix == 32 || radix == 256 || radix == 1024
plot data using 'rounds':(select_blocks('bruck')) \
        linecolor rgb algorithm_color('bruck') pointtype 4 pointsize 0.6 title 'bruck, by radix', \
    data using 'rounds':(select_blocks('multiphase')) with points \
        linecolor rgb algorithm_color('multiphase') pointtype 2 title 'multiphase, each partition', \
    data using 'rounds':(select_blocks('hierarchical')) with points \
        linecolor rgb algorithm_color('hierarchical') pointtype 6 title 'hierarchical, 32 ranks per node', \
    data using 'rounds':(has_prefix('algorithm', 'bruck') && is_labeled(get_parameter('radix')) ? column('blocks') : NaN) \
        :(strcol('algorithm')[7:]) with labels offset -2,-1.1 textcolor rgb algorithm_color('bruck') notitle
