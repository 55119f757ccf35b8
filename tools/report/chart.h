/* Line charts and bar charts, as gnuplot commands. */
#ifndef XCHG_TOOLS_REPORT_CHART_H
#define XCHG_TOOLS_REPORT_CHART_H

#include "common/results/gnuplot.h"
#include "tools/report/estimate.h"

constexpr size_t MAX_LABEL_LENGTH = 96;
constexpr size_t MAX_CURVES = 20;

#define SIZE_AXIS_LABEL "block size"
#define TIME_AXIS_LABEL "latency (\u00B5s)"

struct point {
    double x;
    struct estimate y; /* not negative */
};

enum curve_kind {
    CURVE_DATA,
    CURVE_CONSTANT,  /* a horizontal line at its one point's y */
    CURVE_LIMIT,     /* a dashed line without markers */
    CURVE_HIGHLIGHT, /* circles around another curve's points */
};

struct curve {
    const char *label, *color;
    enum curve_kind kind;
    int style_index; /* selects the marker */
    int dash_index;  /* 0 for a solid line */
    ARRAY(struct point) points;
};

/* The plotting area's edges, as fractions of the figure from its lower left corner. */
struct frame {
    double left, right, bottom, top;
};

struct chart {
    struct frame frame;
    const char *x_label, *y_label;
    bool is_x_bytes, is_y_ratio;
    bool has_legend; /* right of a line chart; left of a bar chart */
    struct curve curves[MAX_CURVES];
    size_t curve_count;
};

/* An axis is logarithmic unless its values include 0 or, for x, span a small range. Error bars
 * show the intervals. */
void draw_line_chart(const struct gnuplot *plot, const struct chart *chart);

/* Draws a horizontal bar for each curve's first point. */
void draw_bar_chart(const struct gnuplot *plot, const struct chart *chart);

void chart_free(struct chart *chart);

#endif
