#include "tools/report/chart.h"

#include "common/base/statistics.h"
#include "tools/report/labels.h"

#include <string.h>

static void write_curve_style(FILE *script, const struct curve *curve)
{
    static const int point_types[] = {7, 5, 9, 13, 11, 4, 6, 8, 12, 10, 2, 1, 3};
    fprintf(script, " linecolor rgb '%s' linewidth 2", curve->color);
    if (curve->kind == CURVE_HIGHLIGHT)
        fputs(" pointtype 6 pointsize 2", script);
    else if (curve->kind == CURVE_LIMIT)
        fputs(" dashtype 2", script);
    else
        fprintf(script, " dashtype %d", 1 + curve->dash_index % 5);
    if (curve->kind == CURVE_DATA)
        fprintf(script, " pointtype %d pointsize 0.9",
                point_types[(size_t)curve->style_index % ARRAY_SIZE(point_types)]);
}

/* Elides the middle of a long label, because specs differ at their ends. */
static void write_label(const struct gnuplot *plot, const char *label)
{
    size_t length = strlen(label);
    if (length <= MAX_LABEL_LENGTH) {
        gnuplot_write_string(plot, label);
        return;
    }
    size_t head_length = MAX_LABEL_LENGTH / 3;
    const char *tail = label + length - (MAX_LABEL_LENGTH - head_length - 3);
    while (head_length > 0 && (label[head_length] & 0xC0) == 0x80) /* a UTF-8 continuation byte */
        head_length--;
    while ((*tail & 0xC0) == 0x80)
        tail++;
    char *elided = string_format("%.*s...%s", (int)head_length, label, tail);
    gnuplot_write_string(plot, elided);
    free(elided);
}

struct range {
    double min, max;
};

static struct range find_y_range(const struct chart *chart)
{
    struct range range = {.min = chart->is_y_ratio ? 1 : INFINITY, .max = chart->is_y_ratio};
    for (size_t c = 0; c < chart->curve_count; c++) {
        for (size_t i = 0; i < chart->curves[c].points.count; i++) {
            range.min = fmin(range.min, chart->curves[c].points.items[i].y.value);
            range.max = fmax(range.max, chart->curves[c].points.items[i].y.value);
        }
    }
    return (struct range){.min = fmin(range.min, range.max), .max = range.max > 0 ? range.max : 1};
}

static void set_frame(const struct gnuplot *plot, const struct frame *frame)
{
    fprintf(plot->script,
            "set lmargin at screen %g\nset rmargin at screen %g\n"
            "set bmargin at screen %g\nset tmargin at screen %g\n"
            "set border linecolor rgb '#606060'\nset grid linetype 1 linecolor rgb '#e0e0e0'\n",
            frame->left, frame->right, frame->bottom, frame->top);
}

constexpr int MAX_X_TICKS = 6;
constexpr int AXIS_LENGTH_IN_CHARACTERS = 46;

static struct range set_size_axis(FILE *script, struct range sizes)
{
    int first = (int)floor(log2(sizes.min));
    int last = (int)ceil(log2(sizes.max));
    fputs("set logscale x 2\nset xtics (", script);
    for (int power = first; power <= last; power += (last - first) / MAX_X_TICKS + 1)
        fprintf(script, "%s'%s' %.17g", power > first ? ", " : "",
                format_size((size_t)1 << MIN(power, 62)).text, exp2(power));
    fputs(")\n", script);
    return (struct range){.min = exp2(first - 0.4), .max = exp2(last + 0.4)};
}

