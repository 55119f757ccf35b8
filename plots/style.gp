# Settings and functions for all figures. Load the output of `xchg_report colors` first. The
# environment variables RESULTS_DIRECTORY and OUTPUT_PATH (.png, .pdf or .svg) name the files.
results = system('printf %s "$RESULTS_DIRECTORY"').'/'
output_path = system('printf %s "$OUTPUT_PATH"')
extension = output_path[strlen(output_path) - 2:]

# Functions whose names start with set_ or read_ return a command for `eval`.
set_size(width, height) = 'set terminal '.( \
    extension eq 'pdf' ? sprintf("pdfcairo size %f,%f font 'sans,11' fontscale 0.73", width / 96.0, height / 96.0) : \
    extension eq 'svg' ? sprintf("svg size %d,%d font 'sans,11' fontscale 1.25 background 'white'", width, height) : \
    sprintf("pngcairo size %d,%d font 'sans,11'", width, height)).' noenhanced; set output output_path'

set encoding utf8
eval set_size(1100, 620)
set datafile separator ','
set datafile columnheaders
set datafile missing NaN
set grid linetype 1 linecolor rgb '#e4e4e4' linewidth 0.7
set key outside right top Left reverse
set style data linespoints
set style fill solid 0.85 border

# An algorithm has the color algorithm_color(spec); its variants differ in dashes, points or fill.
# These line types are for series that are not algorithms, such as sizes or densities.
do for [i = 1:8] {
    set linetype i linecolor rgb word('#440154 #3b528b #21918c #5ec962 #c2b500 #8c6d31 #636363 #bdbdbd', i) \
        linewidth 2 pointtype 3 + i
}
set linetype cycle 8
set style line 100 linecolor rgb algorithm_color('vendor') dashtype 2 linewidth 1
set style line 101 linecolor rgb algorithm_color('naive') dashtype 2 linewidth 1.5
vendor_line = "1 linestyle 100 title 'vendor'"
naive_line = "1 linestyle 101 title 'naive'"

# Row filters, as in `using 'bytes':(select_column(has_value('algorithm', 'vendor'), 'time_us'))`.
has_value(name, text) = strcol(name) eq text
has_prefix(name, text) = strstrt(strcol(name), text) == 1
select_column(condition, name) = condition ? column(name) : NaN

get_first_field(text) = text[1:strstrt(text.':', ':') - 1]
get_suffix(text, key) = text[strstrt(text, key) + strlen(key):]

# The value of a parameter of the row's algorithm: get_parameter('radix') is 4 for bruck:radix=4.
get_parameter(key) = real(get_first_field(get_suffix(strcol('algorithm'), key.'=')))

# Whether the row's algorithm has the name and all the parameters of `spec`.
has_parameters(text) = text eq '' || (strstrt(strcol('algorithm').':', ':'.get_first_field(text).':') > 0 && \
    has_parameters(get_suffix(text.(strstrt(text, ':') ? '' : ':'), ':')))
matches_spec(spec) = get_first_field(strcol('algorithm')) eq get_first_field(spec) && \
    has_parameters(spec[strlen(get_first_field(spec)) + 2:])

# Stores the distinct values of a column of `data` in `variable`, as words in order of appearance.
append_distinct(list, text) = strstrt(' '.list, ' '.text.' ') ? list : list.text.' '
read_distinct(variable, name) = sprintf( \
    "%s = ''; stats [*:*][*:*] data using (%s = append_distinct(%s, strcol('%s')), 0) nooutput", \
    variable, variable, variable, name)
find_word(list, text) = sum [position = 1:words(list)] (word(list, position) eq text) * position

# The clock of a table's times, for the title: real, simulated or oversubscribed.
get_clock(file) = system("grep -o -m1 -E ',(real|simulated|oversubscribed),' '".file."' | tr -d ,")

format_power_of_two(exponent) = sprintf('%d %s', 2**(exponent % 10), word('B KiB MiB GiB', exponent / 10 + 1))

# A logarithmic axis of block sizes, with ticks at 2^first_exponent and then at each factor of 2^step.
set_size_axis(first_exponent, step) = "set logscale x 2; set xlabel 'block size'; set xtics (); ". \
    sprintf('set for [e = %d:30:%d] xtics add (format_power_of_two(e) 2**e)', first_exponent, step)

# The x coordinate of bar `index` of `count` in the group at `center`, for `set boxwidth 0.8 / count`.
get_bar_x(center, index, count) = center + 0.8 * (index - (count + 1) / 2.0) / count
