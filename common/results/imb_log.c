/* The output of the Intel MPI Benchmarks: IMB-MPI1, and IMB-NBC's pure communication times. */
#include "common/results/log_parser.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static const char *find_header(const char *line)
{
    const char *repetitions = strstr(line, "#repetitions");
    if (!repetitions || !strstr(repetitions, "sec"))
        return nullptr;
    const char *group = strstr(line, "Group "); /* -multi 1 adds this column */
    const char *bytes = strstr(line, "#bytes");
    const char *start = bytes && bytes < repetitions ? bytes : repetitions;
    return group && group < start ? group : start;
}

static enum log_column identify_column(const char *name)
{
    static const struct {
        const char *name;
        enum log_column column;
    } names[] = {
        {.name = "#bytes", .column = LOG_SIZE},
        {.name = "#repetitions", .column = LOG_ITERATIONS},
        {.name = "t_min[usec]", .column = LOG_MIN},
        {.name = "t_max[usec]", .column = LOG_MAX},
        {.name = "t_avg[usec]", .column = LOG_AVG},
        {.name = "t[usec]", .column = LOG_AVG},
        {.name = "t_pure[usec]", .column = LOG_AVG},
        {.name = "overlap[%]", .column = LOG_OVERLAP},
        {.name = "defects", .column = LOG_DEFECTS},
    };
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        if (strcmp(name, names[i].name) == 0)
            return names[i].column;
    return LOG_IGNORED;
}

static bool parse_header(struct log_parser *log, char *header)
{
    struct log_table *table = &log->table;
    struct log_fields names;
    if (!split_log_fields(header, &names))
        return false;
    bool has_size = false;
    bool has_latency = false;
    for (int i = 0; i < names.count; i++) {
        enum log_column column = identify_column(names.items[i]);
        table->columns[table->column_count++] = column;
        has_size |= column == LOG_SIZE;
        has_latency |= column == LOG_AVG;
    }
    /* IMB runs each table on a subset of the job's ranks, so the job's nodes may not all be used.
     */
    if (log->imb.is_subset)
        log->next_row.node_count = log->node_count == 1 ? 1 : 0;
    if (log->imb.group_size > 0)
        log->next_row.rank_count = log->imb.group_size;
    return has_size && has_latency;
}

/* "Multi-Allgather" runs concurrent groups, and is the separate benchmark multi_allgather. */
static void parse_title(struct log_parser *log, char *title)
{
    char *name = convert_to_lower_case(string_trim(title));
    for (char *dash = name; (dash = strpbrk(dash, "- "));)
        *dash = '_';
    bool is_nonblocking = skip_prefix(name, "iall") != nullptr;
    begin_benchmark(log, name + is_nonblocking);
    if (is_nonblocking)
        log->next_row.mode = "nonblocking";
    log->imb.is_subset = false;
    log->imb.group_size = 0;
}

/* "( 2 groups of 4 processes each running simultaneous )" */
static void parse_groups(struct log_parser *log, const char *line, const char *group_size)
{
    const char *parenthesis = memrchr(line, '(', (size_t)(group_size - line));
    long size = strtol(group_size, nullptr, 10);
    char variant[64];
    snprintf(variant, sizeof variant, "%ld groups",
             parenthesis ? strtol(parenthesis + 1, nullptr, 10) : 0);
    log->next_row.variant = timings_intern_string(log->parser->set, variant);
    log->imb.group_size = size > 0 && size <= INT_MAX ? (int)size : 0;
    log->imb.is_subset = true;
}

static bool parse_metadata(struct log_parser *log, char *line)
{
    char *text = find_comment(line, "Benchmarking ");
    if (text)
        parse_title(log, text);
    else if ((text = strstr(line, " groups of ")) && strstr(text, "running simultaneous"))
        parse_groups(log, line, text + strlen(" groups of "));
    else if (strstr(line, "waiting in MPI_Barrier"))
        log->imb.is_subset = true;
    else
        return false;
    return true;
}

const struct log_format imb_log_format = {.find_header = find_header,
                                          .parse_header = parse_header,
                                          .parse_metadata = parse_metadata,
                                          .parse_row = parse_column_row,
                                          .omits_zero_size = true,
                                          .no_benchmark_error = "the table has no title"};
