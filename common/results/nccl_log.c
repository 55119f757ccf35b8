/* The output of nccl-tests' alltoall_perf and all_gather_perf. A row is
 *     size count type [redop] [root] time algbw busbw #wrong ... time algbw busbw #wrong ...
 * where `size` is the whole buffer and `count` the elements per rank. The out-of-place time, which
 * comes first, is read. */
#include "common/results/log_parser.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

/* From a `time` column to its `#wrong` column. */
constexpr int WRONG_COLUMN_OFFSET = 3;

static const char *find_header(const char *line)
{
    const char *size = strstr(line, "size ");
    if (!size || !strstr(size, " count ") || !strstr(size, " busbw "))
        return nullptr;
    const char *mark = memrchr(line, '#', (size_t)(size - line));
    return mark ? mark : size;
}

static int find_field(const struct log_fields *fields, int first_index, const char *text)
{
    for (int i = first_index; i < fields->count; i++)
        if (strcmp(fields->items[i], text) == 0)
            return i;
    return -1;
}

static bool parse_header(struct log_parser *log, char *header)
{
    struct log_fields names;
    if (!split_log_fields(header, &names))
        return false;
    int time_index = find_field(&names, 0, "time");
    int in_place_index = find_field(&names, time_index + 1, "time");
    log->nccl.in_place_offset = in_place_index - time_index;
    log->nccl.has_operation_column = find_field(&names, 0, "redop") >= 0;
    log->nccl.has_root_column = find_field(&names, 0, "root") >= 0;
    log->nccl.program = log->nccl.next_program;
    log->nccl.next_program = nullptr;

    struct log_table table = log->table;
    begin_benchmark(log, log->parser->default_row.benchmark);
    log->table = table;
    log->next_row.memory = "cuda";
    log->next_row.mpi = "NCCL";
    log->next_row.node_count =
        log->nccl.hosts.count > 0 ? (int)log->nccl.hosts.count : log->node_count;
    return time_index >= 0 && log->nccl.in_place_offset > WRONG_COLUMN_OFFSET;
}

static void add_device(struct log_parser *log, char *host)
{
    constexpr size_t MAX_HOSTS = 20000;
    struct string_list *hosts = &log->nccl.hosts;
    host = read_next_field(&host);
    log->nccl.device_count++;
    if (host && hosts->count < MAX_HOSTS && !string_list_contains(hosts, host))
        string_list_add(hosts, "%s", host);
}

/* Newer releases print the program's name, and a job script may echo its command. */
static void parse_program_name(struct log_parser *log, const char *line, const char *suffix)
{
    const char *start = suffix;
    while (start > line && (islower((unsigned char)start[-1]) || start[-1] == '_'))
        start--;
    log->nccl.next_program = skip_prefix(start, "alltoall_perf")     ? "alltoall"
                             : skip_prefix(start, "all_gather_perf") ? "allgather"
                                                                     : "";
}

static bool parse_metadata(struct log_parser *log, char *line)
{
    char *text = nullptr;
    if (strstr(line, "nThread ") && strstr(line, " nGpus ")) {
        log->table.format = nullptr;
        log->nccl.device_count = 0;
        string_list_free(&log->nccl.hosts);
    } else if (strstr(line, " Pid ") && (text = strstr(line, " on ")) && strstr(text, " device ")) {
        add_device(log, text + strlen(" on "));
    } else if (strstr(line, "Out of bounds values")) {
        log->table.format = nullptr;
    } else {
        if ((text = strstr(line, "_perf")) && !log->table.format && !strstr(line, "concluded"))
            parse_program_name(log, line, text);
        return false;
    }
    return true;
}

/* Returns 0 for an unknown type. */
static size_t get_type_size(const char *type)
{
    if (strcmp(type, "double") == 0 || strstr(type, "int64"))
        return 8;
    if (strcmp(type, "float") == 0 || strstr(type, "int32"))
        return 4;
    if (strcmp(type, "half") == 0 || strcmp(type, "bfloat16") == 0)
        return 2;
    return strstr(type, "int8") || skip_prefix(type, "f8") || skip_prefix(type, "fp8") ? 1 : 0;
}

