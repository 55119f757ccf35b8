/* An acceptance verdict as text, JUnit XML and HTML, which share their wording. */
#ifndef XCHG_TOOLS_REPORT_ACCEPTANCE_REPORT_H
#define XCHG_TOOLS_REPORT_ACCEPTANCE_REPORT_H

#include "tools/report/acceptance.h"
#include "tools/report/attachment.h"

struct report_data {
    struct timings baseline, candidate;
    struct acceptance acceptance;
    ARRAY(struct attachment) attachments;
};

/* The caller checks the stream for errors. */
typedef void report_writer(FILE *stream, const struct report_data *report);
report_writer write_text_report, write_junit_report, write_html_report;

enum check_column {
    CHECK_SIZE,
    CHECK_BASELINE,
    CHECK_CANDIDATE,
    CHECK_CHANGE,
    CHECK_VERDICT,
    CHECK_COLUMN_COUNT
};
struct check_row {
    struct short_string cells[CHECK_COLUMN_COUNT];
};
extern const struct check_row check_header;
struct check_row format_check(const struct check *check);

/* "PASS", "INCONCLUSIVE", "FAIL", or "NO BASELINE" for valid results without one. */
const char *get_verdict_label(const struct acceptance *acceptance);

/* The next step after an inconclusive verdict or a noisy baseline, or null. */
const char *get_advice(const struct acceptance *acceptance);

const char *get_table_verdict_label(const struct check_table *table);
const char *get_table_metric_name(const struct check_table *table);
struct short_string format_table_counts(const struct check_table *table);
struct short_string format_worst_change(const struct check_table *table); /* "+12.5% at 8 B" */

/* The caller frees these. */
char *format_outcome_counts(const struct acceptance *acceptance);
char *format_criteria(const struct acceptance *acceptance);
char *format_provenance(const struct timings *set); /* files, libraries, hosts and date */

#endif
