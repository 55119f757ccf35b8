/* The `plot` command: one figure with a row of charts per sweep. Without --y, a row shows latency
 * on the left and speedup on the right. */
#include "common/base/text_file.h"
#include "common/results/palette.h"
#include "tools/report/chart.h"
#include "tools/report/commands.h"
#include "tools/report/sweeps.h"

#include <string.h>
#include <strings.h>

/* In pixels. */
constexpr int CHART_WIDTH = 440;
constexpr int CHART_HEIGHT = 320;
constexpr int Y_AXIS_WIDTH = 120;
constexpr int X_AXIS_HEIGHT = 64;
constexpr int TITLE_HEIGHT = 66;
constexpr int LEGEND_SAMPLE_WIDTH = 80;
constexpr int CHARACTER_WIDTH = 9;
constexpr int LINE_HEIGHT = 22;

/* Keeps the figure below the PNG terminal's maximum height of 32767 pixels. */
constexpr size_t MAX_SWEEPS = 50;

enum y_kind { Y_TIME, Y_SPEEDUP, Y_BANDWIDTH, Y_OVERLAP, Y_EVENT };

struct y_axis {
    enum y_kind kind;
    const char *name;
};

struct figure {
    struct gnuplot plot;
    struct x_axis x_axis;
    struct y_axis y_axis;
    bool adds_speedup; /* a second chart in each row */
    int legend_width, width, height;
    int row_top; /* of the next row, from the figure's top */
};

/* Any other name is a PAPI event. Null is time. */
static struct y_axis parse_y_axis(const char *name)
{
    static const char *const names[] = {[Y_TIME] = "time",
                                        [Y_SPEEDUP] = "speedup",
                                        [Y_BANDWIDTH] = "busbw",
                                        [Y_OVERLAP] = "overlap"};
    for (enum y_kind kind = 0; kind < Y_EVENT; kind++)
        if (!name || strcasecmp(name, names[kind]) == 0)
            return (struct y_axis){.kind = kind, .name = names[kind]};
    return (struct y_axis){.kind = Y_EVENT, .name = name};
}

/* The value is NaN if the entry has none. */
static struct estimate get_y_value(const struct entry *entry, struct y_axis axis)
{
    const struct timing *row = entry->row;
    switch (axis.kind) {
    case Y_TIME:
        return entry->time;
    case Y_SPEEDUP:
        return make_point_estimate(entry->panel->reference_label ? entry->speedup : NAN);
    case Y_BANDWIDTH:
        return (struct estimate){.value = compute_bus_bandwidth(row, entry->time.value),
                                 .low = compute_bus_bandwidth(row, entry->time.high),
                                 .high = compute_bus_bandwidth(row, fmax(entry->time.low, 1e-9))};
    case Y_OVERLAP:
        return make_point_estimate(row->overlap_percent);
    default:
        return make_point_estimate(timing_get_event_count(row, axis.name));
    }
}

static char *format_y_label(const struct sweep *sweep, struct y_axis axis)
{
    constexpr size_t MAX_REFERENCE_LENGTH = 24;
    switch (axis.kind) {
    case Y_TIME:
        return string_format(TIME_AXIS_LABEL);
    case Y_SPEEDUP:
        return string_format("speedup over %s",
                             sweep->reference_label &&
                                     strlen(sweep->reference_label) <= MAX_REFERENCE_LENGTH
                                 ? sweep->reference_label
                                 : "the reference");
    case Y_BANDWIDTH:
        return string_format("bus bandwidth (GB/s)");
    case Y_OVERLAP:
        return string_format("overlap (%%)");
    default:
        return string_format("%s per call", axis.name);
    }
}

/* Returns the first entry that has a y value, or null. */
static const struct entry *find_plotted_entry(const struct sweep_curve *curve, struct y_axis axis)
{
    for (size_t i = 0; i < curve->point_count; i++)
        if (!isnan(get_y_value(curve->points[i].entry, axis).value))
            return curve->points[i].entry;
    return nullptr;
}

static size_t count_plotted_curves(const struct sweep *sweep, struct y_axis axis)
{
    size_t count = 0;
    for (size_t i = 0; i < sweep->curves.count; i++)
        count += find_plotted_entry(&sweep->curves.items[i], axis) != nullptr;
    return count;
}

