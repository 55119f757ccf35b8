radices = results.'alltoallv-radix.csv'
batches = results.'alltoallv-batch.csv'
set multiplot layout 1,2 margins 0.07,0.98,0.27,0.86 spacing 0.09,0 \
    title 'Alltoallv of uniform random counts, 128 ranks on a fat tree ('.get_clock(radices).')'
set logscale x 2
set ylabel 'time (µs)'
set yrange [0:]
select_parameter(spec, key) = matches_spec(spec) ? get_parameter(key) : NaN

set key at screen 0.27,0.01 center bottom
set title 'tuna, 32 ranks per node'
set xlabel 'radix'
plot for [size in '256 8'] for [lengths in 'apart inline'] radices \
    using (select_parameter('tuna:lengths='.lengths, 'radix')):(select_column(has_value('bytes', size), 'time_us')) \
    linecolor rgb algorithm_color('tuna') dashtype 1 + (lengths eq 'inline') pointtype (size eq '8' ? 6 : 5) \
    title 'up to '.size.' B, lengths='.lengths

set key at screen 0.77,0.01 center bottom
set title 'up to 64 B, 8 ranks per node'
set xlabel 'batch'
plot for [spec in 'linear hierarchical:form=staggered hierarchical:form=coalesced'] batches \
    using (select_parameter(spec, 'batch')):'time_us' \
    linecolor rgb algorithm_color(spec) dashtype 1 + (strstrt(spec, 'staggered') > 0) title spec
unset multiplot
