data = results.'radix_sweep.csv'
model = results.'radix_sweep_modelled.csv'
set multiplot layout 1,3 margins 0.07,0.98,0.19,0.86 spacing 0.05,0 \
    title "Bruck's alltoall by radix, 256 ranks on 8 nodes of a fat tree"
set logscale xy 2
set xlabel 'radix'
set xrange [1.8:290]
set yrange [8:200]
select_radix(size) = matches_spec('bruck') && has_value('bytes', size) ? get_parameter('radix') : NaN
do for [size in '4 16 64'] {
    stats [*:*][*:*] data using (select_column(matches_spec('vendor') && has_value('bytes', size), 'time_us')) \
        name 'vendor' nooutput
    set title size.' B blocks'
    set ylabel (size eq '4' ? 'time (µs)' : '')
    if (size eq '4') { set key at screen 0.5,0.01 center bottom vertical maxrows 1 } else { unset key }
    plot data using (select_radix(size)):'time_us' with points pointtype 7 \
            linecolor rgb algorithm_color('bruck') title 'bruck, '.get_clock(data), \
        model using (select_radix(size)):'model_us' with lines linewidth 1 \
            linecolor rgb algorithm_color('bruck') title 'bruck, modelled', \
        vendor_mean linestyle 100 title 'vendor, '.get_clock(data)
}
unset multiplot
