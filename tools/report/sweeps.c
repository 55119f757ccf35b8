#include "tools/report/sweeps.h"

#include <string.h>
#include <strings.h>

struct x_axis parse_x_axis(const char *name)
{
    static const char *const names[] = {
        [X_BYTES] = "bytes", [X_RANKS] = "ranks", [X_DENSITY] = "density"};
    for (enum x_kind kind = 0; kind < X_PARAMETER; kind++)
        if (!name || strcasecmp(name, names[kind]) == 0)
            return (struct x_axis){.kind = kind, .name = names[kind]};
    return (struct x_axis){.kind = X_PARAMETER, .name = name};
}

/* Returns the ":NAME=VALUE" of the axis' parameter in `spec` if VALUE is a number, else null. */
static const char *find_parameter(const char *spec, struct x_axis axis, double *value)
{
    for (const char *colon = spec; axis.kind == X_PARAMETER && (colon = strchr(colon, ':'));
         colon++) {
        const char *sign = skip_prefix(colon + 1, axis.name);
        if (!sign || *sign != '=')
            continue;
        char *end = nullptr;
        double number = strtod(sign + 1, &end);
        if (end > sign + 1 && (!*end || *end == ':') && fabs(number) < 1e18) {
            *value = number;
            return colon;
        }
    }
    return nullptr;
}

static double get_x_value(const struct timing *row, struct x_axis axis)
{
    double value = NAN;
    if (axis.kind == X_BYTES)
        return (double)row->bytes;
    if (axis.kind == X_RANKS)
        return row->rank_count > 0 ? (double)row->rank_count : NAN;
    if (axis.kind == X_DENSITY)
        return row->density;
    find_parameter(row->algorithm, axis, &value);
    return value;
}

/* The title omits what changes with x: the job's layout, or the workload's arguments. */
static char *format_title(const struct entry *entry, struct x_axis axis)
{
    if (axis.kind == X_BYTES)
        return string_format("%s", entry->panel->title);
    struct timing common = *entry->row;
    char *family = string_format("%.*s", (int)strcspn(common.workload, ":"), common.workload);
    if (axis.kind == X_RANKS)
        common.rank_count = common.node_count = 0;
    if (axis.kind == X_DENSITY)
        common.workload = family;
    char *configuration = format_configuration(&common);
    char *title = common.bytes > 0 ? string_format("%s, %zu B blocks", configuration, common.bytes)
                                   : string_format("%s", configuration);
    free(configuration);
    free(family);
    return title;
}

/* Labels in order of increasing detail. An algorithm's curves use the first that gives each of
 * them one point per x, so default parameters that change with x do not split a curve. */
enum label_detail { LABEL_NAME, LABEL_SPEC, LABEL_FILE, LABEL_CONFIGURATION };

static char *format_label(const struct timing *row, struct x_axis axis, enum label_detail detail,
                          struct source_differences differences)
{
    const char *spec = row->algorithm;
    double ignored = 0;
    const char *parameter = find_parameter(spec, axis, &ignored);
    const char *omitted = detail == LABEL_NAME ? strchrnul(spec, ':')
                          : parameter          ? parameter
                                               : strchr(spec, '\0');
    const char *rest = detail != LABEL_NAME && parameter ? strchrnul(parameter + 1, ':') : "";
    differences.in_file &= detail >= LABEL_FILE;
    char *source = format_source(&differences, row);
    char *configuration =
        detail < LABEL_CONFIGURATION ? string_format("%s", "")
        : axis.kind == X_RANKS
            ? string_format(", %d per node", row->rank_count / MAX(row->node_count, 1))
            : string_format(", %s", row->workload);
    char *label = string_format("%.*s%s%s%s%s%s", (int)(omitted - spec), spec, rest,
                                *source ? " (" : "", source, *source ? ")" : "", configuration);
    free(configuration);
    free(source);
    return label;
}

static int compare_sweep_keys(const struct sweep_point *a, const struct sweep_point *b)
{
    int order = strverscmp(a->title, b->title);
    return order ? order : COMPARE_VALUES(a->entry->panel->metric, b->entry->panel->metric);
}

static int compare_algorithm_names(const struct sweep_point *a, const struct sweep_point *b)
{
    const char *spec_a = a->entry->row->algorithm;
    const char *spec_b = b->entry->row->algorithm;
    size_t length_a = strcspn(spec_a, ":");
    size_t length_b = strcspn(spec_b, ":");
    int order = strncmp(spec_a, spec_b, MIN(length_a, length_b));
    return order ? order : COMPARE_VALUES(length_a, length_b);
}

