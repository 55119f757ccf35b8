data = results.'closure.csv'
eval read_distinct('ranks', 'ranks')
set title 'Closure of a 20 × 20 grid, '.word(ranks, 1).' ranks on a fat tree ('.get_clock(data).')'
set xlabel 'iteration'
set ylabel 'time of the iteration (µs)'
set y2label 'data sent by all ranks (KiB)'
set ytics nomirror
set y2tics
set yrange [0:]
set y2range [0:]
set key below height 1
algorithms = 'vendor linear tuna hierarchical'
plot data using 'iteration':(select_column(has_value('algorithm', 'vendor'), 'sent_bytes') / 1024) axes x1y2 \
        with boxes linecolor rgb '#e8e8e8' title 'data sent', \
    for [i = 1:words(algorithms)] data \
        using 'iteration':(select_column(has_prefix('algorithm', word(algorithms, i)), 'time_us')) \
        linecolor rgb algorithm_color(word(algorithms, i)) pointsize 0.7 title word(algorithms, i)