/* Puts ticks at measured values, omitting those that would overlap their predecessor. */
static struct range set_value_axis(FILE *script, const double *sorted, size_t count)
{
    double min = sorted[0];
    double max = sorted[count - 1];
    bool is_logarithmic = min > 0 && max >= 4 * min;
    double span = is_logarithmic ? log(max / min) : max > min ? max - min : fmax(fabs(max), 1);
    fprintf(script, "%sset xtics (", is_logarithmic ? "set logscale x\n" : "");
    double previous = min;
    for (size_t i = 0; i < count; i++) {
        char label[32];
        int length = snprintf(label, sizeof label, "%.*g", sorted[i] < 1 ? 2 : 8, sorted[i]);
        double distance = is_logarithmic ? log(sorted[i] / previous) : sorted[i] - previous;
        if (i > 0 && distance < span * (length + 1) / AXIS_LENGTH_IN_CHARACTERS)
            continue;
        fprintf(script, "%s'%s' %.17g", i > 0 ? ", " : "", label, sorted[i]);
        previous = sorted[i];
    }
    fputs(")\n", script);
    double margin = span / 25;
    return is_logarithmic ? (struct range){.min = min / exp(margin), .max = max * exp(margin)}
                          : (struct range){.min = min - margin, .max = max + margin};
}

/* A size of 0 cannot appear on the logarithmic size axis. */
static bool is_plotted(const struct chart *chart, const struct point *point)
{
    return !isnan(point->x) && (!chart->is_x_bytes || point->x > 0);
}

static struct range set_x_axis(const struct gnuplot *plot, const struct chart *chart)
{
    ARRAY(double) values = {};
    for (size_t c = 0; c < chart->curve_count; c++)
        for (size_t i = 0; i < chart->curves[c].points.count; i++)
            if (is_plotted(chart, &chart->curves[c].points.items[i]))
                APPEND(values, chart->curves[c].points.items[i].x);
    if (values.count == 0)
        APPEND(values, 1);
    sort_doubles(values.items, values.count);
    struct range range = {.min = values.items[0], .max = values.items[values.count - 1]};
    range = chart->is_x_bytes ? set_size_axis(plot->script, range)
                              : set_value_axis(plot->script, values.items, values.count);
    free(values.items);
    fprintf(plot->script, "set xrange [%.17g:%.17g]\n", range.min, range.max);
    gnuplot_write_command(plot, "set xlabel", chart->x_label);
    return range;
}

/* By default gnuplot labels only powers of ten, which leaves a narrow range without ticks. */
static void set_y_axis(FILE *script, struct range range, const char *unit)
{
    static const double mantissas_by_density[][9] = {
        {1}, {1, 2, 5}, {1, 1.5, 2, 3, 5, 7}, {1, 1.2, 1.5, 2, 3, 4, 5, 6, 8}};
    if (range.min == 0) {
        fprintf(script, "set yrange [%g:%g]\nset format y '%%.7g'\n", -range.max / 25,
                range.max * 1.1);
        return;
    }
    double min = range.min / 1.25;
    double max = range.max * 1.25;
    double decades = log10(max) - log10(min);
    const double *mantissas = mantissas_by_density[decades > 3.5   ? 0
                                                   : decades > 1.5 ? 1
                                                   : decades > 0.8 ? 2
                                                                   : 3];
    fprintf(script, "set logscale y\nset yrange [%g:%g]\nset ytics (", min, max);
    const char *separator = "";
    for (int power = (int)floor(log10(min)); power <= log10(max); power++) {
        for (size_t i = 0; i < ARRAY_SIZE(*mantissas_by_density) && mantissas[i] > 0; i++) {
            double value = mantissas[i] * pow(10, power);
            fprintf(script, "%s'%.7g%s' %g", separator, value, unit, value);
            separator = ", ";
        }
    }
    fputs(")\n", script);
}

static void write_points(FILE *script, const struct curve *curve, struct range x_range,
                         double min_y)
{
    for (size_t i = 0; i < curve->points.count; i++) {
        struct estimate y = curve->points.items[i].y;
        if (curve->kind == CURVE_CONSTANT)
            fprintf(script, "%.17g %g %g %g\n%.17g %g %g %g\n", x_range.min, y.value, y.value,
                    y.value, x_range.max, y.value, y.value, y.value);
        else
            fprintf(script, "%.17g %g %g %g\n", curve->points.items[i].x, y.value,
                    fmax(y.low, min_y), y.high);
    }
    fputs("e\n", script);
}

