#include "benchmarks/output/csv_output.h"

#include "common/results/schema.h"

#include <math.h>
#include <time.h>

/* The options that make rows incomparable with those of a default run. */
static void format_variant(const struct benchmark_case *bench_case, char *text, size_t size)
{
    const struct settings *settings = &bench_case->job->settings;
    const char *parts[] = {
        bench_case->type == TYPE_CHAR ? nullptr : get_base_type_name(bench_case->type),
        settings->derived.text,
        settings->in_place ? "in-place" : nullptr,
        settings->shared_buffers ? "shared-buffers" : nullptr,
    };
    for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
        if (parts[i])
            string_append(text, size, "%s%s", *text ? " " : "", parts[i]);
}

struct short_string format_current_date()
{
    struct short_string date;
    struct tm now;
    strftime(date.text, sizeof date.text, "%Y-%m-%dT%H:%M:%SZ",
             gmtime_r(&(time_t){time(nullptr)}, &now));
    return date;
}

static void add_straggler_cells(struct csv_writer *csv, const struct job *job,
                                const struct straggler *straggler)
{
    csv_add_integer(csv, "slowest_rank", straggler->rank);
    csv_add_text(csv, "slowest_host", job->host_names[straggler->rank]);
    csv_add_text(csv, "slowest_cause", straggler->cause ? straggler->cause : "");
    csv_add_double(csv, "slowest_delay_us", straggler->delay_us);
}

static void add_optional_cells(struct csv_writer *csv, const struct benchmark_case *bench_case,
                               const struct result *result)
{
    const struct benchmark *benchmark = bench_case->benchmark;
    const struct percentiles *percentiles = &bench_case->job->settings.percentiles;
    if (bench_case->job->settings.find_straggler)
        add_straggler_cells(csv, bench_case->job, &result->straggler);
    for (int i = 0; i < percentiles->count; i++) {
        char name[32];
        snprintf(name, sizeof name, "p%d_us", percentiles->percents[i]);
        csv_add_double(csv, name, result->percentile_us[i]);
    }
    if (bench_case->job->settings.mode == MODE_NONBLOCKING) {
        csv_add_double(csv, "overall_us", result->phase_us[PHASE_OVERALL]);
        csv_add_double(csv, "compute_us", result->phase_us[PHASE_COMPUTE]);
    }
    if (benchmark->is_application) {
        csv_add_double(csv, "comm_us", result->comm_us);
        csv_add_double(csv, "comm_speedup", result->comm_speedup);
        csv_add_double(csv, "compute_us", result->compute_us);
        csv_add_double(csv, benchmark->rate_column, result->rate);
    }
    for (int i = 0; i < count_extra_columns(benchmark); i++)
        csv_add_exact_double(csv, benchmark->extra_columns[i], result->columns[i]);
}

static void set_job_fields(struct timing *row, const struct job *job)
{
    static const char *const memory_names[MEMORY_TYPE_COUNT] = {
        [MEMORY_HOST] = "host", [MEMORY_CUDA] = "cuda", [MEMORY_MANAGED] = "managed"};
    row->rank_count = job->rank_count;
    row->node_count = job->team->node_map.node_count;
    row->clock = get_clock_name(job->clock);
    row->platform = job->platform;
    row->mpi = job->mpi_name;
    row->host = job->host_names[0];
    row->memory = job->settings.shared_buffers ? "shared" : memory_names[job->settings.memory_type];
    row->start = start_method_names[job->settings.start];
    row->seed = job->settings.seed;
}

static void set_result_fields(struct timing *row, const struct result *result)
{
    row->algorithm = result->algorithm->spec->name;
    row->mode = get_mode_name(result->algorithm->mode);
    row->overlap_percent = result->overlap_percent;
    row->chosen = result->chosen;
    row->bytes = result->bytes;
    row->avg_us = result->avg_us;
    row->min_us = result->min_us;
    row->max_us = result->max_us;
    row->time_us = result->time_us;
    row->low_us = result->low_us;
    row->high_us = result->high_us;
    row->speedup = result->speedup;
    row->setup_us = result->setup_us;
    row->payback_calls = result->payback_calls;
    row->validation = result->is_valid ? VALIDATION_PASSED : VALIDATION_FAILED;
    row->run_count = result->counts.run_count;
    row->iteration_count = result->counts.iteration_count;
}

bool write_result_row(struct csv_writer *csv, const struct benchmark_case *bench_case,
                      const struct result *result, struct error *error)
{
    char variant[512] = "";
    format_variant(bench_case, variant, sizeof variant);
    struct short_string date = format_current_date();
    const struct string_list *event_names = &bench_case->counters->event_names;
    struct event_count events[MAX_EVENTS];
    for (size_t i = 0; i < event_names->count; i++)
        events[i] =
            (struct event_count){.event = event_names->items[i], .value = result->event_counts[i]};

    struct timing row = make_default_timing();
    set_job_fields(&row, bench_case->job);
    set_result_fields(&row, result);
    row.benchmark = bench_case->benchmark->name;
    row.workload = bench_case->workload->label;
    row.density = bench_case->benchmark->is_application ? NAN : bench_case->density;
    row.variant = variant;
    row.date = date.text;
    row.papi_domain = get_counter_domain(bench_case->counters);
    row.events = events;
    row.event_count = (int)event_names->count;

    write_timing_cells(csv, &row, csv_add_double);
    add_optional_cells(csv, bench_case, result);
    write_event_cells(csv, &row, csv_add_double);
    return csv_end_row(csv, error);
}
