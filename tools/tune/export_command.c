/* xchg_tune export */
#include "tools/tune/commands.h"
#include "tools/tune/openmpi_algorithms.h"
#include "tools/tune/openmpi_export.h"

static enum exit_status run_export(void *context, struct error *error)
{
    const struct tune_settings *settings = context;
    int version = settings->openmpi_version ? settings->openmpi_version : LATEST_OPENMPI_VERSION;
    struct rules rules = {};
    struct string_list warnings = {};
    bool ok = (settings->exports_openmpi || FAIL(error, "export needs a format: --openmpi")) &&
              read_rules_operand(settings, &rules, error) &&
              (export_openmpi_rules(&rules, version, stdout, &warnings, error) ||
               FAIL_IN(error, "%s", rules.name));
    for (size_t i = 0; ok && i < warnings.count; i++)
        log_message("%s", warnings.items[i]);
    string_list_free(&warnings);
    rules_free(&rules);
    return ok ? STATUS_OK : STATUS_USAGE;
}

static const struct option_def options[] = {
    {.name = "openmpi",
     .help = "print a dynamic rules file for Open MPI",
     .set = set_flag,
     .offset = SETTING(exports_openmpi)},
    {.name = "openmpi-version",
     .argument = "N",
     .help = "use only algorithms of this major version (default 5)",
     .set = set_positive_int,
     .offset = SETTING(openmpi_version)},
    {},
};

const struct subcommand export_command = {
    .name = "export",
    .usage = "RULES --openmpi [OPTION]...",
    .summary = "convert the rules to an MPI library's format",
    .options = options,
    .run = run_export,
};
