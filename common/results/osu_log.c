/* The output of the OSU Micro-Benchmarks 5 to 7, and of this suite in OSU's layout. Logs that were
 * pasted into Markdown may have lost their '#' marks. */
#include "common/results/log_parser.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char *find_header(const char *line)
{
    static const char *const first_columns[] = {"Avg Latency(", "Latency (", "Latency(", "Overall(",
                                                "Bandwidth ("};
    const char *size = find_comment(line, "Size");
    if (size && isblank((unsigned char)*size) && strpbrk(size, "(/"))
        return memrchr(line, '#', (size_t)(size - line));
    size = strstr(line, "Size");
    if (!size)
        return nullptr;
    const char *column = size + strlen("Size") + strspn(size + strlen("Size"), " \t");
    for (size_t i = 0; i < ARRAY_SIZE(first_columns); i++)
        if (skip_prefix(column, first_columns[i]))
            return size;
    return nullptr;
}

static enum log_column identify_column(const char *first_word)
{
    static const struct {
        const char *prefix;
        enum log_column column;
    } names[] = {
        {.prefix = "Avg", .column = LOG_AVG},
        {.prefix = "Latency", .column = LOG_AVG},
        {.prefix = "Pure", .column = LOG_AVG},
        {.prefix = "Min", .column = LOG_MIN},
        {.prefix = "Max", .column = LOG_MAX},
        {.prefix = "Overlap", .column = LOG_OVERLAP},
        {.prefix = "Iterations", .column = LOG_ITERATIONS},
        {.prefix = "Validation", .column = LOG_VALIDATION},
    };
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        if (skip_prefix(first_word, names[i].prefix))
            return names[i].column;
    return LOG_IGNORED;
}

/* A column's name ends with its unit, except for single words and "Transmit Size". The words after
 * the last such column are this suite's PAPI events. */
static bool parse_header(struct log_parser *log, char *header)
{
    struct log_table *table = &log->table;
    char *names = strcasestr(header, "Size") + strlen("Size");
    table->columns[table->column_count++] = LOG_SIZE;
    bool has_latency = false;
    const char *words[MAX_LOG_FIELDS];
    int word_count = 0;
    while (table->column_count + word_count < MAX_LOG_FIELDS) {
        const char *word = words[word_count] = read_next_field(&names);
        if (!word)
            break;
        word_count++;
        enum log_column column = identify_column(words[0]);
        if (!strchr(word, ')') && column != LOG_ITERATIONS && column != LOG_VALIDATION &&
            strcasecmp(word, "Size") != 0)
            continue;
        if (column <= LOG_MAX && (!strcasestr(word, "(us)") || skip_prefix(word, "Overall")))
            column = LOG_IGNORED;
        if (column == LOG_OVERLAP)
            log->next_row.mode = "nonblocking";
        has_latency |= column == LOG_AVG;
        table->columns[table->column_count++] = column;
        word_count = 0;
    }
    for (int i = 0; *log->next_row.papi_domain && i < word_count; i++) {
        table->columns[table->column_count++] = LOG_EVENT;
        table->event_names[i] = timings_intern_string(log->parser->set, words[i]);
    }
    return has_latency;
}

/* Returns the title word's part of a benchmark name, which may be empty. */
static const char *translate_title_word(const char *word)
{
    static const char *const translations[][2] = {
        {"all-to-all", "alltoall"},
        {"all-to-allv", "alltoallv"},
        {"all-to-allw", "alltoallw"},
        {"neighborhood", "neighbor"},
        {"-style", ""},
        {"mpi", ""},
        {"personalized", ""},
        {"exchange", ""},
        {"latency", ""},
    };
    for (size_t i = 0; i < ARRAY_SIZE(translations); i++)
        if (strcmp(word, translations[i][0]) == 0)
            return translations[i][1];
    return word;
}

/* "MPI-CUDA Non-blocking Neighborhood Alltoallv Latency Test v7.5" gives the memory, the mode and
 * the benchmark neighbor_alltoallv. */
