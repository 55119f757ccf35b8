#include "benchmarks/output/report.h"

#include "benchmarks/output/charts.h"
#include "benchmarks/output/csv_output.h"

#include <errno.h>

bool flush_stdout(struct error *error)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           FAIL(error, "cannot write standard output: %s", strerror(errno));
}

static const struct table_format *select_table(const struct benchmark_case *bench_case)
{
    const struct settings *settings = &bench_case->job->settings;
    if (writes_csv_to_stdout(settings))
        return nullptr;
    if (bench_case->benchmark->is_application)
        return &application_table;
    return settings->algorithms.count > 0 ? &comparison_table : &osu_table;
}

bool report_open(struct report *report, const struct benchmark_case *bench_case,
                 struct error *error)
{
    const char *csv_path = bench_case->job->settings.csv_path;
    const char *event_path = bench_case->counters->output_path;
    bool ok = true;
    *report = (struct report){.job = bench_case->job};
    if (report->job->rank == 0) {
        report->table = select_table(bench_case);
        ok = (!csv_path || csv_open(&report->csv, csv_path, error)) &&
             (!event_path || output_file_open(&report->event_file, event_path, error));
    }
    return job_allreduce_status(report->job, ok, error);
}

bool report_close(struct report *report, bool is_complete, struct error *error)
{
    bool ok = !is_complete ||
              (csv_close(&report->csv, error) && output_file_commit(&report->event_file, error));
    csv_abandon(&report->csv);
    output_file_abandon(&report->event_file);
    return job_allreduce_status(report->job, ok, error);
}

void report_begin_series(const struct report *report, const struct series *series)
{
    if (report->table && report->table->print_begin) {
        report->table->print_begin(series);
        fflush(stdout);
    }
}

/* OSU's layout: totals over the loop, with a row per event and a column per rank. */
static void write_event_table(FILE *stream, const struct benchmark_case *bench_case,
                              const struct result *result)
{
    const struct string_list *events = &bench_case->counters->event_names;
    size_t rank_count = (size_t)bench_case->job->rank_count;
    int call_count = result->counts.iteration_count;
    fprintf(stream, "Size: %zu\nAlgorithm: %s\nCalls: %d\nDomain: %s\n%-28s", result->bytes,
            result->algorithm->spec->name, call_count, get_counter_domain(bench_case->counters),
            "PAPI Event Name");
    for (size_t rank = 0; rank < rank_count; rank++)
        fprintf(stream, " Rank:%-14zu", rank);
    for (size_t i = 0; i < events->count; i++) {
        fprintf(stream, "\n%-28s", events->items[i]);
        for (size_t rank = 0; rank < rank_count; rank++)
            fprintf(stream, " %-19.0f",
                    result->rank_event_counts[rank * events->count + i] * call_count);
    }
    fputs("\n\n", stream);
}

static bool write_last_size(struct report *report, const struct series *series, struct error *error)
{
    const struct benchmark_case *bench_case = series->bench_case;
    const struct result *results = get_size_results(series, series->size_count - 1);
    if (report->table)
        report->table->print_size(series, results);
    for (size_t i = 0; i < bench_case->algorithms.count; i++) {
        const struct result *result = &results[i];
        if (report->table && !result->is_valid)
            printf("DATA VALIDATION ERROR: %s is wrong at message size %zu\n",
                   result->algorithm->spec->name, result->bytes);
        if (report->event_file.stream)
            write_event_table(report->event_file.stream, bench_case, result);
        if (report->csv.file.stream && !write_result_row(&report->csv, bench_case, result, error))
            return false;
    }
    return flush_stdout(error) &&
           (!report->event_file.stream || output_file_flush(&report->event_file, error));
}

bool report_size(struct report *report, const struct series *series, struct error *error)
{
    bool ok = report->job->rank != 0 || write_last_size(report, series, error);
    return job_allreduce_status(report->job, ok, error);
}

bool report_end_series(struct report *report, const struct series *series, struct error *error)
{
    if (report->table && report->table->print_end)
        report->table->print_end(series);
    if (report->table && report->job->settings.find_straggler)
        print_stragglers(series);
    bool ok = report->job->rank != 0 ||
              (flush_stdout(error) && draw_charts(series, report->series_count++, error));
    return job_allreduce_status(report->job, ok, error);
}