static bool parse_wrong_count(const char *text, enum validation_status *status)
{
    double count = 0;
    if (strcmp(text, "N/A") == 0)
        return true;
    if (!parse_log_number(text, &count))
        return false;
    *status = count > 0 ? VALIDATION_FAILED : VALIDATION_PASSED;
    return true;
}

/* Most logs do not name their collective. Before the root column was added, alltoall_perf alone had
 * an empty redop column. Since then it differs from all_gather_perf only in not validating its
 * in-place call. Returns "" if the columns are ambiguous. */
static const char *infer_benchmark(const struct log_parser *log,
                                   enum validation_status out_of_place,
                                   enum validation_status in_place)
{
    if (log->nccl.program)
        return log->nccl.program;
    if (!log->nccl.has_root_column)
        return log->nccl.has_operation_column ? "alltoall" : "allgather";
    if (out_of_place == VALIDATION_NOT_RUN)
        return log->parser->default_row.benchmark;
    return in_place == VALIDATION_NOT_RUN ? "alltoall" : "allgather";
}

/* NCCL_TESTS_SPLIT runs concurrent groups, each smaller than the device list. */
static void set_variant(const struct log_parser *log, const char *type, struct timing *timing)
{
    char variant[2 * MAX_LOG_FIELD_LENGTH] = "";
    if (strcmp(type, "float") != 0)
        string_append(variant, sizeof variant, "%s", type);
    if (log->nccl.device_count > timing->rank_count) {
        string_append(variant, sizeof variant, "%s%d groups", *variant ? " " : "",
                      log->nccl.device_count / timing->rank_count);
        timing->node_count = 0;
    }
    timing->variant = timings_intern_string(log->parser->set, variant);
}

static bool parse_row(const struct log_parser *log, const struct log_fields *fields,
                      struct log_row *row)
{
    if (fields->count < 5)
        return false;
    const char *type = fields->items[2];
    const char *operation = isalpha((unsigned char)*fields->items[3]) ? fields->items[3] : nullptr;
    int time_index = 3 + (operation != nullptr) + log->nccl.has_root_column;
    int wrong_index = time_index + WRONG_COLUMN_OFFSET;
    size_t element_count = 0;
    enum validation_status out_of_place = VALIDATION_NOT_RUN;
    enum validation_status in_place = VALIDATION_NOT_RUN;
    struct timing *timing = &row->timing;
    if (wrong_index + log->nccl.in_place_offset >= fields->count || get_type_size(type) == 0 ||
        !parse_log_integer(fields->items[0], &row->size) ||
        !parse_log_integer(fields->items[1], &element_count) ||
        !parse_log_number(fields->items[time_index], &timing->avg_us) ||
        !parse_wrong_count(fields->items[wrong_index], &out_of_place) ||
        !parse_wrong_count(fields->items[wrong_index + log->nccl.in_place_offset], &in_place))
        return false;
    timing->bytes = element_count * get_type_size(type);
    size_t rank_count = timing->bytes > 0 ? row->size / timing->bytes : 0;
    bool has_root = log->nccl.has_root_column && *fields->items[time_index - 1] != '-';
    row->is_omitted = rank_count < 2 || rank_count > INT_MAX || has_root ||
                      (operation && strcmp(operation, "none") != 0) ||
                      (log->nccl.program && !*log->nccl.program);
    if (row->is_omitted)
        return true;
    timing->rank_count = (int)rank_count;
    timing->validation = MAX(out_of_place, in_place);
    timing->benchmark = infer_benchmark(log, out_of_place, in_place);
    set_variant(log, type, timing);
    return true;
}

const struct log_format nccl_log_format = {
    .find_header = find_header,
    .parse_header = parse_header,
    .parse_metadata = parse_metadata,
    .parse_row = parse_row,
    .no_benchmark_error = "without validation, nccl-tests' alltoall and allgather look the same"};
