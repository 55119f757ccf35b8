/* The `accept` command: pass, fail or inconclusive against a baseline. */
#include "common/base/output_file.h"
#include "common/base/text_file.h"
#include "tools/report/acceptance_report.h"
#include "tools/report/commands.h"

#include <string.h>

static bool validate_settings(const struct report_settings *settings, struct error *error)
{
    if ((settings->baseline_paths.count > 0) == settings->has_no_baseline)
        return FAIL(error, "give either --baseline OLD or --no-baseline");
    if (settings->checks_noise && !settings->has_no_baseline)
        return FAIL(error, "--check-noise requires --no-baseline");
    if (settings->attachment_paths.count > 0 && !settings->html_path)
        return FAIL(error, "--attach requires --html");
    if (settings->junit_path && settings->html_path &&
        strcmp(settings->junit_path, settings->html_path) == 0)
        return FAIL(error, "--junit and --html name the same file");
    const char *outputs[] = {settings->junit_path, settings->html_path};
    for (size_t i = 0; i < ARRAY_SIZE(outputs); i++)
        if (!check_output_is_not_input(outputs[i], &settings->baseline_paths, error) ||
            !check_output_is_not_input(outputs[i], &settings->paths, error) ||
            !check_output_is_not_input(outputs[i], &settings->attachment_paths, error))
            return false;
    return true;
}

static bool build_report(const struct report_settings *settings, struct report_data *report,
                         struct error *error)
{
    for (size_t i = 0; i < settings->attachment_paths.count; i++) {
        APPEND(report->attachments, (struct attachment){});
        if (!attachment_load(&report->attachments.items[i], settings->attachment_paths.items[i],
                             error))
            return false;
    }
    struct acceptance_criteria criteria = {.tolerance =
                                               resolve_default_tolerance(settings->tolerance),
                                           .allowed_slow_count = settings->allowed_slow_count,
                                           .checks_noise = settings->checks_noise};
    bool ok =
        (settings->has_no_baseline ||
         load_results(&report->baseline, &settings->baseline_paths, &settings->filter, error)) &&
        load_results(&report->candidate, &settings->paths, &settings->filter, error) &&
        compare_with_baseline(&report->baseline, &report->candidate, &criteria, &report->acceptance,
                              error);
    for (size_t i = 0; ok && i < settings->faults.count; i++)
        acceptance_add_fault(&report->acceptance, settings->faults.items[i]);
    return ok;
}

/* Does nothing for a null path. */
static bool save_report(const char *path, report_writer *write_report,
                        const struct report_data *report, struct error *error)
{
    if (!path)
        return true;
    struct output_file file;
    if (!output_file_open(&file, path, error))
        return false;
    write_report(file.stream, report);
    return output_file_commit(&file, error);
}

static void free_report(struct report_data *report)
{
    for (size_t i = 0; i < report->attachments.count; i++)
        attachment_free(&report->attachments.items[i]);
    free(report->attachments.items);
    acceptance_free(&report->acceptance);
    timings_free(&report->baseline);
    timings_free(&report->candidate);
}

static enum exit_status get_exit_status(const struct acceptance *acceptance)
{
    if (acceptance->verdict == VERDICT_FAIL)
        return STATUS_FAILURE;
    bool is_inconclusive =
        acceptance->verdict == VERDICT_INCONCLUSIVE || acceptance->noisy_table_count > 0;
    return is_inconclusive ? STATUS_INCONCLUSIVE : STATUS_OK;
}

static enum exit_status run_accept(void *context, struct error *error)
{
    const struct report_settings *settings = context;
    struct report_data report = {};
    enum exit_status status = STATUS_USAGE;
    if (validate_settings(settings, error) && build_report(settings, &report, error)) {
        bool is_saved = save_report(settings->junit_path, write_junit_report, &report, error) &&
                        save_report(settings->html_path, write_html_report, &report, error);
        write_text_report(stdout, &report);
        status = is_saved ? get_exit_status(&report.acceptance) : STATUS_FAILURE;
    }
    free_report(&report);
    return status;
}

static const struct option_def options[] = {
    {.name = "baseline",
     .argument = "OLD",
     .help = "the reference results; may repeat, for several launches",
     .set = append_string,
     .offset = SETTING(baseline_paths)},
    {.name = "no-baseline",
     .help = "check only validation, zero times and cliffs",
     .set = set_flag,
     .offset = SETTING(has_no_baseline)},
    {.name = "check-noise",
     .help = "with --no-baseline: exit with 3 if NEW is too noisy\nto serve as a baseline",
     .set = set_flag,
     .offset = SETTING(checks_noise)},
    {.name = "tolerance",
     .argument = "AMOUNT",
     .help = "10% (default), 5us, or the larger of both: 20%,10us",
     .set = set_tolerance,
     .offset = SETTING(tolerance)},
    {.name = "allow",
     .argument = "N",
     .help = "pass a table with up to N slower sizes (default 0)",
     .set = set_nonnegative_int,
     .offset = SETTING(allowed_slow_count)},
    {.name = "fault",
     .argument = "TEXT",
     .help = "also fail for this reason, such as a crash; may repeat",
     .set = append_string,
     .offset = SETTING(faults)},
    {.name = "junit",
     .argument = "FILE",
     .help = "also write JUnit XML",
     .set = set_string,
     .offset = SETTING(junit_path)},
    {.name = "html",
     .argument = "FILE",
     .help = "also write a self-contained page with plots",
     .set = set_string,
     .offset = SETTING(html_path)},
    {.name = "attach",
     .argument = "FILE",
     .help = "embed a text, PNG or SVG file in the page; may repeat",
     .set = append_string,
     .offset = SETTING(attachment_paths)},
    {},
};

const struct subcommand accept_command = {
    .name = "accept",
    .usage = "--baseline OLD NEW...",
    .summary = "Tests each size against a baseline. Exit status: 0 pass, 1 fail, 3 inconclusive.",
    .options = options,
    .run = run_accept};
