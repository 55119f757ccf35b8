/* The interface between the line loop of benchmark logs and each benchmark suite's format. A log is
 * a batch job's output: tables of several formats, with unrelated lines between and inside them. */
#ifndef XCHG_RESULTS_LOG_PARSER_H
#define XCHG_RESULTS_LOG_PARSER_H

#include "common/results/timing_parser.h"

constexpr int MAX_LOG_FIELDS = 80;
constexpr int MAX_LOG_FIELD_LENGTH = 48;

/* The whitespace-separated fields of a line. */
struct log_fields {
    char items[MAX_LOG_FIELDS][MAX_LOG_FIELD_LENGTH];
    int count;
};

enum log_column {
    LOG_IGNORED,
    LOG_SIZE,
    LOG_AVG,
    LOG_MIN,
    LOG_MAX,
    LOG_OVERLAP,
    LOG_ITERATIONS,
    LOG_VALIDATION,
    LOG_DEFECTS,
    LOG_EVENT,
};

struct log_row {
    struct timing timing;
    size_t size;                         /* as printed, which need not be timing.bytes */
    bool is_omitted;                     /* a valid row that is not a measurement of an exchange */
    double event_values[MAX_LOG_FIELDS]; /* timing.event_count of them */
};

struct log_parser;
struct log_format {
    /* Returns where a table's header starts in `line`, or null. */
    const char *(*find_header)(const char *line);
    /* Defines the columns. Returns false if the table has no latency per size. */
    bool (*parse_header)(struct log_parser *log, char *header);
    /* Reads a title or other metadata; returns whether `line` was such a line. */
    bool (*parse_metadata)(struct log_parser *log, char *line);
    /* Returns whether the fields are a row of the current table. */
    bool (*parse_row)(const struct log_parser *log, const struct log_fields *fields,
                      struct log_row *row);
    bool omits_zero_size;
    const char *no_benchmark_error;
};

extern const struct log_format osu_log_format, imb_log_format, nccl_log_format;

struct log_table {
    const struct log_format *format; /* null outside a table */
    const char *line_prefix;         /* what the launcher put before the header, such as "0: " */
    enum log_column columns[MAX_LOG_FIELDS];
    int column_count;
    const char *event_names[MAX_LOG_FIELDS]; /* of the LOG_EVENT columns */
    bool has_rows;
    bool follows_comment; /* the comment may be the header of an unknown program's table */
    size_t last_size;
};

struct log_parser {
    struct timing_parser *parser;
    int rank_count, node_count; /* from the job script's own output, or the defaults */
    struct timing next_row;     /* field values for the following rows, from the metadata */
    struct log_table table;
    struct {
        bool has_topology;        /* the next title is a neighborhood collective's */
        bool lacks_comment_marks; /* the title had no '#' */
    } osu;
    struct {
        bool is_subset; /* the table's ranks are not the whole job */
        int group_size; /* of a Multi- benchmark, else 0 */
    } imb;
    struct {
        /* The benchmark of the current and next table: null if unnamed, "" if not an exchange. */
        const char *program, *next_program;
        int device_count;
        struct string_list hosts;
        bool has_operation_column, has_root_column;
        int in_place_offset; /* columns from the out-of-place time to the in-place time */
    } nccl;
};

/* Ends the current table, and resets next_row to a vendor's row of `benchmark`. */
void begin_benchmark(struct log_parser *log, const char *benchmark);

/* Returns the text after "# WORD" anywhere in `line`, or null. */
char *find_comment(const char *line, const char *word);

/* Returns false if there are too many fields, or one is too long. */
bool split_log_fields(const char *text, struct log_fields *fields);

/* A non-negative number with a decimal point or comma. */
bool parse_log_number(const char *text, double *value);
bool parse_log_integer(const char *text, size_t *value);

/* The parse_row of formats whose fields map one to one onto table.columns. */
bool parse_column_row(const struct log_parser *log, const struct log_fields *fields,
                      struct log_row *row);

#endif
