/* The subcommands of xchg_report. Each has its own options, in addition to the row filter's. */
#ifndef XCHG_TOOLS_REPORT_COMMANDS_H
#define XCHG_TOOLS_REPORT_COMMANDS_H

#include "common/base/subcommand.h"
#include "tools/report/inputs.h"
#include "tools/report/tolerance.h"

#include <stddef.h>

struct report_settings {
    struct string_list paths;
    struct row_filter filter;

    const char *output_path, *x_axis, *y_axis; /* plot */
    bool writes_json;                          /* convert */

    struct string_list baseline_paths, attachment_paths, faults; /* accept */
    bool has_no_baseline, checks_noise;
    struct tolerance tolerance;
    int allowed_slow_count;
    const char *junit_path, *html_path;
};

extern const struct subcommand summary_command, compare_command, plot_command, accept_command,
    convert_command;

#define SETTING(field) offsetof(struct report_settings, field)
#define OVER_OPTION                                                                                \
    {.name = "over",                                                                               \
     .argument = "SPEC",                                                                           \
     .help = "the reference algorithm of speedups (default vendor, else naive)",                   \
     .set = set_string,                                                                            \
     .offset = SETTING(filter.reference)}

#endif