/* A configuration with one size, such as an application's, is drawn as bars. */
static bool uses_bars(const struct figure *figure, const struct sweep *sweep)
{
    return figure->x_axis.kind == X_BYTES &&
           find_size_end(sweep->panel, 0) == sweep->panel->entry_count;
}

static int get_chart_height(const struct figure *figure, const struct sweep *sweep)
{
    int legend_height =
        (int)MIN(count_plotted_curves(sweep, figure->y_axis), MAX_CURVES) * LINE_HEIGHT;
    return uses_bars(figure, sweep) ? legend_height + LINE_HEIGHT
                                    : MAX(legend_height, CHART_HEIGHT);
}

struct ranked_curve {
    const struct sweep_curve *curve;
    double min_ratio_to_fastest; /* 0 for the reference */
};

static int compare_legend_order(const void *left, const void *right)
{
    const struct ranked_curve *a = left;
    const struct ranked_curve *b = right;
    int order = COMPARE_VALUES(a->min_ratio_to_fastest > 0, b->min_ratio_to_fastest > 0);
    return order ? order : COMPARE_VALUES(a->curve, b->curve);
}

static int compare_best_ratios(const void *left, const void *right)
{
    int order = COMPARE_VALUES(((const struct ranked_curve *)left)->min_ratio_to_fastest,
                               ((const struct ranked_curve *)right)->min_ratio_to_fastest);
    return order ? order : compare_legend_order(left, right);
}

/* Selects the reference, then the curves that come closest to the fastest at any x, and returns
 * their count. Bars are ordered by time, and lines by label. */
static size_t select_curves(const struct figure *figure, const struct sweep *sweep,
                            const struct sweep_curve *selected[MAX_CURVES])
{
    struct ranked_curve *ranked = allocate_array(sweep->curves.count, sizeof *ranked);
    size_t count = 0;
    for (size_t c = 0; c < sweep->curves.count; c++) {
        const struct sweep_curve *curve = &sweep->curves.items[c];
        const struct entry *entry = find_plotted_entry(curve, figure->y_axis);
        if (!entry)
            continue;
        double ratio = is_reference_row(entry->panel, entry->row) ? 0 : INFINITY;
        for (size_t i = 0; i < curve->point_count; i++)
            ratio = fmin(ratio, curve->points[i].entry->ratio_to_fastest);
        ranked[count++] = (struct ranked_curve){.curve = curve, .min_ratio_to_fastest = ratio};
    }
    qsort(ranked, count, sizeof *ranked, compare_best_ratios);
    count = MIN(count, MAX_CURVES);
    if (!uses_bars(figure, sweep))
        qsort(ranked, count, sizeof *ranked, compare_legend_order);
    for (size_t i = 0; i < count; i++)
        selected[i] = ranked[i].curve;
    free(ranked);
    return count;
}

/* The color identifies the algorithm; markers and dashes distinguish its curves. */
static void add_curve(struct chart *chart, const struct sweep_curve *source, struct y_axis axis)
{
    const struct sweep_point *first = source->points;
    struct curve curve = {.label = first->label,
                          .color = get_algorithm_color(first->entry->row->algorithm),
                          .kind = isnan(first->x) ? CURVE_CONSTANT : CURVE_DATA,
                          .style_index = (int)chart->curve_count};
    for (size_t i = 0; i < chart->curve_count; i++)
        curve.dash_index += strcmp(chart->curves[i].color, curve.color) == 0;
    for (const struct sweep_point *point = first; point < first + source->point_count; point++) {
        struct estimate y = get_y_value(point->entry, axis);
        if (!isnan(y.value))
            APPEND(curve.points, (struct point){.x = point->x, .y = y});
    }
    chart->curves[chart->curve_count++] = curve;
}

static char *format_subtitle(const struct figure *figure, const struct sweep *sweep)
{
    const struct panel *panel = sweep->panel;
    const struct entry *entry = nullptr;
    for (size_t i = 0; !entry; i++)
        entry = find_plotted_entry(&sweep->curves.items[i], figure->y_axis);
    char text[512] = "";
    if (figure->y_axis.kind == Y_EVENT)
        string_append(text, sizeof text, "mean over ranks; PAPI domain: %.40s",
                      *entry->row->papi_domain ? entry->row->papi_domain : "unknown");
    else
        string_append(text, sizeof text, "by %s", get_metric_name(panel->metric));
    if (*sweep->library)
        string_append(text, sizeof text, "; %.100s", sweep->library);
    if (uses_bars(figure, sweep) && entry->row->bytes > 0)
        string_append(text, sizeof text, "; %s", format_size(entry->row->bytes).text);
    size_t curve_count = count_plotted_curves(sweep, figure->y_axis);
    if (curve_count > MAX_CURVES)
        string_append(text, sizeof text, "; the best %zu of %zu", MAX_CURVES, curve_count);
    if (figure->x_axis.kind == X_BYTES && panel->unusable_rows.count > 0)
        string_append(text, sizeof text,
                      "; excluded for failed validation or a zero time: %zu row%s",
                      panel->unusable_rows.count, get_plural_suffix(panel->unusable_rows.count));
    return string_format("%s", text);
}

