#include "tools/tune/decision_map.h"

#include "algorithms/registry.h"
#include "common/results/gnuplot.h"
#include "common/results/palette.h"
#include "tools/tune/name_table.h"

#include <string.h>

constexpr int FIGURE_WIDTH = 1300;
constexpr int ROW_HEIGHT = 22;
constexpr int LEGEND_LINE_HEIGHT = 30; /* gnuplot drops entries that exceed the plot height */
constexpr int TOP_MARGIN = 45;
constexpr int BOTTOM_MARGIN = 65;
constexpr size_t MAX_ROWS = 40;
constexpr int MAX_SIZE_TICKS = 8;

static bool is_default_setting(const struct algorithm *algorithm, const char *key,
                               const char *value)
{
    for (int p = 0; p < count_parameters(algorithm); p++) {
        const struct parameter *parameter = &algorithm->parameters[p];
        if (strcmp(parameter->name, key) == 0 && parameter->default_value &&
            strcmp(parameter->default_value, value) == 0)
            return true;
    }
    return strcmp(value, "*") == 0;
}

/* The name and the non-default parameters, as in "bruck, radix 4". The caller frees it. */
static char *format_label(const char *pattern, enum collective collective)
{
    struct error ignored;
    struct string_list fields = string_split(pattern, ":");
    const struct algorithm *algorithm = find_algorithm(collective, fields.items[0], &ignored);
    char label[2 * MAX_PATTERN_LENGTH] = "";
    string_append(label, sizeof label, "%s", algorithm ? algorithm->name : pattern);
    for (size_t i = 1; algorithm && i < fields.count; i++) {
        char *value = fields.items[i];
        const char *key = strsep(&value, "=");
        if (!value || !is_default_setting(algorithm, key, value))
            string_append(label, sizeof label, ", %s %s", key, value ? value : "");
    }
    string_list_free(&fields);
    return string_format("%s", label);
}

/* A label has one color in all panels, and no two labels share one. */
struct legend {
    struct name_table labels;
    ARRAY(unsigned) colors; /* 0xRRGGBB, by label index */
};

/* Shade 0 is `color`. Later ones are alternately lighter and darker, by steps of the golden ratio.
 */
static unsigned compute_shade(unsigned color, unsigned shade_index)
{
    unsigned step_count = (shade_index + 1) / 2;
    double fraction = 0.8 * fmod(step_count * 0.618034, 1);
    unsigned result = 0;
    for (unsigned shift = 0; shift < 24; shift += 8) {
        double channel = color >> shift & 0xff;
        double limit = shade_index % 2 ? 0xff : 0;
        result |= (unsigned)lround(channel + fraction * (limit - channel)) << shift;
    }
    return result;
}

static bool is_color_used(const struct legend *legend, unsigned color)
{
    for (size_t i = 0; i < legend->colors.count; i++)
        if (legend->colors.items[i] == color)
            return true;
    return false;
}

/* Returns the label index of `pattern`. Variants of an algorithm get shades of its color. */
static size_t add_legend_entry(struct legend *legend, const char *pattern,
                               enum collective collective)
{
    constexpr unsigned MAX_SHADES = 64;
    char *label = format_label(pattern, collective);
    size_t label_index = name_table_intern(&legend->labels, label);
    free(label);
    if (label_index == legend->colors.count) {
        unsigned base_color = (unsigned)strtoul(get_algorithm_color(pattern) + 1, nullptr, 16);
        unsigned color = base_color;
        for (unsigned shade = 1; shade < MAX_SHADES && is_color_used(legend, color); shade++)
            color = compute_shade(base_color, shade);
        APPEND(legend->colors, color);
    }
    return label_index;
}

/* A range of block sizes in one row for which the rules select one algorithm. */
struct box {
    size_t row, label_index;
    double min_bytes, max_bytes;
};

struct panel {
    ARRAY(const struct rule_section *) rows;
    ARRAY(struct box) boxes;
    ARRAY(size_t) label_indices; /* distinct */
    int height;                  /* in pixels; 0 without rows */
};

/* Above MAX_ROWS sections, it omits the estimated ones and subsamples the rest. */
static void select_rows(struct panel *panel, const struct rules *rules, enum collective collective)
{
    const struct rule_section *end = rules->sections.items + rules->sections.count;
    size_t section_count = 0;
    size_t measured_count = 0;
    for (const struct rule_section *section = rules->sections.items; section < end; section++) {
        section_count += section->features.collective == collective;
        measured_count += section->features.collective == collective && !section->is_estimated;
    }
    size_t stride = 1 + measured_count / (MAX_ROWS + 1);
    size_t eligible_count = 0;
    for (const struct rule_section *section = rules->sections.items; section < end; section++)
        if (section->features.collective == collective &&
            (!section->is_estimated || section_count <= MAX_ROWS) && eligible_count++ % stride == 0)
            APPEND(panel->rows, section);
}

static void add_box(struct panel *panel, struct box box)
{
    if (panel->boxes.count > 0) {
        struct box *previous = &panel->boxes.items[panel->boxes.count - 1];
        if (previous->row == box.row && previous->label_index == box.label_index) {
            previous->max_bytes = box.max_bytes;
            return;
        }
    }
    APPEND(panel->boxes, box);
    for (size_t i = 0; i < panel->label_indices.count; i++)
        if (panel->label_indices.items[i] == box.label_index)
            return;
    APPEND(panel->label_indices, box.label_index);
}

struct size_axis {
    double min_bytes, max_bytes;
};

