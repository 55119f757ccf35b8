data = results.'kchannel.csv'
set title 'Alltoall of n ranks over k channels (modelled)'
set xlabel 'channels, k'
set ylabel 'steps'
set yrange [8:3000]
set logscale xy
set xtics (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30)
set xrange [0.9:33]

ranks = '60 24 11'
select_ranks(i, name) = select_column(has_value('ranks', word(ranks, i)), name)
is_suboptimal_in_paper(n, k) = 2 * k < n && n < 3 * k

plot for [i = 1:words(ranks)] data using (get_parameter('channels')):(select_ranks(i, 'step_bound')) \
        with lines linetype 7 linewidth 1 title (i == 1 ? 'bound, ceil(n(n-1)/2k)' : ''), \
    for [i = 1:words(ranks)] data using (get_parameter('channels')):(select_ranks(i, 'steps')) \
        with points linecolor rgb algorithm_color('kchannel') pointtype 3 + 2 * i title 'kchannel, n = '.word(ranks, i), \
    data using (get_parameter('channels')):(select_column(is_suboptimal_in_paper(column('ranks'), get_parameter('channels')), 'steps')) \
        with points linetype 7 linewidth 1 pointtype 6 pointsize 2.2 title '2k < n < 3k'