static void write_titles(const struct figure *figure, const struct sweep *sweep)
{
    char *subtitle = format_subtitle(figure, sweep);
    const char *lines[] = {sweep->title, subtitle};
    for (int i = 0; i < 2; i++) {
        fputs("set label ", figure->plot.script);
        gnuplot_write_string(&figure->plot, lines[i]);
        fprintf(figure->plot.script, " at screen %g,%g textcolor rgb '%s'\n", 20.0 / figure->width,
                1 - (double)(figure->row_top + LINE_HEIGHT * (i + 1)) / figure->height,
                i ? "#606060" : "black");
    }
    free(subtitle);
}

/* The row's width is divided among `chart_count` charts. */
static struct frame compute_frame(const struct figure *figure, const struct sweep *sweep,
                                  int chart_index, int chart_count)
{
    bool has_left_legend = uses_bars(figure, sweep);
    double pitch = (double)(figure->width - figure->legend_width) / chart_count;
    double left = (has_left_legend ? figure->legend_width : Y_AXIS_WIDTH) + chart_index * pitch;
    double right = left + pitch - (has_left_legend ? Y_AXIS_WIDTH / 2.0 : Y_AXIS_WIDTH);
    double top = figure->row_top + TITLE_HEIGHT;
    return (struct frame){.left = left / figure->width,
                          .right = right / figure->width,
                          .bottom = 1 - (top + get_chart_height(figure, sweep)) / figure->height,
                          .top = 1 - top / figure->height};
}

static void draw_sweep(struct figure *figure, const struct sweep *sweep)
{
    const struct sweep_curve *selected[MAX_CURVES];
    size_t curve_count = select_curves(figure, sweep, selected);
    bool is_bar_chart = uses_bars(figure, sweep);
    const struct y_axis axes[] = {figure->y_axis, {.kind = Y_SPEEDUP}};
    int chart_count = figure->adds_speedup && sweep->reference_label ? 2 : 1;
    write_titles(figure, sweep);
    for (int i = 0; i < chart_count; i++) {
        char *y_label = format_y_label(sweep, axes[i]);
        bool is_x_bytes = figure->x_axis.kind == X_BYTES;
        struct chart chart = {.frame = compute_frame(figure, sweep, i, chart_count),
                              .x_label = is_x_bytes ? SIZE_AXIS_LABEL : figure->x_axis.name,
                              .y_label = y_label,
                              .is_x_bytes = is_x_bytes,
                              .is_y_ratio = axes[i].kind == Y_SPEEDUP,
                              .has_legend = i == (is_bar_chart ? 0 : chart_count - 1)};
        for (size_t c = 0; c < curve_count; c++)
            add_curve(&chart, selected[c], axes[i]);
        (is_bar_chart ? draw_bar_chart : draw_line_chart)(&figure->plot, &chart);
        chart_free(&chart);
        free(y_label);
    }
    figure->row_top += TITLE_HEIGHT + get_chart_height(figure, sweep) + X_AXIS_HEIGHT;
}

