/* A self-contained page: the verdict, then each table with its plot, then the attachments. */
#include "config.h"

#include "tools/report/acceptance_report.h"
#include "tools/report/chart.h"
#include "tools/report/markup.h"

constexpr size_t MAX_PLOTS = 200;
constexpr int PLOT_WIDTH = 900;
constexpr int PLOT_HEIGHT = 400;

static const char style_sheet[] = {
#embed "acceptance.css" suffix(, 0)
};

static const char *const verdict_classes[] = {
    [VERDICT_PASS] = "pass", [VERDICT_INCONCLUSIVE] = "inconclusive", [VERDICT_FAIL] = "fail"};

static void write_definition(FILE *stream, const char *term, const char *text)
{
    write_markup(stream, "<dt>%s</dt><dd>%s</dd>\n", term, text);
}

static void write_page_header(FILE *stream, const struct report_data *report)
{
    const struct acceptance *acceptance = &report->acceptance;
    char *outcome_counts = format_outcome_counts(acceptance);
    char *candidate = format_provenance(&report->candidate);
    char *baseline = format_provenance(&report->baseline);
    char *criteria = format_criteria(acceptance);
    bool is_untested = acceptance->verdict == VERDICT_PASS && report->baseline.count == 0;
    fprintf(stream,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
            "<title>%s: machine acceptance</title>\n<style>\n%s</style>\n</head>\n<body>\n"
            "<h1>Machine acceptance</h1>\n",
            get_verdict_label(acceptance), style_sheet);
    write_markup(stream, "<p class=\"verdict %s\"><b>%s</b> %s</p>\n<dl>\n",
                 is_untested ? "untested" : verdict_classes[acceptance->verdict],
                 get_verdict_label(acceptance), outcome_counts);
    if (get_advice(acceptance))
        write_definition(stream, "Next step", get_advice(acceptance));
    write_definition(stream, "New", candidate);
    write_definition(stream, "Baseline", baseline);
    write_definition(stream, "Rule", criteria);
    for (size_t i = 0; i < acceptance->warnings.count; i++)
        write_definition(stream, "Warning", acceptance->warnings.items[i]);
    write_definition(stream, "Generator", "xchg " PACKAGE_VERSION);
    fputs("</dl>\n", stream);
    free(outcome_counts);
    free(candidate);
    free(baseline);
    free(criteria);
}

static void write_table_of_contents(FILE *stream, const struct report_data *report)
{
    const struct acceptance *acceptance = &report->acceptance;
    fputs("<table>\n<tr><th>Verdict</th><th>Benchmark</th><th>Checks</th><th>Worst "
          "change</th></tr>\n",
          stream);
    for (size_t i = 0; i < acceptance->faults.count; i++)
        write_markup(stream, "<tr class=\"fail\"><td>FAIL</td><td colspan=\"3\">%s</td></tr>\n",
                     acceptance->faults.items[i]);
    for (size_t i = 0; i < acceptance->tables.count; i++) {
        const struct check_table *table = &acceptance->tables.items[i];
        fprintf(stream, "<tr class=\"%s\"><td>%s</td><td><a href=\"#table%zu\">",
                verdict_classes[table->verdict], get_table_verdict_label(table), i);
        write_markup(stream, "%s</a></td><td>%s</td><td class=\"change\">%s</td></tr>\n",
                     table->title, format_table_counts(table).text,
                     format_worst_change(table).text);
    }
    fputs("</table>\n<p>\n", stream);
    for (size_t i = 0; i < report->attachments.count; i++) {
        fprintf(stream, "%s<a href=\"#attachment%zu\">", i ? " | " : "Attachments: ", i);
        write_markup(stream, "%s</a>\n", report->attachments.items[i].title);
    }
    fputs("</p>\n", stream);
}

static void add_point(struct curve *curve, const struct check *check, struct estimate time)
{
    if (time.value > 0)
        APPEND(curve->points, (struct point){.x = (double)get_key_row(check)->bytes, .y = time});
}

