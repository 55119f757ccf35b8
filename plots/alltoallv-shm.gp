data = results.'alltoallv-shm.csv'
set title 'Alltoallv through shared memory, 2 ranks ('.get_clock(data).')'
eval set_size_axis(0, 4)
set xlabel 'largest block'
set ylabel 'speedup over vendor'
set yrange [0:]
# The workload of equal counts is empty.
get_speedup(distribution) = select_column(has_value('algorithm', 'shm') && has_value('workload', distribution eq 'equal' ? '' : distribution), 'speedup')
plot for [distribution in 'equal uniform normal powerlaw sparse fft2'] data using 'bytes':(get_speedup(distribution)) \
        title distribution, \
    @vendor_line
