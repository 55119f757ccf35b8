data = results.'model_accuracy.csv'
stats data using (abs(column('error'))) name 'error' nooutput
stats data using 'loss' name 'loss' nooutput
set title sprintf("Modelled against simulated times: median error %.1f%% over %d cases\n", 100 * error_median, error_records) \
    .sprintf("The model's choice is at most %.1f%% slower than the best, in %d comparisons", 100 * loss_max, loss_records)
set logscale x 10
set xrange [3:3e5]
set xlabel 'simulated time (µs)'
set ylabel 'error of the modelled time (%)'
platforms = 'fattree dragonfly torus ipsc860'
plot 0 linecolor 'black' linewidth 1 notitle, \
    for [i = 1:4] data using 'simulated_us':(100 * select_column(has_value('platform', word(platforms, i)), 'error')) \
        with points linetype i linewidth 1 pointsize 0.8 title word(platforms, i)
