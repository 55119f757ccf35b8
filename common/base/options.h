/* Command-line options: one table drives both the parser and --help. */
#ifndef XCHG_BASE_OPTIONS_H
#define XCHG_BASE_OPTIONS_H

#include "common/base/text.h"

#include <stdio.h>

/* Parses an option's argument (null if it has none) into its field. */
typedef bool option_setter(void *field, const char *text, struct error *error);

/* A table ends with an entry that has no name. */
struct option_def {
    char letter; /* 0 for none */
    const char *name;
    const char *argument; /* null for none; "[X]" is optional and must be attached to the option */
    const char *help;     /* null hides the option; may contain newlines */
    option_setter *set;
    size_t offset; /* of the field in the group's settings */
};

struct option_group {
    const struct option_def *defs; /* may be null */
    void *settings;
};

option_setter set_flag;            /* bool */
option_setter set_positive_int;    /* int, at least 1 */
option_setter set_nonnegative_int; /* int, at least 0 */
option_setter set_size;            /* size_t */
option_setter set_size_range;      /* struct size_range */
option_setter set_string;          /* const char *, pointing into argv */
option_setter append_string;       /* struct string_list, for an option that may repeat */

/* Non-option arguments are appended to `operands`, or rejected if it is null. */
[[nodiscard]] bool options_parse(int argc, char **argv, const struct option_group *groups,
                                 size_t group_count, struct string_list *operands,
                                 struct error *error);

void options_print(FILE *stream, const struct option_group *groups, size_t group_count);

#endif
