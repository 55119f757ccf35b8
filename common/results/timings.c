#include "common/results/timing_parser.h"

#include <ctype.h>
#include <search.h>
#include <string.h>
#include <strings.h>

struct timing make_default_timing()
{
    struct timing row = {.mode = "blocking",
                         .memory = "host",
                         .start = "barrier",
                         .seed = UNKNOWN_SEED,
                         .launch_count = 1};
    row.benchmark = row.clock = row.workload = row.variant = row.platform = row.mpi = "";
    row.algorithm = row.path = row.chosen = row.host = row.date = row.papi_domain = "";
    row.time_us = row.low_us = row.high_us = row.avg_us = row.min_us = row.max_us = NAN;
    row.speedup = row.setup_us = row.payback_calls = row.overlap_percent = row.density = NAN;
    row.avg_low_us = row.avg_high_us = NAN;
    return row;
}

double timing_get_event_count(const struct timing *row, const char *event)
{
    for (int i = 0; i < row->event_count; i++)
        if (strcasecmp(row->events[i].event, event) == 0)
            return row->events[i].value;
    return NAN;
}

double compute_bus_bandwidth(const struct timing *row, double time_us)
{
    bool is_exchange = strstr(row->benchmark, "alltoall") || strstr(row->benchmark, "allgather");
    bool is_degree_unknown = isnan(row->density) && skip_prefix(row->benchmark, "neighbor");
    if (!is_exchange || is_degree_unknown || row->rank_count == 0 || !(time_us > 0))
        return NAN;
    double density = isnan(row->density) ? 1 : row->density;
    return density * (row->rank_count - 1) * (double)row->bytes / time_us / 1e3;
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(left, right);
}

const char *timings_intern_string(struct timings *set, const char *text)
{
    char *const *node = tfind(text, &set->string_tree, compare_strings);
    if (node)
        return *node;
    /* If tsearch cannot allocate a node, the copy is still valid and is only leaked. */
    char *copy = string_format("%s", text);
    tsearch(copy, &set->string_tree, compare_strings);
    return copy;
}

struct event_count *timings_allocate_events(struct timings *set, int event_count)
{
    struct event_count *events = allocate_array((size_t)event_count, sizeof *events);
    APPEND(set->event_arrays, events);
    return events;
}

bool append_parsed_row(struct timing_parser *parser, const struct timing *row, struct error *error)
{
    struct timings *set = parser->set;
    if (set->count == MAX_TIMINGS)
        return FAIL(error, "more than the limit of %d rows", MAX_TIMINGS);
    APPEND(*set, *row);
    set->items[set->count - 1].line_number = parser->file.line_number;
    return true;
}

char *convert_to_lower_case(char *text)
{
    for (char *c = text; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return text;
}

void replace_no_break_spaces(char *text)
{
    while ((text = strstr(text, "\u00A0")))
        text[0] = text[1] = ' ';
}

static struct timing make_default_row(struct timings *set, const char *path,
                                      const struct timing_defaults *defaults)
{
    struct timing row = make_default_timing();
    if (defaults->benchmark) {
        char *benchmark = convert_to_lower_case(string_format("%s", defaults->benchmark));
        row.benchmark = timings_intern_string(set, benchmark);
        free(benchmark);
    }
    if (defaults->workload)
        row.workload = timings_intern_string(set, defaults->workload);
    row.rank_count = defaults->rank_count;
    row.node_count = defaults->node_count;
    row.file_index = set->file_count++;
    row.path = timings_intern_string(set, path);
    return row;
}

/* The first header decides, since both a log and a CSV's cells may contain any text. */
static bool is_benchmark_log(const char *text)
{
    for (size_t length; *text; text += length + strspn(text + length, "\r\n")) {
        length = strcspn(text, "\r\n");
        char line[MAX_LOG_LINE_LENGTH];
        size_t copied_length = MIN(length, sizeof line - 1);
        memcpy(line, text, copied_length);
        line[copied_length] = '\0';
        replace_no_break_spaces(line);
        if (is_log_header(line))
            return true;
        if (strcasestr(line, "algorithm") && is_table_header(line))
            return false;
    }
    return false;
}

bool timings_read(struct timings *set, const char *path, const struct timing_defaults *defaults,
                  struct error *error)
{
    struct timing_parser parser = {
        .set = set,
        .default_row =
            make_default_row(set, path, defaults ? defaults : &(struct timing_defaults){})};
    bool ok = text_file_open(&parser.file, path, MAX_RESULT_FILE_BYTES, error) &&
              (is_benchmark_log(parser.file.cursor) ? read_benchmark_log
                                                    : read_timing_table)(&parser, error);
    text_file_close(&parser.file);
    return ok;
}

void timings_free(struct timings *set)
{
    for (size_t i = 0; i < set->event_arrays.count; i++)
        free(set->event_arrays.items[i]);
    free(set->event_arrays.items);
    tdestroy(set->string_tree, free);
    free(set->items);
    *set = (struct timings){};
}
