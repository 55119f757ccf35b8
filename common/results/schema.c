#include "common/results/schema.h"

#define FIELD(name) offsetof(struct timing, name)

/* Format 1's columns keep their positions. */
const struct column timing_columns[] = {
    {.name = "format", .type = COLUMN_VERSION, .offset = FIELD(format_version)},
    {.name = "benchmark", .type = COLUMN_KEYWORD, .offset = FIELD(benchmark)},
    {.name = "algorithm", .type = COLUMN_TEXT, .offset = FIELD(algorithm)},
    {.name = "workload", .type = COLUMN_TEXT, .offset = FIELD(workload)},
    {.name = "ranks", .type = COLUMN_COUNT, .offset = FIELD(rank_count)},
    {.name = "nodes", .type = COLUMN_COUNT, .offset = FIELD(node_count)},
    {.name = "bytes", .alias = "bytes_per_peer", .type = COLUMN_BYTES, .offset = FIELD(bytes)},
    {.name = "avg_us", .alias = "mean_us", .type = COLUMN_REAL, .offset = FIELD(avg_us)},
    {.name = "time_us", .alias = "median_us", .type = COLUMN_REAL, .offset = FIELD(time_us)},
    {.name = "low_us", .type = COLUMN_REAL, .offset = FIELD(low_us)},
    {.name = "high_us", .type = COLUMN_REAL, .offset = FIELD(high_us)},
    {.name = "speedup", .type = COLUMN_REAL, .offset = FIELD(speedup)},
    {.name = "setup_us", .type = COLUMN_REAL, .offset = FIELD(setup_us)},
    {.name = "valid", .type = COLUMN_VALIDATION, .offset = FIELD(validation)},
    {.name = "clock", .type = COLUMN_KEYWORD, .offset = FIELD(clock)},
    {.name = "mpi", .type = COLUMN_TEXT, .offset = FIELD(mpi)},
    {.name = "host", .type = COLUMN_TEXT, .offset = FIELD(host)},
    {.name = "date", .type = COLUMN_TEXT, .offset = FIELD(date)},
    {.name = "variant", .type = COLUMN_TEXT, .offset = FIELD(variant)},
    {.name = "density", .type = COLUMN_REAL, .offset = FIELD(density)},
    {.name = "chosen", .type = COLUMN_TEXT, .offset = FIELD(chosen)},
    {.name = "runs", .type = COLUMN_COUNT, .offset = FIELD(run_count)},
    {.name = "iterations", .type = COLUMN_COUNT, .offset = FIELD(iteration_count)},
    {.name = "min_us", .type = COLUMN_REAL, .offset = FIELD(min_us)},
    {.name = "max_us", .type = COLUMN_REAL, .offset = FIELD(max_us)},
    {.name = "payback_calls", .type = COLUMN_REAL, .offset = FIELD(payback_calls)},
    {.name = "mode", .type = COLUMN_KEYWORD, .offset = FIELD(mode)},
    {.name = "memory", .type = COLUMN_KEYWORD, .offset = FIELD(memory)},
    {.name = "start", .type = COLUMN_KEYWORD, .offset = FIELD(start)},
    {.name = "platform", .type = COLUMN_TEXT, .offset = FIELD(platform)},
    {.name = "seed", .type = COLUMN_SEED, .offset = FIELD(seed)},
    {.name = "overlap_percent", .type = COLUMN_REAL, .offset = FIELD(overlap_percent)},
    {.name = "busbw_gbps", .type = COLUMN_BANDWIDTH},
};

const char *get_column_text(const struct timing *row, const struct column *column)
{
    static const char *const validation_names[] = {
        [VALIDATION_NOT_RUN] = "", [VALIDATION_PASSED] = "pass", [VALIDATION_FAILED] = "fail"};
    if (column->type == COLUMN_VALIDATION)
        return validation_names[row->validation];
    const void *field = (const char *)row + column->offset;
    return *(const char *const *)field;
}

double get_column_number(const struct timing *row, const struct column *column)
{
    const void *field = (const char *)row + column->offset;
    switch (column->type) {
    case COLUMN_REAL:
        return *(const double *)field;
    case COLUMN_BYTES:
        return (double)row->bytes;
    case COLUMN_COUNT:
        return *(const int *)field > 0 ? (double)*(const int *)field : NAN;
    case COLUMN_SEED:
        return row->seed != UNKNOWN_SEED ? (double)row->seed : NAN;
    case COLUMN_VERSION:
        return TIMING_FORMAT_VERSION;
    case COLUMN_BANDWIDTH:
        return compute_bus_bandwidth(row, timing_get_time_us(row));
    default:
        return NAN;
    }
}

void write_timing_cells(struct csv_writer *writer, const struct timing *row,
                        number_writer *write_real)
{
    for (int i = 0; i < TIMING_COLUMN_COUNT; i++) {
        const struct column *column = &timing_columns[i];
        double number = get_column_number(row, column);
        if (is_text_column(column))
            csv_add_text(writer, column->name, get_column_text(row, column));
        else if (column->type == COLUMN_REAL)
            write_real(writer, column->name, number);
        else if (column->type == COLUMN_BANDWIDTH || isnan(number))
            csv_add_double(writer, column->name, number);
        else
            csv_add_integer(writer, column->name, (long long)number);
    }
}

void write_event_cells(struct csv_writer *writer, const struct timing *row,
                       number_writer *write_real)
{
    if (row->event_count > 0)
        csv_add_text(writer, PAPI_DOMAIN_COLUMN, row->papi_domain);
    for (int i = 0; i < row->event_count; i++)
        write_real(writer, row->events[i].event, row->events[i].value);
}
