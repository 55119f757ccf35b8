#include "config.h"

#include "common/base/subcommand.h"

#include <errno.h>
#include <string.h>

static const struct option_def help_option[] = {{.letter = 'h', .name = "help", .set = set_flag},
                                                {}};

/* A null `selected` prints every subcommand. */
static enum exit_status print_help(const struct tool *tool, const struct subcommand *selected)
{
    const char *heading = "Usage:";
    for (const struct subcommand *const *entry = tool->subcommands; *entry; entry++) {
        if (selected && *entry != selected)
            continue;
        printf("%6s %s %s %s\n", heading, tool->name, (*entry)->name, (*entry)->usage);
        heading = "or:";
    }
    for (const struct subcommand *const *entry = tool->subcommands; *entry; entry++) {
        if (selected && *entry != selected)
            continue;
        printf("\n%s: %s\n", (*entry)->name, (*entry)->summary);
        options_print(stdout, &(struct option_group){.defs = (*entry)->options}, 1);
    }
    if (tool->common_options.defs) {
        puts("\nOptions of all commands:");
        options_print(stdout, &tool->common_options, 1);
    }
    if (tool->epilogue)
        printf("\n%s\n", tool->epilogue);
    return STATUS_OK;
}

static enum exit_status run_subcommand(const struct tool *tool, const struct subcommand *subcommand,
                                       int argc, char **argv, struct error *error)
{
    bool is_help_requested = false;
    const struct option_group groups[] = {{.defs = subcommand->options, .settings = tool->settings},
                                          tool->common_options,
                                          {.defs = help_option, .settings = &is_help_requested}};
    if (!options_parse(argc, argv, groups, ARRAY_SIZE(groups), tool->operands, error))
        return STATUS_USAGE;
    return is_help_requested ? print_help(tool, subcommand)
                             : subcommand->run(tool->settings, error);
}

static enum exit_status dispatch_subcommand(const struct tool *tool, int argc, char **argv,
                                            struct error *error)
{
    const char *name = argc > 1 ? argv[1] : "";
    if (strcmp(name, "-h") == 0 || strcmp(name, "--help") == 0)
        return print_help(tool, nullptr);
    if (strcmp(name, "-v") == 0 || strcmp(name, "--version") == 0) {
        printf("%s %s\n", tool->name, PACKAGE_VERSION);
        return STATUS_OK;
    }
    for (const struct subcommand *const *entry = tool->subcommands; *entry; entry++)
        if (strcmp(name, (*entry)->name) == 0)
            return run_subcommand(tool, *entry, argc - 1, argv + 1, error);
    error_set(error, "the first argument must be a command:");
    for (const struct subcommand *const *entry = tool->subcommands; *entry; entry++)
        string_append(error->text, sizeof error->text, " %s%s", (*entry)->name,
                      entry[1] ? "," : "; see --help");
    return STATUS_USAGE;
}

enum exit_status run_tool(const struct tool *tool, int argc, char **argv)
{
    struct error error = {.text = ""};
    enum exit_status status = dispatch_subcommand(tool, argc, argv, &error);
    if (status == STATUS_OK)
        *error.text = '\0';
    if ((fflush(stdout) != 0 || ferror(stdout)) && !*error.text) {
        error_set(&error, "cannot write standard output: %s", strerror(errno));
        status = STATUS_FAILURE;
    }
    if (*error.text)
        log_message("%s", error.text);
    return status;
}