void draw_line_chart(const struct gnuplot *plot, const struct chart *chart)
{
    static const char *const plot_styles[] = {[CURVE_DATA] = "linespoints",
                                              [CURVE_CONSTANT] = "lines",
                                              [CURVE_LIMIT] = "lines",
                                              [CURVE_HIGHLIGHT] = "points"};
    FILE *script = plot->script;
    set_frame(plot, &chart->frame);
    struct range x_range = set_x_axis(plot, chart);
    struct range y_range = find_y_range(chart);
    set_y_axis(script, y_range, chart->is_y_ratio ? "x" : "");
    gnuplot_write_command(plot, "set ylabel", chart->y_label);
    if (chart->has_legend)
        fprintf(script,
                "set key at screen %g,%g left top Left reverse vertical maxcols 1 samplen 3\n",
                chart->frame.right + 0.005, chart->frame.top);
    else
        fputs("unset key\n", script);
    fputs("set errorbars 0\nunset pointintervalbox\nplot NaN notitle", script);
    const struct curve *end = chart->curves + chart->curve_count;
    for (const struct curve *curve = chart->curves; curve < end; curve++) {
        fprintf(script, ", '-' with yerrorbars notitle linecolor rgb '%s' pointsize 0",
                curve->color);
        fprintf(script, ", '-' using 1:2 with %s title ", plot_styles[curve->kind]);
        write_label(plot, curve->label);
        write_curve_style(script, curve);
    }
    fputc('\n', script);
    /* Each curve's data is read twice: for its error bars and for its line. */
    for (size_t i = 0; i < 2 * chart->curve_count; i++)
        write_points(script, &chart->curves[i / 2], x_range, y_range.min / 2);
    fputs("reset\n", script);
}

/* The name is a label, because gnuplot would interpret a tick's text as a format string. */
static void draw_bar(const struct gnuplot *plot, const struct chart *chart, size_t index,
                     double max_value)
{
    const struct curve *curve = &chart->curves[index];
    if (chart->has_legend) {
        fputs("set label ", plot->script);
        write_label(plot, curve->label);
        fprintf(plot->script, " at graph 0, first %zu right offset -1,0\n", index);
    }
    if (curve->points.count == 0)
        return;
    struct estimate bar = curve->points.items->y;
    double high = fmin(bar.high, max_value);
    fprintf(plot->script,
            "set object rectangle from 0,%g to %g,%g front fillcolor rgb '%s' fillstyle solid "
            "noborder\n"
            "set arrow from %g,%zu to %g,%zu nohead front linewidth 2 linecolor rgb '#a0a0a0'\n"
            "set label '%s%s' at %g,%zu left offset 0.5,0 front\n",
            (double)index - 0.35, bar.value, (double)index + 0.35, curve->color, bar.low, index,
            high, index, format_number(bar.value).text, chart->is_y_ratio ? "x" : "", high, index);
}

void draw_bar_chart(const struct gnuplot *plot, const struct chart *chart)
{
    double max = find_y_range(chart).max;
    double decade = pow(10, floor(log10(max)));
    double tick_step = decade * (max < 1.5 * decade ? 0.5
                                 : max < 3 * decade ? 1
                                 : max < 7 * decade ? 2
                                                    : 5);
    set_frame(plot, &chart->frame);
    fprintf(
        plot->script,
        "set xrange [0:%g]\nset yrange [%g:-0.6]\nunset ytics\nunset key\nset format x '%%.7g'\n"
        "set xtics %g\n",
        1.4 * max, (double)chart->curve_count - 0.4, tick_step);
    gnuplot_write_command(plot, "set xlabel", chart->y_label);
    for (size_t i = 0; i < chart->curve_count; i++)
        draw_bar(plot, chart, i, 1.1 * max);
    fputs("plot -1\nreset\n", plot->script);
}

void chart_free(struct chart *chart)
{
    for (size_t i = 0; i < chart->curve_count; i++)
        free(chart->curves[i].points.items);
}