static struct panel build_panel(const struct rules *rules, enum collective collective,
                                struct size_axis axis, struct legend *legend)
{
    struct panel panel = {};
    select_rows(&panel, rules, collective);
    for (size_t row = 0; row < panel.rows.count; row++) {
        const struct rule_section *section = panel.rows.items[row];
        for (size_t r = 0; r < section->rules.count; r++) {
            const struct rule *rule = &section->rules.items[r];
            bool is_last = r + 1 == section->rules.count;
            add_box(&panel, (struct box){
                                .row = row,
                                .label_index =
                                    add_legend_entry(legend, rule->patterns.items[0], collective),
                                .min_bytes = fmax((double)rule->min_bytes, axis.min_bytes),
                                .max_bytes = is_last ? axis.max_bytes : (double)rule[1].min_bytes,
                            });
        }
    }
    int legend_height = LEGEND_LINE_HEIGHT * (int)MIN(panel.label_indices.count, MAX_ROWS);
    if (panel.rows.count > 0)
        panel.height =
            TOP_MARGIN + MAX(ROW_HEIGHT * (int)panel.rows.count, legend_height) + BOTTOM_MARGIN;
    return panel;
}

static void write_size_axis(FILE *script, struct size_axis axis)
{
    fprintf(script,
            "set logscale x 2\nset xrange [%g:%g]\n"
            "set xlabel 'block size (rows marked ~ are estimated)'\nset xtics out nomirror (",
            axis.min_bytes, axis.max_bytes);
    int first = (int)ceil(log2(axis.min_bytes));
    int last = MIN((int)log2(axis.max_bytes), 62);
    for (int exponent = first; exponent <= last; exponent += 1 + (last - first) / MAX_SIZE_TICKS)
        fprintf(script, "%s'%s' %g", exponent > first ? ", " : "",
                format_size((size_t)1 << exponent).text, exp2(exponent));
    fputs(")\n", script);
}

static void write_row_labels(FILE *script, const struct panel *panel)
{
    fprintf(script, "set yrange [-0.5:%zu.5]\nset ytics scale 0 (", panel->rows.count - 1);
    for (size_t row = 0; row < panel->rows.count; row++) {
        const struct job_features *features = &panel->rows.items[row]->features;
        fprintf(script, "%s'%s%d ranks, %d node%s", row ? ", " : "",
                panel->rows.items[row]->is_estimated ? "~ " : "", features->rank_count,
                features->node_count, features->node_count == 1 ? "" : "s");
        if (features->density < 1)
            fprintf(script, ", density %.2g", features->density);
        fprintf(script, "' %zu", row);
    }
    fputs(")\n", script);
}

static void write_panel(const struct gnuplot *plot, const struct panel *panel,
                        const struct legend *legend)
{
    write_row_labels(plot->script, panel);
    fputs("plot", plot->script);
    for (size_t i = 0; i < panel->label_indices.count; i++) {
        size_t label_index = panel->label_indices.items[i];
        fprintf(plot->script,
                "%s '-' using 1:2:3:4:($2-0.45):($2+0.45) with boxxyerror fillcolor rgb '#%06x' "
                "fillstyle solid noborder title ",
                i ? "," : "", legend->colors.items[label_index]);
        gnuplot_write_string(plot, legend->labels.names.items[label_index]);
    }
    fputc('\n', plot->script);
    for (size_t i = 0; i < panel->label_indices.count; i++) {
        for (size_t b = 0; b < panel->boxes.count; b++) {
            struct box box = panel->boxes.items[b];
            if (box.label_index == panel->label_indices.items[i])
                fprintf(plot->script, "%g %zu %g %g\n", box.min_bytes, box.row, box.min_bytes,
                        box.max_bytes);
        }
        fputs("e\n", plot->script);
    }
}

static void write_panels(const struct gnuplot *plot, const struct panel *panels, int height,
                         const struct legend *legend, const char *clock)
{
    fputs("set multiplot\nset lmargin at screen 0.25\nset rmargin at screen 0.72\n", plot->script);
    int bottom = height;
    for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
        const struct panel *panel = &panels[collective];
        if (panel->height == 0)
            continue;
        bottom -= panel->height;
        fprintf(plot->script,
                "set tmargin at screen %g\nset bmargin at screen %g\n"
                "set key at graph 1.01,1 left top Left reverse samplen 1\n",
                (double)(bottom + panel->height - TOP_MARGIN) / height,
                (double)(bottom + BOTTOM_MARGIN) / height);
        char *title = string_format("%s: selected algorithm (%s times)",
                                    get_collective_name(collective), clock);
        gnuplot_write_command(plot, "set title", title);
        free(title);
        write_panel(plot, panel, legend);
    }
    fputs("unset multiplot\n", plot->script);
}

bool draw_decision_map(const struct rules *rules, const char *clock, struct size_range sizes,
                       const char *path, struct error *error)
{
    struct size_axis axis = {.min_bytes = fmax((double)sizes.min, 1) / M_SQRT2,
                             .max_bytes = fmax((double)sizes.max, 1) * M_SQRT2};
    struct legend legend = {};
    struct panel panels[COLLECTIVE_COUNT];
    int height = 0;
    for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
        panels[collective] = build_panel(rules, collective, axis, &legend);
        height += panels[collective].height;
    }
    struct gnuplot plot;
    bool ok = gnuplot_open(&plot, path, FIGURE_WIDTH, height, error);
    if (ok) {
        write_size_axis(plot.script, axis);
        write_panels(&plot, panels, height, &legend, clock);
        ok = gnuplot_close(&plot, error);
    }
    for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
        free(panels[collective].rows.items);
        free(panels[collective].boxes.items);
        free(panels[collective].label_indices.items);
    }
    name_table_free(&legend.labels);
    free(legend.colors.items);
    return ok;
}