static bool compute_figure_size(struct figure *figure, const struct sweep_list *sweeps,
                                struct error *error)
{
    size_t row_count = 0;
    size_t label_length = 0;
    size_t title_length = 0;
    for (const struct sweep *sweep = sweeps->items; sweep < sweeps->items + sweeps->count;
         sweep++) {
        if (count_plotted_curves(sweep, figure->y_axis) == 0 || ++row_count > MAX_SWEEPS)
            continue;
        figure->height += TITLE_HEIGHT + get_chart_height(figure, sweep) + X_AXIS_HEIGHT;
        title_length = MAX(title_length, strlen(sweep->title));
        for (size_t i = 0; i < sweep->curves.count; i++)
            label_length = MAX(label_length, strlen(sweep->curves.items[i].points->label));
    }
    figure->legend_width =
        LEGEND_SAMPLE_WIDTH + CHARACTER_WIDTH * (int)MIN(label_length, MAX_LABEL_LENGTH);
    int charts_width = (figure->adds_speedup ? 4 : 3) * (Y_AXIS_WIDTH + CHART_WIDTH) / 2;
    figure->width = MAX(charts_width + figure->legend_width,
                        CHARACTER_WIDTH * (int)MIN(title_length, 2 * MAX_LABEL_LENGTH));
    if (row_count > MAX_SWEEPS)
        return FAIL(error,
                    "%zu panels exceed the limit of %zu; select rows with -m, --benchmark, "
                    "--workload, --ranks or --nodes",
                    row_count, MAX_SWEEPS);
    return row_count > 0 ||
           FAIL(error,
                "--y: no row has a value for '%s'; expected time, speedup (requires a reference "
                "algorithm), busbw (requires the rank count), overlap or a recorded PAPI event",
                figure->y_axis.name);
}

static void draw_figure(struct figure *figure, const struct sweep_list *sweeps)
{
    fputs("set multiplot\n", figure->plot.script);
    for (size_t i = 0; i < sweeps->count; i++)
        if (count_plotted_curves(&sweeps->items[i], figure->y_axis) > 0)
            draw_sweep(figure, &sweeps->items[i]);
    fputs("unset multiplot\n", figure->plot.script);
}

static bool load_panels(const struct report_settings *settings, struct x_axis axis,
                        struct timings *set, struct panel_list *panels, struct error *error)
{
    if (!load_results(set, &settings->paths, &settings->filter, error))
        return false;
    /* A parameter sweep often has a file per value, each with a launch of the reference. */
    for (size_t i = 0; axis.kind == X_PARAMETER && i < set->count; i++)
        set->items[i].file_index = 0;
    if (!build_panels(set, &settings->filter, panels, error))
        return false;
    for (size_t i = 0; i < panels->count; i++)
        if (panels->items[i]->unusable_rows.count > 0)
            log_message("%s: rows excluded for failed validation or a zero time: %zu",
                        panels->items[i]->title, panels->items[i]->unusable_rows.count);
    return true;
}

static enum exit_status run_plot(void *context, struct error *error)
{
    const struct report_settings *settings = context;
    const char *path = settings->output_path;
    struct timings set = {};
    struct panel_list panels = {};
    struct sweep_list sweeps = {};
    struct figure figure = {.x_axis = parse_x_axis(settings->x_axis),
                            .y_axis = parse_y_axis(settings->y_axis),
                            .adds_speedup = !settings->y_axis};
    enum exit_status status = STATUS_USAGE;
    if ((path || FAIL(error, "name the figure with -o, as in -o speedup.png")) &&
        check_output_is_not_input(path, &settings->paths, error) &&
        load_panels(settings, figure.x_axis, &set, &panels, error) &&
        build_sweeps(&panels, figure.x_axis, &sweeps, error) &&
        compute_figure_size(&figure, &sweeps, error) &&
        gnuplot_open(&figure.plot, path, figure.width, figure.height, error)) {
        draw_figure(&figure, &sweeps);
        status = gnuplot_close(&figure.plot, error) ? STATUS_OK : STATUS_FAILURE;
    }
    sweeps_free(&sweeps);
    panels_free(&panels);
    timings_free(&set);
    return status;
}

static const struct option_def options[] = {
    {.letter = 'o',
     .name = "output",
     .argument = "FILE",
     .help = "the figure: .png, .svg or .pdf",
     .set = set_string,
     .offset = SETTING(output_path)},
    {.name = "x",
     .argument = "AXIS",
     .help = "bytes (default), ranks, density, or a numeric algorithm\nparameter such as radix",
     .set = set_string,
     .offset = SETTING(x_axis)},
    {.name = "y",
     .argument = "AXIS",
     .help = "time, speedup, busbw, overlap, or a PAPI event's name\n(default: time and speedup, "
             "side by side)",
     .set = set_string,
     .offset = SETTING(y_axis)},
    OVER_OPTION,
    {},
};

const struct subcommand plot_command = {
    .name = "plot",
    .usage = "RESULT... [--x AXIS] [--y AXIS] -o OUT.png",
    .summary = "Plots latency, speedup, bandwidth or PAPI counts with gnuplot.",
    .options = options,
    .run = run_plot};
