data = results.'multiphase.csv'
model = results.'multiphase_modelled.csv'
hull = results.'multiphase_hull.csv'
array partitions[3] = ['2x2x2x2x2 2x4x4 4x8 32', '2x2x2x2x2x2 4x4x4 8x8 64', '2x2x2x2x2x2x2 4x4x8 8x16 128']
get_partition(i) = word(partitions[d - 4], i)
get_name(i) = word('standard multiphase multiphase direct', i)
get_title(i) = get_name(i).(i == 2 || i == 3 ? ' '.get_partition(i) : '')
get_milliseconds(i, name) = \
    select_column(column('ranks') == 2**d && has_value('algorithm', 'multiphase:phases='.get_partition(i)), name) / 1000
select_hull(name) = select_column(column('ranks') == 2**d, name)
series_style = 'linecolor rgb algorithm_color(get_name(i)) dashtype 1 + (i == 2) title get_title(i)'

eval set_size(1400, 900)
set multiplot layout 2,3 title 'Multiphase exchange on the iPSC/860, whose constants are unverified'
set key inside bottom right font ',10'
set xlabel 'block size (B)'
set ylabel 'time (ms)'
set xrange [0:200]
do for [d = 5:7] {
    set title sprintf("d = %d, modelled by the published formula", d)
    set yrange [0:0.6 * 2**d]
    plot hull using (select_hull('from_bytes')):(column('from_us') / 1000) \
            :(column('to_bytes') - column('from_bytes')):((column('to_us') - column('from_us')) / 1000) \
            with vectors nohead linewidth 10 linecolor rgb '#d0d0d0' title 'hull', \
        for [i = 1:4] model using 'bytes':(get_milliseconds(i, 'model_us')) with lines @series_style, \
        hull using (column('from_bytes') > 0 ? select_hull('from_bytes') : NaN):(column('from_us') / 1000) \
            :(strcol('from_bytes').' B') with labels left point pointtype 7 offset 0.6,-0.7 notitle
}
eval set_size_axis(0, 2)
set xrange [0.9:290]
set logscale y 2
set key inside top left
do for [d = 5:7] {
    set title sprintf('d = %d, %s, without barriers', d, get_clock(data))
    set yrange [0.5:128]
    plot for [i = 1:4] data using 'bytes':(get_milliseconds(i, 'time_us')) @series_style
}
unset multiplot