static int compare_curve_keys(const struct sweep_point *a, const struct sweep_point *b)
{
    int order = compare_sweep_keys(a, b);
    order = order ? order : compare_algorithm_names(a, b);
    order = order ? order : strverscmp(a->label, b->label);
    return order ? order : COMPARE_VALUES(!isnan(a->x), !isnan(b->x));
}

static int compare_points(const void *left, const void *right)
{
    const struct sweep_point *a = left;
    const struct sweep_point *b = right;
    int order = compare_curve_keys(a, b);
    return order ? order : COMPARE_VALUES(a->x, b->x);
}

/* Labels and sorts one algorithm's points in one sweep. */
static void label_points(struct sweep_point *points, size_t count, struct x_axis axis,
                         struct source_differences differences)
{
    bool has_one_spec = true;
    for (size_t i = 1; i < count; i++)
        has_one_spec &= strcmp(points[i].entry->row->algorithm, points->entry->row->algorithm) == 0;
    enum label_detail detail = has_one_spec || axis.kind == X_PARAMETER ? LABEL_SPEC : LABEL_NAME;
    for (bool has_duplicates = true; has_duplicates && detail <= LABEL_CONFIGURATION; detail++) {
        for (size_t i = 0; i < count; i++) {
            free(points[i].label);
            points[i].label = format_label(points[i].entry->row, axis, detail, differences);
        }
        qsort(points, count, sizeof *points, compare_points);
        has_duplicates = false;
        for (size_t i = 1; i < count; i++)
            has_duplicates |= compare_points(&points[i - 1], &points[i]) == 0;
    }
}

static void label_sweep(struct sweep *sweep, struct sweep_point *points, size_t count,
                        struct x_axis axis)
{
    struct source_differences differences = {};
    for (size_t i = 0; i < count; i++)
        add_source(&differences, points[i].entry->row);
    if (!differences.in_library)
        sweep->library = points->entry->row->mpi;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_algorithm_names(&points[first], &points[end]) == 0)
            end++;
        label_points(&points[first], end - first, axis, differences);
    }
}

static void add_sweep(struct sweep_list *sweeps, struct sweep_point *points, size_t count,
                      struct x_axis axis)
{
    struct sweep sweep = {.title = points->title, .library = "", .panel = points->entry->panel};
    if (axis.kind != X_BYTES)
        label_sweep(&sweep, points, count, axis);
    bool has_x_value = false;
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && compare_curve_keys(&points[first], &points[end]) == 0; end++)
            if (!sweep.reference_label)
                sweep.reference_label = points[end].entry->panel->reference_label;
        has_x_value |= !isnan(points[first].x);
        APPEND(sweep.curves,
               (struct sweep_curve){.points = &points[first], .point_count = end - first});
    }
    if (has_x_value)
        APPEND(*sweeps, sweep);
    else
        free(sweep.curves.items);
}

bool build_sweeps(const struct panel_list *panels, struct x_axis axis, struct sweep_list *sweeps,
                  struct error *error)
{
    for (size_t p = 0; p < panels->count; p++) {
        for (size_t i = 0; i < panels->items[p]->entry_count; i++) {
            const struct entry *entry = &panels->items[p]->entries[i];
            double x = get_x_value(entry->row, axis);
            if (!isnan(x) || axis.kind == X_PARAMETER)
                APPEND(sweeps->points,
                       (struct sweep_point){.entry = entry,
                                            .x = x,
                                            .title = format_title(entry, axis),
                                            .label = string_format("%s", entry->label)});
        }
    }
    struct sweep_point *points = sweeps->points.items;
    size_t count = sweeps->points.count;
    if (count > 1)
        qsort(points, count, sizeof *points, compare_points);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_sweep_keys(&points[first], &points[end]) == 0)
            end++;
        add_sweep(sweeps, &points[first], end - first, axis);
    }
    if (sweeps->count > 0)
        return true;
    if (axis.kind == X_BYTES)
        return FAIL(error, "nothing to plot: every row failed validation or has a zero time");
    return FAIL(error,
                "--x: no row has a numeric value for '%s'; expected bytes, ranks, density or an "
                "algorithm parameter such as radix",
                axis.name);
}

void sweeps_free(struct sweep_list *sweeps)
{
    for (size_t i = 0; i < sweeps->points.count; i++) {
        free(sweeps->points.items[i].title);
        free(sweeps->points.items[i].label);
    }
    for (size_t i = 0; i < sweeps->count; i++)
        free(sweeps->items[i].curves.items);
    free(sweeps->points.items);
    free(sweeps->items);
}
