#include "common/base/options.h"

#include <getopt.h>
#include <limits.h>
#include <string.h>

constexpr int MAX_OPTIONS = 96;
constexpr int FIRST_LONG_CODE = 256;
constexpr int HELP_COLUMN = 32;

bool set_flag(void *field, const char *, struct error *)
{
    *(bool *)field = true;
    return true;
}

bool set_positive_int(void *field, const char *text, struct error *error)
{
    return parse_int(text, 1, INT_MAX, field, error);
}

bool set_nonnegative_int(void *field, const char *text, struct error *error)
{
    return parse_int(text, 0, INT_MAX, field, error);
}

bool set_size(void *field, const char *text, struct error *error)
{
    return parse_size(text, field, error);
}

bool set_size_range(void *field, const char *text, struct error *error)
{
    return parse_size_range(text, field, error);
}

bool set_string(void *field, const char *text, struct error *error)
{
    *(const char **)field = text;
    return *text || FAIL(error, "the value is empty");
}

bool append_string(void *field, const char *text, struct error *error)
{
    string_list_add(field, "%s", text);
    return *text || FAIL(error, "the value is empty");
}

/* The groups in getopt_long's form; entry i of each array describes the same option. */
struct getopt_table {
    size_t count;
    char short_options[3 * MAX_OPTIONS + 2];
    struct option long_options[MAX_OPTIONS + 1];
    const struct option_def *defs[MAX_OPTIONS];
    void *fields[MAX_OPTIONS];
};

static void add_option(struct getopt_table *table, const struct option_def *def, void *settings)
{
    int has_arg = !def->argument          ? no_argument
                  : *def->argument == '[' ? optional_argument
                                          : required_argument;
    int code = def->letter ? def->letter : FIRST_LONG_CODE + (int)table->count;
    if (def->letter)
        string_append(table->short_options, sizeof table->short_options, "%c%.*s", def->letter,
                      has_arg, "::");
    table->long_options[table->count] =
        (struct option){.name = def->name, .has_arg = has_arg, .flag = nullptr, .val = code};
    table->defs[table->count] = def;
    table->fields[table->count++] = (char *)settings + def->offset;
}

static bool apply_option(const struct getopt_table *table, int code, bool is_long, char **argv,
                         struct error *error)
{
    for (size_t i = 0; i < table->count; i++) {
        const struct option_def *def = table->defs[i];
        if (table->long_options[i].val != code)
            continue;
        if (def->set(table->fields[i], optarg, error))
            return true;
        return is_long ? FAIL_IN(error, "--%s", def->name) : FAIL_IN(error, "-%c", def->letter);
    }
    if (code == ':')
        return FAIL(error, "%s needs a value", argv[optind - 1]);
    if (optopt > 0 && optopt < FIRST_LONG_CODE && !strchr(table->short_options, optopt))
        return FAIL(error, "unknown option -%c; see --help", optopt);
    return FAIL(error, "unknown option %s; see --help", argv[optind - 1]);
}

bool options_parse(int argc, char **argv, const struct option_group *groups, size_t group_count,
                   struct string_list *operands, struct error *error)
{
    struct getopt_table table = {.short_options = ":"};
    for (size_t g = 0; g < group_count; g++)
        for (const struct option_def *def = groups[g].defs; def && def->name; def++)
            add_option(&table, def, groups[g].settings);

    optind = 0; /* a full restart: simulated ranks share getopt's state */
    for (int code, long_index = -1; (code = getopt_long(argc, argv, table.short_options,
                                                        table.long_options, &long_index)) != -1;
         long_index = -1)
        if (!apply_option(&table, code, long_index >= 0, argv, error))
            return false;
    if (optind < argc && !operands)
        return FAIL(error, "unexpected argument '%s'; see --help", argv[optind]);
    for (int i = optind; i < argc; i++)
        string_list_add(operands, "%s", argv[i]);
    return true;
}

static void print_option(FILE *stream, const struct option_def *def)
{
    const char *argument = def->argument ? def->argument : "";
    int column = def->letter ? fprintf(stream, "  -%c, ", def->letter) : fprintf(stream, "      ");
    if (*argument == '[')
        column += fprintf(stream, "--%s[=%s", def->name, argument + 1);
    else
        column += fprintf(stream, "--%s %s", def->name, argument);
    struct string_list lines = string_split(def->help, "\n");
    for (size_t i = 0; i < lines.count; i++, column = 0)
        fprintf(stream, "%*s%s\n", MAX(HELP_COLUMN - column, 1), "", lines.items[i]);
    string_list_free(&lines);
}

void options_print(FILE *stream, const struct option_group *groups, size_t group_count)
{
    for (size_t g = 0; g < group_count; g++)
        for (const struct option_def *def = groups[g].defs; def && def->name; def++)
            if (def->help)
                print_option(stream, def);
}