static struct chart create_chart(const struct check_table *table, const struct tolerance *tolerance)
{
    struct curve baseline = {.label = "baseline", .color = "#000000"};
    struct curve limit = {.label = "tolerance", .color = "#7f7f7f", .kind = CURVE_LIMIT};
    struct curve candidate = {.label = "new", .color = "#0072b2", .style_index = 1};
    struct curve flagged[] = {
        [VERDICT_INCONCLUSIVE] = {.label = "inconclusive",
                                  .color = "#e69f00",
                                  .kind = CURVE_HIGHLIGHT},
        [VERDICT_FAIL] = {.label = "failed", .color = "#d00000", .kind = CURVE_HIGHLIGHT}};
    for (size_t i = 0; i < table->check_count; i++) {
        const struct check *check = &table->checks[i];
        add_point(&baseline, check, check->baseline_time);
        add_point(
            &limit, check,
            make_point_estimate(compute_time_limit_us(tolerance, check->baseline_time.value)));
        add_point(&candidate, check, check->candidate_time);
        if (get_verdict(check->outcome) != VERDICT_PASS)
            add_point(&flagged[get_verdict(check->outcome)], check,
                      check->candidate_time.value > 0 ? check->candidate_time
                                                      : check->baseline_time);
    }
    struct chart chart = {.frame = {.left = 0.12, .right = 0.8, .bottom = 0.17, .top = 0.96},
                          .x_label = SIZE_AXIS_LABEL,
                          .y_label = TIME_AXIS_LABEL,
                          .is_x_bytes = true,
                          .has_legend = true};
    const struct curve curves[] = {baseline, limit, candidate, flagged[VERDICT_INCONCLUSIVE],
                                   flagged[VERDICT_FAIL]};
    for (size_t i = 0; i < ARRAY_SIZE(curves); i++)
        if (curves[i].points.count > 0)
            chart.curves[chart.curve_count++] = curves[i];
    return chart;
}

static bool write_plot(FILE *stream, const struct check_table *table,
                       const struct tolerance *tolerance, struct error *error)
{
    struct chart chart = create_chart(table, tolerance);
    struct gnuplot plot;
    FILE *image = nullptr;
    if (chart.curve_count > 0 && gnuplot_open(&plot, "plot.svg", PLOT_WIDTH, PLOT_HEIGHT, error)) {
        draw_line_chart(&plot, &chart);
        image = gnuplot_render(&plot, error);
    }
    if (image) {
        write_image(stream, image, "image/svg+xml", "Latency against block size");
        fclose(image);
    }
    chart_free(&chart);
    return image || chart.curve_count == 0;
}

static void write_row(FILE *stream, const struct check_row *row, const char *element,
                      enum verdict verdict)
{
    fprintf(stream, "<tr class=\"%s\">", verdict_classes[verdict]);
    for (int i = 0; i < CHECK_COLUMN_COUNT; i++)
        write_markup(stream, "<%s>%s</%s>", element, row->cells[i].text, element);
    fputs("</tr>\n", stream);
}

static void write_table(FILE *stream, const struct check_table *table)
{
    for (size_t i = 0; i < table->monotonicity_violations.count; i++)
        write_markup(stream, "<p class=\"warning\">%s.</p>\n",
                     table->monotonicity_violations.items[i]);
    write_markup(stream, "<details open><summary>%s: %s</summary>\n<table class=\"sizes\">\n",
                 get_table_verdict_label(table), format_table_counts(table).text);
    write_row(stream, &check_header, "th", VERDICT_PASS);
    for (size_t i = 0; i < table->check_count; i++) {
        struct check_row row = format_check(&table->checks[i]);
        write_row(stream, &row, "td", get_verdict(table->checks[i].outcome));
    }
    fputs("</table>\n</details>\n", stream);
}

/* A plot that fails is not an error, because compute nodes may lack gnuplot. */
static void write_tables(FILE *stream, const struct acceptance *acceptance)
{
    struct error error;
    bool can_plot = true;
    fputs("<h2>Times</h2>\n", stream);
    for (size_t i = 0; i < acceptance->tables.count; i++) {
        const struct check_table *table = &acceptance->tables.items[i];
        fprintf(stream, "<h3 id=\"table%zu\">", i);
        write_markup(stream, "%s</h3>\n<p>By %s.</p>\n", table->title,
                     get_table_metric_name(table));
        if (can_plot && table->check_count > 1) {
            can_plot = (i < MAX_PLOTS ||
                        FAIL(&error, "only the first %zu tables are plotted", MAX_PLOTS)) &&
                       write_plot(stream, table, &acceptance->criteria.tolerance, &error);
            if (!can_plot) {
                write_markup(stream, "<p>No plots from here on: %s.</p>\n", error.text);
                log_message("the page lacks plots: %s", error.text);
            }
        }
        write_table(stream, table);
    }
}

static void write_attachment(FILE *stream, const struct attachment *attachment)
{
    if (!attachment->image_type) {
        write_markup(stream, "<pre>%s</pre>\n", attachment->data);
        return;
    }
    FILE *image = fmemopen(attachment->data, attachment->size, "rb");
    if (image) {
        write_image(stream, image, attachment->image_type, attachment->title);
        fclose(image);
    }
}

void write_html_report(FILE *stream, const struct report_data *report)
{
    write_page_header(stream, report);
    write_table_of_contents(stream, report);
    write_tables(stream, &report->acceptance);
    for (size_t i = 0; i < report->attachments.count; i++) {
        fprintf(stream, "<h2 id=\"attachment%zu\">", i);
        write_markup(stream, "%s</h2>\n", report->attachments.items[i].title);
        write_attachment(stream, &report->attachments.items[i]);
    }
    fputs("</body>\n</html>\n", stream);
}
