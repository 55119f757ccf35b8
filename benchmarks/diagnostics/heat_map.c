#include "benchmarks/diagnostics/heat_map.h"

#include "common/results/gnuplot.h"

#include <math.h>

constexpr int MAX_CELLS_PER_AXIS = 128;
constexpr int MAX_LABELED_ENDPOINTS = 32;

/* A cell of `width` x `width` pairs shows their maximum, so that one slow link stays visible. */
static double get_cell_us(const struct pair_table *table, int left, int top, int width)
{
    double max_us = NAN;
    for (int a = left; a < MIN(left + width, table->endpoints->count); a++)
        for (int b = top; b < MIN(top + width, table->endpoints->count); b++)
            if (a != b)
                max_us = fmax(max_us, get_pair_us(table, a, b));
    return max_us;
}

static void label_axes(const struct gnuplot *plot, const struct endpoint_list *endpoints)
{
    const char *kind = get_endpoint_kind(endpoints);
    fprintf(plot->script,
            "set xlabel '%s'\nset ylabel '%s'\nset xrange [-0.5:%g]\nset yrange [%g:-0.5]\n"
            "set tics out nomirror\n",
            kind, kind, endpoints->count - 0.5, endpoints->count - 0.5);
    if (endpoints->count > MAX_LABELED_ENDPOINTS)
        return;
    fputs("set xtics 1 font ',8'\nset ytics 1 font ',8'\n", plot->script);
    for (int i = 0; endpoints->are_nodes && i < endpoints->count; i++) {
        char label[48];
        snprintf(label, sizeof label, "%.24s: %d", endpoints->items[i].host, i);
        fputs("set ytics add (", plot->script);
        gnuplot_write_string(plot, label);
        fprintf(plot->script, " %d)\n", i);
    }
}

/* The color range includes the slow-pair threshold, so only outliers get the darkest colors. */
static void draw_panel(const struct gnuplot *plot, const struct pair_table *table,
                       const char *clock_name)
{
    int endpoint_count = table->endpoints->count;
    int width = (endpoint_count - 1) / MAX_CELLS_PER_AXIS + 1;
    double median_us = fmax(table->median_us[PAIR_INTRA_NODE], table->median_us[PAIR_INTER_NODE]);
    double max_us =
        fmax(table->threshold.factor * median_us, get_cell_us(table, 0, 0, endpoint_count));
    fputs("$map << EOD\n", plot->script);
    for (int top = 0; top < endpoint_count; top += width)
        for (int left = 0; left < endpoint_count; left += width)
            fprintf(plot->script, "%g %g %g\n%s", left + (width - 1) / 2.0, top + (width - 1) / 2.0,
                    get_cell_us(table, left, top, width),
                    left + width < endpoint_count ? "" : "\n");
    fprintf(plot->script,
            "EOD\nset title '%s, %s clock'\nset cbrange [0:%g]\nplot $map with image pixels\n",
            format_size(table->bytes).text, clock_name, max_us);
}

bool draw_heat_maps(const struct pair_table *tables, size_t table_count, const char *clock_name,
                    const char *path, struct error *error)
{
    struct gnuplot plot;
    if (!gnuplot_open(&plot, path, 720 * (int)table_count, 620, error))
        return false;
    fprintf(plot.script,
            "set multiplot layout 1,%zu\nunset key\nset size square\n"
            "set cblabel 'half a round trip (us)'\n"
            "set palette defined (0 '#f7fbff', 2 '#9ecae1', 3 '#e69f00', 4 '#a50f15')\n",
            table_count);
    label_axes(&plot, tables->endpoints);
    for (size_t i = 0; i < table_count; i++)
        draw_panel(&plot, &tables[i], clock_name);
    fputs("unset multiplot\n", plot.script);
    return gnuplot_close(&plot, error);
}
