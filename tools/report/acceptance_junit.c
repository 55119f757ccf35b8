/* JUnit XML as Jenkins and GitLab read it: a testsuite per table and a testcase per size. An
 * inconclusive size is an <error>, so that it does not count as passed. */
#include "tools/report/acceptance_report.h"
#include "tools/report/markup.h"

static void write_test_case(FILE *stream, const struct check_table *table,
                            const struct check *check)
{
    static const char *const elements[] = {[VERDICT_INCONCLUSIVE] = "error",
                                           [VERDICT_FAIL] = "failure"};
    struct check_row row = format_check(check);
    const char *verdict = row.cells[CHECK_VERDICT].text;
    write_markup(stream, "    <testcase classname=\"%s\" name=\"%s B\" time=\"0\">", table->title,
                 row.cells[CHECK_SIZE].text);
    const char *element =
        check->outcome == OUTCOME_NO_BASELINE ? "skipped" : elements[get_verdict(check->outcome)];
    if (element)
        write_markup(stream, "<%s message=\"%s\">", element, verdict);
    else
        fputs("<system-out>", stream);
    write_markup(stream, "%s; baseline %s us, new %s us, change %s</%s></testcase>\n", verdict,
                 row.cells[CHECK_BASELINE].text, row.cells[CHECK_CANDIDATE].text,
                 row.cells[CHECK_CHANGE].text, element ? element : "system-out");
}

static void write_test_suite(FILE *stream, const struct check_table *table)
{
    size_t skipped_count = 0;
    for (size_t i = 0; i < table->check_count; i++)
        skipped_count += table->checks[i].outcome == OUTCOME_NO_BASELINE;
    write_markup(stream, "  <testsuite name=\"%s\"", table->title);
    fprintf(stream, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
            table->check_count, table->verdict_counts[VERDICT_FAIL],
            table->verdict_counts[VERDICT_INCONCLUSIVE], skipped_count);
    for (size_t i = 0; i < table->check_count; i++)
        write_test_case(stream, table, &table->checks[i]);
    write_markup(stream, "    <system-out>By %s\n", get_table_metric_name(table));
    for (size_t i = 0; i < table->monotonicity_violations.count; i++)
        write_markup(stream, "%s\n", table->monotonicity_violations.items[i]);
    fputs("</system-out>\n  </testsuite>\n", stream);
}

static void write_faults(FILE *stream, const struct string_list *faults)
{
    if (faults->count == 0)
        return;
    fprintf(stream, "  <testsuite name=\"faults\" tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n",
            faults->count, faults->count);
    for (size_t i = 0; i < faults->count; i++)
        write_markup(stream,
                     "    <testcase classname=\"faults\" name=\"%s\" time=\"0\">"
                     "<failure message=\"%s\"/></testcase>\n",
                     faults->items[i], faults->items[i]);
    fputs("  </testsuite>\n", stream);
}

void write_junit_report(FILE *stream, const struct report_data *report)
{
    const struct acceptance *acceptance = &report->acceptance;
    size_t failure_count = acceptance->faults.count;
    size_t error_count = 0;
    for (size_t i = 0; i < acceptance->tables.count; i++) {
        failure_count += acceptance->tables.items[i].verdict_counts[VERDICT_FAIL];
        error_count += acceptance->tables.items[i].verdict_counts[VERDICT_INCONCLUSIVE];
    }
    fprintf(stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<testsuites name=\"xchg acceptance\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
            acceptance->checks.count + acceptance->faults.count, failure_count, error_count);
    write_faults(stream, &acceptance->faults);
    for (size_t i = 0; i < acceptance->tables.count; i++)
        write_test_suite(stream, &acceptance->tables.items[i]);
    fputs("</testsuites>\n", stream);
}
