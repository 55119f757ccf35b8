/* The main function of a tool with subcommands: dispatch, --help, --version and the exit status. */
#ifndef XCHG_BASE_SUBCOMMAND_H
#define XCHG_BASE_SUBCOMMAND_H

#include "common/base/options.h"

struct subcommand {
    const char *name;
    const char *usage;                /* the arguments, such as "RESULT... -o RULES" */
    const char *summary;              /* one sentence */
    const struct option_def *options; /* offsets into the tool's settings */

    /* Unless it returns STATUS_OK, a non-empty `error` is logged. */
    enum exit_status (*run)(void *settings, struct error *error);
};

struct tool {
    const char *name;
    const char *epilogue;                        /* ends the help; may be null */
    const struct subcommand *const *subcommands; /* null-terminated */
    struct option_group common_options;          /* of all subcommands; may be zero */
    void *settings;
    struct string_list *operands; /* receives the non-option arguments; the caller frees it */
};

/* A failure to write standard output gives STATUS_FAILURE. */
enum exit_status run_tool(const struct tool *tool, int argc, char **argv);

#endif