static void parse_title(struct log_parser *log, char *title)
{
    struct timing described = make_default_timing();
    char name[128] = "";
    convert_to_lower_case(title);
    for (const char *word; (word = read_next_field(&title)) && strcmp(word, "test") != 0;) {
        if (skip_prefix(word, "mpi-") && word[strlen("mpi-")])
            described.memory = timings_intern_string(log->parser->set, word + strlen("mpi-"));
        else if (strcmp(word, "managed") == 0)
            described.memory = "managed";
        else if (strcmp(word, "non-blocking") == 0)
            described.mode = "nonblocking";
        else if (strcmp(word, "persistent") == 0)
            described.mode = "persistent";
        else if (*(word = translate_title_word(word)))
            string_append(name, sizeof name, "%s%s", *name ? "_" : "", word);
    }
    /* osu_neighbor_alltoallw prints the title of osu_alltoallw. */
    bool is_mistitled = log->osu.has_topology && strcmp(name, "alltoallw") == 0;
    begin_benchmark(log, is_mistitled ? "neighbor_alltoallw" : *name ? name : "latency");
    log->next_row.memory = described.memory;
    log->next_row.mode = described.mode;
    log->osu.has_topology = false;
}

static char *find_title(const char *line)
{
    char *title = find_comment(line, "OSU");
    if (title && (*title == ' ' || *title == '-') && strstr(title, " Test"))
        return title;
    title = strstr(line, "OSU MPI");
    title = title ? title : strstr(line, "OSU-style MPI");
    return title && strstr(title, " Test") ? title + strlen("OSU") : nullptr;
}

/* Returns the trimmed, interned text after `label`, or null. */
static const char *find_labeled_text(const struct log_parser *log, char *line, const char *label)
{
    char *text = find_comment(line, label);
    if (!text && log->osu.lacks_comment_marks && (text = strstr(line, label)))
        text += strlen(label);
    return text ? timings_intern_string(log->parser->set, string_trim(text)) : nullptr;
}

static void set_datatype(struct log_parser *log, const char *text)
{
    char *type = string_format("%.*s", (int)strcspn(text, ". "), text);
    bool is_default = strcasecmp(type, "MPI_CHAR") == 0;
    log->next_row.variant = timings_intern_string(log->parser->set, is_default ? "" : type);
    free(type);
}

static bool parse_metadata(struct log_parser *log, char *line)
{
    char *title = find_title(line);
    const char *text = nullptr;
    if (title) {
        log->osu.lacks_comment_marks = !find_comment(line, "OSU");
        parse_title(log, title);
    } else if (strstr(line, "Time took to create topology graph")) {
        log->osu.has_topology = true;
    } else if ((text = find_labeled_text(log, line, "Datatype:"))) {
        set_datatype(log, text);
    } else if ((text = find_labeled_text(log, line, "Algorithm:"))) {
        log->next_row.algorithm = text;
    } else if ((text = find_labeled_text(log, line, "Workload:"))) {
        log->next_row.workload = text;
    } else if ((text = find_labeled_text(log, line, "Platform:"))) {
        log->next_row.platform = text;
    } else if ((text = find_labeled_text(log, line, "Start:")) && strcmp(text, "clock") == 0) {
        log->next_row.start = text;
    } else if (strstr(line, "PAPI events:")) {
        log->next_row.papi_domain = strstr(line, "kernel") ? "user+kernel" : "user";
    } else if (strstr(line, "simulated clock")) {
        log->next_row.clock = "simulated";
    } else if (strstr(line, "oversubscribed clock")) {
        log->next_row.clock = "oversubscribed";
    } else {
        return false;
    }
    return true;
}

const struct log_format osu_log_format = {.find_header = find_header,
                                          .parse_header = parse_header,
                                          .parse_metadata = parse_metadata,
                                          .parse_row = parse_column_row,
                                          .no_benchmark_error = "the table has no title"};
