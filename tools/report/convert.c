/* The `convert` command: any RESULT as this suite's CSV, or as JSON with the same names. */
#include "common/results/schema.h"
#include "tools/report/commands.h"

/* Any decimal number with this many digits survives conversion to double and back. */
constexpr int ROUND_TRIP_DIGITS = 15;

static void add_unrounded_number(struct csv_writer *writer, const char *name, double value)
{
    char text[32] = "";
    if (!isnan(value))
        snprintf(text, sizeof text, "%.*g", ROUND_TRIP_DIGITS, value);
    csv_add_text(writer, name, text);
}

/* Every row has a cell for each event of any row. */
static bool write_csv(const struct timings *set, struct error *error)
{
    struct string_list event_names = {};
    for (size_t i = 0; i < set->count; i++)
        collect_event_names(&event_names, &set->items[i]);
    struct event_count *events = allocate_array(event_names.count, sizeof *events);
    struct csv_writer writer;
    bool ok = csv_open(&writer, "-", error);
    for (size_t i = 0; ok && i < set->count; i++) {
        struct timing row = set->items[i];
        for (size_t e = 0; e < event_names.count; e++)
            events[e] =
                (struct event_count){.event = event_names.items[e],
                                     .value = timing_get_event_count(&row, event_names.items[e])};
        row.events = events;
        row.event_count = (int)event_names.count;
        write_timing_cells(&writer, &row, add_unrounded_number);
        write_event_cells(&writer, &row, add_unrounded_number);
        ok = csv_end_row(&writer, error);
    }
    ok = ok && csv_close(&writer, error);
    csv_abandon(&writer);
    free(events);
    string_list_free(&event_names);
    return ok;
}

/* `text` is sanitized, so it has no control characters. An empty string is null. */
static void write_json_string(const char *text)
{
    if (!*text) {
        fputs("null", stdout);
        return;
    }
    putchar('"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            putchar('\\');
        putchar(*text);
    }
    putchar('"');
}

static void write_json_number(double value)
{
    if (isfinite(value))
        printf("%.*g", value == floor(value) ? 17 : ROUND_TRIP_DIGITS, value);
    else
        fputs("null", stdout);
}

static void write_json_row(const struct timing *row)
{
    for (int i = 0; i < TIMING_COLUMN_COUNT; i++) {
        const struct column *column = &timing_columns[i];
        printf("%s\"%s\": ", i ? ", " : "  {", column->name);
        if (is_text_column(column))
            write_json_string(get_column_text(row, column));
        else
            write_json_number(get_column_number(row, column));
    }
    if (row->event_count > 0) {
        fputs(", \"" PAPI_DOMAIN_COLUMN "\": ", stdout);
        write_json_string(row->papi_domain);
    }
    for (int i = 0; i < row->event_count; i++) {
        fputs(", ", stdout);
        write_json_string(row->events[i].event);
        fputs(": ", stdout);
        write_json_number(row->events[i].value);
    }
    putchar('}');
}

static void write_json(const struct timings *set)
{
    for (size_t i = 0; i < set->count; i++) {
        puts(i ? "," : "[");
        write_json_row(&set->items[i]);
    }
    puts("\n]");
}

static enum exit_status run_convert(void *context, struct error *error)
{
    const struct report_settings *settings = context;
    struct timings set = {};
    enum exit_status status = STATUS_OK;
    if (!load_results(&set, &settings->paths, &settings->filter, error))
        status = STATUS_USAGE;
    else if (settings->writes_json)
        write_json(&set);
    else if (!write_csv(&set, error))
        status = STATUS_FAILURE;
    timings_free(&set);
    return status;
}

static const struct option_def options[] = {
    {.name = "json",
     .help = "write a JSON array with an object per row",
     .set = set_flag,
     .offset = SETTING(writes_json)},
    {},
};

const struct subcommand convert_command = {
    .name = "convert",
    .usage = "[--json] RESULT...",
    .summary = "Writes the rows as this suite's CSV, or as JSON, on standard output.",
    .options = options,
    .run = run_convert};
