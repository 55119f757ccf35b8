#include "benchmarks/output/charts.h"

#include "common/results/gnuplot.h"
#include "common/results/palette.h"

#include <errno.h>

constexpr int CHART_WIDTH = 1000;
constexpr int CHART_HEIGHT = 640;
constexpr size_t ALL_SIZES = SIZE_MAX;

static void write_plot_command(const struct gnuplot *plot, const struct series *series,
                               const char *command)
{
    const struct algorithm *previous = nullptr;
    int dash_type = 1;
    fputs(command, plot->script);
    for (size_t i = 0; i < series->bench_case->algorithms.count; i++) {
        const struct spec *spec = series->results[i].algorithm->spec;
        /* Variants of one algorithm have the same color, so they differ in dash type. */
        dash_type = spec->algorithm == previous ? dash_type + 1 : 1;
        previous = spec->algorithm;
        fprintf(plot->script, "%s '-' with lines linecolor rgb '%s' dashtype %d title ",
                i ? "," : "", get_algorithm_color(spec->name), dash_type);
        gnuplot_write_string(plot, spec->name);
    }
    fputc('\n', plot->script);
}

static void write_call_times(FILE *script, const struct result *result, bool is_3d)
{
    for (int i = 0; i < result->counts.iteration_count; i++) {
        fprintf(script, "%d ", i + 1);
        if (is_3d)
            fprintf(script, "%zu ", result->bytes);
        fprintf(script, "%g\n", result->call_us[i]);
    }
    fputs(is_3d ? "\n\n" : "", script);
}

/* `size_index` is ALL_SIZES for the 3-D chart. A null `path` draws in the terminal. */
static bool draw_chart(const struct series *series, size_t size_index, const char *path,
                       struct error *error)
{
    const struct benchmark_case *bench_case = series->bench_case;
    bool is_3d = size_index == ALL_SIZES;
    struct gnuplot plot;
    if (!gnuplot_open(&plot, path, CHART_WIDTH, CHART_HEIGHT, error))
        return false;
    fprintf(plot.script, "set title '%s, rank 0, %s, %s clock'\n", bench_case->benchmark->name,
            is_3d ? "all sizes" : format_size(get_size_results(series, size_index)->bytes).text,
            get_clock_name(bench_case->job->clock));
    fputs("set key below\nset xlabel 'call'\nset xrange [0:]\n", plot.script);
    fputs(is_3d ? "set ylabel 'bytes'\nset zlabel 'time (us)' rotate\nset logscale yz\n"
                : "set ylabel 'time (us)'\nset yrange [0:]\n",
          plot.script);
    write_plot_command(&plot, series, is_3d ? "splot" : "plot");
    for (size_t algorithm = 0; algorithm < bench_case->algorithms.count; algorithm++) {
        for (size_t i = 0; i < series->size_count; i++)
            if (is_3d || i == size_index)
                write_call_times(plot.script, &get_size_results(series, i)[algorithm], is_3d);
        fputs("e\n", plot.script);
    }
    return gnuplot_close(&plot, error);
}

/* Uses OSU's file names, PROGRAM-SIZE.png and PROGRAM3D0.png. Later series add their index. */
static bool write_chart_files(const struct series *series, int series_index, const char *extension,
                              struct error *error)
{
    const char *program = program_invocation_short_name;
    bool ok = true;
    for (size_t i = 0; ok && i < series->size_count; i++) {
        size_t bytes = get_size_results(series, i)->bytes;
        char *path = series_index
                         ? string_format("%s-%zu-%d.%s", program, bytes, series_index, extension)
                         : string_format("%s-%zu.%s", program, bytes, extension);
        ok = draw_chart(series, i, path, error);
        free(path);
    }
    char *path = string_format("%s3D%d.%s", program, series_index, extension);
    ok = ok && draw_chart(series, ALL_SIZES, path, error);
    free(path);
    return ok;
}

bool draw_charts(const struct series *series, int series_index, struct error *error)
{
    const struct chart_formats *formats = &series->bench_case->job->settings.charts;
    if (series->size_count == 0)
        return true;
    for (size_t i = 0; formats->tty && i < series->size_count; i++)
        if (!draw_chart(series, i, nullptr, error))
            return false;
    return (!formats->png || write_chart_files(series, series_index, "png", error)) &&
           (!formats->pdf || write_chart_files(series, series_index, "pdf", error));
}
