#include "tools/report/labels.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

struct short_string format_number(double value)
{
    struct short_string label = {.text = "-"};
    if (!isnan(value))
        snprintf(label.text, sizeof label.text, value < 1 || value > 1e15 ? "%#.3g" : "%.2f",
                 value);
    return label;
}

/* Appends ", PREFIX TEXT SUFFIX" to the allocated `*list`, unless `text` is empty. */
static void append_item(char **list, const char *prefix, const char *text, const char *suffix)
{
    if (!*text)
        return;
    char *extended = string_format("%s%s%s%s%s", *list, **list ? ", " : "", prefix, text, suffix);
    free(*list);
    *list = extended;
}

static const char *omit_default(const char *value, const char *default_value)
{
    return strcmp(value, default_value) == 0 ? "" : value;
}

char *format_configuration(const struct timing *row)
{
    char layout[64] = "";
    if (row->rank_count)
        string_append(layout, sizeof layout, "%d rank%s", row->rank_count,
                      get_plural_suffix((size_t)row->rank_count));
    if (row->node_count)
        string_append(layout, sizeof layout, "%s%d node%s", row->rank_count ? " on " : "",
                      row->node_count, get_plural_suffix((size_t)row->node_count));
    struct timing defaults = make_default_timing();
    char *text = string_format("%s", row->benchmark);
    append_item(&text, "", omit_default(row->mode, defaults.mode), "");
    append_item(&text, "", row->workload, "");
    append_item(&text, "", row->variant, "");
    append_item(&text, "", omit_default(row->memory, defaults.memory), " memory");
    append_item(&text, "", layout, "");
    append_item(&text, "--start ", omit_default(row->start, defaults.start), "");
    append_item(&text, "", *row->clock ? row->clock : "unstated", " clock");
    append_item(&text, "platform ", row->platform, "");
    return text;
}

void add_source(struct source_differences *differences, const struct timing *row)
{
    if (!differences->first_row)
        *differences = (struct source_differences){.first_row = row,
                                                   .common_directory_length = strlen(row->path)};
    const struct timing *first = differences->first_row;
    differences->in_file |= row->file_index != first->file_index;
    differences->in_library |= strcasecmp(row->mpi, first->mpi) != 0;
    differences->in_platform |= strcasecmp(row->platform, first->platform) != 0;
    differences->in_seed |= row->seed != first->seed;
    differences->in_start |= strcmp(row->start, first->start) != 0;
    size_t *length = &differences->common_directory_length;
    while (*length > 0 &&
           (first->path[*length - 1] != '/' || strncmp(row->path, first->path, *length) != 0))
        --*length;
}

char *format_source(const struct source_differences *differences, const struct timing *row)
{
    char seed[16] = "";
    if (differences->in_seed && row->seed != UNKNOWN_SEED)
        snprintf(seed, sizeof seed, "%d", row->seed);
    char *text = string_format(
        "%s", differences->in_file ? row->path + differences->common_directory_length : "");
    append_item(&text, "", differences->in_library ? row->mpi : "", "");
    append_item(&text, "platform ", differences->in_platform ? row->platform : "", "");
    append_item(&text, "seed ", seed, "");
    append_item(&text, "--start ", differences->in_start ? row->start : "", "");
    return text;
}
