#include "tools/report/inputs.h"

#include "common/selection/baseline.h"

#include <stddef.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>
#include <wctype.h>

#define FIELD(name) offsetof(struct row_filter, name)

const struct option_def row_filter_options[] = {
    {.letter = 'A',
     .name = "algorithm",
     .argument = "SPEC",
     .help = "keep rows whose spec starts with SPEC, and the reference\nalgorithm's; may repeat",
     .set = append_string,
     .offset = FIELD(algorithms)},
    {.letter = 'm',
     .name = "message-size",
     .argument = "MIN:MAX",
     .help = "keep rows of these sizes; a single size is MAX",
     .set = set_size_range,
     .offset = FIELD(sizes)},
    {.name = "benchmark",
     .argument = "NAME",
     .help = "keep rows of benchmark NAME; also the default for files\nwithout a benchmark column",
     .set = set_string,
     .offset = FIELD(required.benchmark)},
    {.name = "workload",
     .argument = "NAME",
     .help = "keep rows of workload NAME; also the default workload",
     .set = set_string,
     .offset = FIELD(required.workload)},
    {.name = "ranks",
     .argument = "N",
     .help = "keep rows with N ranks; also the default rank count",
     .set = set_positive_int,
     .offset = FIELD(required.rank_count)},
    {.name = "nodes",
     .argument = "N",
     .help = "keep rows with N nodes; also the default node count",
     .set = set_positive_int,
     .offset = FIELD(required.node_count)},
    {.name = "mode",
     .argument = "MODE",
     .help = "keep blocking, nonblocking or persistent rows",
     .set = set_string,
     .offset = FIELD(mode)},
    {.name = "mpi",
     .argument = "TEXT",
     .help = "keep rows whose MPI library's name contains TEXT",
     .set = set_string,
     .offset = FIELD(mpi)},
    {},
};

int get_reference_priority(const struct row_filter *filter, const char *algorithm)
{
    if (filter->reference)
        return strcasecmp(algorithm, filter->reference) == 0;
    for (size_t i = 0; i < ARRAY_SIZE(baseline_names); i++)
        if (strcasecmp(algorithm, baseline_names[i]) == 0)
            return (int)(ARRAY_SIZE(baseline_names) - i);
    return 0;
}

static bool matches_algorithm(const struct row_filter *filter, const char *algorithm)
{
    for (size_t i = 0; i < filter->algorithms.count; i++) {
        const char *rest = skip_prefix(algorithm, filter->algorithms.items[i]);
        if (rest && (!*rest || *rest == ':'))
            return true;
    }
    return filter->algorithms.count == 0;
}

static bool matches_configuration(const struct row_filter *filter, const struct timing *row)
{
    const struct timing_defaults *required = &filter->required;
    return (!required->benchmark || strcasecmp(row->benchmark, required->benchmark) == 0) &&
           (!required->workload || strcasecmp(row->workload, required->workload) == 0) &&
           (!required->rank_count || row->rank_count == required->rank_count) &&
           (!required->node_count || row->node_count == required->node_count) &&
           (!filter->mode || strcasecmp(row->mode, filter->mode) == 0) &&
           (!filter->mpi || strcasestr(row->mpi, filter->mpi)) && row->bytes >= filter->sizes.min &&
           row->bytes <= filter->sizes.max;
}

void collect_event_names(struct string_list *names, const struct timing *row)
{
    for (int i = 0; i < row->event_count; i++)
        if (!string_list_contains(names, row->events[i].event))
            string_list_add(names, "%s", row->events[i].event);
}

char *sanitize_text(const char *text)
{
    char *copy = string_format("%s", text);
    const char *end = copy + strlen(copy);
    for (char *c = copy; c < end;) {
        wchar_t character = 0;
        size_t length = mbrtowc(&character, c, (size_t)(end - c), &(mbstate_t){});
        bool is_valid = length <= (size_t)(end - c);
        if (is_valid && iswprint((wint_t)character))
            c += length;
        else
            *c++ = is_valid && character < ' ' ? ' ' : '?';
    }
    return copy;
}

static const char *intern_sanitized_text(struct timings *set, const char *text)
{
    const char *c = text;
    while (*c >= ' ' && *c <= '~')
        c++;
    if (!*c)
        return text;
    char *copy = sanitize_text(text);
    text = timings_intern_string(set, copy);
    free(copy);
    return text;
}

static void sanitize_row(struct timings *set, struct timing *row)
{
    const char **texts[] = {&row->benchmark, &row->mode,      &row->memory,     &row->start,
                            &row->clock,     &row->workload,  &row->variant,    &row->platform,
                            &row->mpi,       &row->algorithm, &row->path,       &row->chosen,
                            &row->host,      &row->date,      &row->papi_domain};
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
        *texts[i] = intern_sanitized_text(set, *texts[i]);
    for (int i = 0; i < row->event_count; i++)
        row->events[i].event = intern_sanitized_text(set, row->events[i].event);
}

bool load_results(struct timings *set, const struct string_list *paths,
                  const struct row_filter *filter, struct error *error)
{
    if (paths->count == 0)
        return FAIL(error, "no file to read; see --help");
    for (size_t i = 0; i < paths->count; i++)
        if (!timings_read(set, paths->items[i], &filter->required, error))
            return false;
    size_t kept_count = 0;
    bool has_match = false;
    for (size_t i = 0; i < set->count; i++) {
        struct timing *row = &set->items[i];
        bool is_match = matches_algorithm(filter, row->algorithm);
        if (matches_configuration(filter, row) &&
            (is_match || get_reference_priority(filter, row->algorithm) > 0)) {
            has_match |= is_match;
            sanitize_row(set, row);
            set->items[kept_count++] = *row;
        }
    }
    set->count = kept_count;
    if (!has_match)
        return FAIL(error, "%s%s: no row matches the filter options", paths->items[0],
                    paths->count > 1 ? " and the other files" : "");
    if (set->skipped_table_count > 0)
        log_message("tables skipped because they have no latency per message size: %d",
                    set->skipped_table_count);
    return true;
}
