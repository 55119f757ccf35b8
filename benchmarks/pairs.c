/* xchg_pairs: times a ping-pong between every pair of ranks or nodes, and reports the outliers. */
#include "algorithms/patterns/round_robin.h"
#include "benchmarks/diagnostics/heat_map.h"
#include "benchmarks/diagnostics/pair_report.h"
#include "benchmarks/diagnostics/ping_pong.h"
#include "benchmarks/driver/memory_limits.h"
#include "benchmarks/driver/program.h"
#include "benchmarks/driver/watchdog.h"
#include "benchmarks/output/report.h"
#include "common/results/gnuplot.h"

#include <math.h>
#include <string.h>
#include <strings.h>

constexpr int MAX_MESSAGE_BYTES = 1 << 30;
constexpr int MAX_SMALL_MESSAGE_BYTES = 8192;

enum endpoint_selection { ENDPOINTS_DEFAULT, ENDPOINTS_RANKS, ENDPOINTS_NODES };

struct pairs {
    struct job job;
    enum endpoint_selection selection;
    double factor;
    const char *plot_path;

    struct endpoint_list endpoints;
    struct csv_writer csv;
    bool prints_table; /* on rank 0, unless the CSV goes to standard output */
    struct pair_table tables[2];
    size_t size_count;
    size_t outlier_count;
    char *first_outlier; /* its description */
};

static bool set_endpoint_selection(void *field, const char *text, struct error *error)
{
    bool is_ranks = strcasecmp(text, "ranks") == 0;
    *(enum endpoint_selection *)field = is_ranks ? ENDPOINTS_RANKS : ENDPOINTS_NODES;
    return is_ranks || strcasecmp(text, "nodes") == 0 ||
           FAIL(error, "'%s' is not ranks or nodes", text);
}

static bool set_factor(void *field, const char *text, struct error *error)
{
    return parse_double(text, field, error) &&
           (*(double *)field > 1 || FAIL(error, "%s is not above 1", text));
}

static const struct option_def pair_options[] = {
    {.name = "between",
     .argument = "ENDPOINTS",
     .help = "ranks, or nodes (the default if there are several)",
     .set = set_endpoint_selection,
     .offset = offsetof(struct pairs, selection)},
    {.letter = 'm',
     .name = "message-size",
     .argument = "MIN:MAX",
     .help = "the two message sizes to time (default 8:1M)",
     .set = set_size_range,
     .offset = offsetof(struct pairs, job.settings.sizes)},
    {.name = "factor",
     .argument = "F",
     .help = "a pair is slow above F times the median (default 2)",
     .set = set_factor,
     .offset = offsetof(struct pairs, factor)},
    {.letter = 'o',
     .name = "plot",
     .argument = "FILE",
     .help = "draw a heat map: .png, .svg or .pdf",
     .set = set_string,
     .offset = offsetof(struct pairs, plot_path)},
    {},
};

/* The entries of common_options that apply here; `help` overrides their help text. */
static const struct option_def reused_options[] = {
    {.name = "iterations", .help = "round trips per run (default 100; above 8K, 5)"},
    {.name = "warmup", .help = "untimed round trips per pair (default 10; above 8K, 2)"},
    {.name = "runs", .help = "runs for a pair's median (default 5)"},
    {.name = "csv"},
    {.name = "ranks-per-node"},
    {.name = "timeout", .help = "abort if one round takes longer (default 1800; 0 disables)"},
    {.name = "dry-run", .help = "print the pairs, sizes and memory, and exit"},
    {.name = "version"},
    {.name = "help"},
};

static void select_common_options(struct option_def *selected)
{
    for (size_t i = 0; i < ARRAY_SIZE(reused_options); i++) {
        const struct option_def *option = common_options;
        while (strcmp(option->name, reused_options[i].name) != 0)
            option++;
        selected[i] = *option;
        if (reused_options[i].help)
            selected[i].help = reused_options[i].help;
    }
}

static struct iteration_counts get_default_counts(enum clock_kind clock, size_t bytes)
{
    if (clock != CLOCK_IS_REAL)
        return (struct iteration_counts){.run_count = clock == CLOCK_IS_SIMULATED ? 1 : 3,
                                         .iteration_count = 1,
                                         .warmup_count = 1};
    bool is_small = bytes <= MAX_SMALL_MESSAGE_BYTES;
    return (struct iteration_counts){
        .run_count = 5, .iteration_count = is_small ? 100 : 5, .warmup_count = is_small ? 10 : 2};
}

/* Rank 0 also stores the tables, and sorts a copy of one. */
static size_t get_required_bytes(const struct pairs *pairs)
{
    size_t table_bytes =
        (pairs->size_count + 1) * count_pairs(pairs->endpoints.count) * sizeof(double);
    return 2 * pairs->job.settings.sizes.max + (pairs->job.rank == 0 ? table_bytes : 0);
}

static bool check_settings(const struct pairs *pairs, struct error *error)
{
    size_t max_bytes = pairs->job.settings.sizes.max;
    if (max_bytes > MAX_MESSAGE_BYTES)
        return FAIL(error, "-m: %s exceeds the limit of %s", format_size(max_bytes).text,
                    format_size(MAX_MESSAGE_BYTES).text);
    if (!job_check_multiple_ranks(&pairs->job, error))
        return FAIL_IN(error, "at least two ranks are required");
    return pairs->job.rank != 0 || !pairs->plot_path || gnuplot_check_path(pairs->plot_path, error);
}

static bool select_endpoints(struct pairs *pairs, struct error *error)
{
    bool has_several_nodes = pairs->job.team->node_map.node_count > 1;
    if (pairs->selection == ENDPOINTS_NODES && !has_several_nodes)
        return FAIL(error, "--between nodes: all ranks are on one node");
    pairs->endpoints =
        list_endpoints(&pairs->job, has_several_nodes && pairs->selection != ENDPOINTS_RANKS);
    return pairs->endpoints.count <= MAX_ENDPOINTS ||
           FAIL(error, "%d %ss exceed the limit of %d", pairs->endpoints.count,
                get_endpoint_kind(&pairs->endpoints), MAX_ENDPOINTS);
}

static bool prepare_test(struct pairs *pairs, struct error *error)
{
    struct job *job = &pairs->job;
    const struct settings *settings = &job->settings;
    watchdog_arm(job, "setup");
    if (!job_allreduce_status(job, check_settings(pairs, error), error))
        return false;
    if (!job_detect_environment(job, error) || !select_endpoints(pairs, error))
        return false;
    pairs->size_count = settings->sizes.min < settings->sizes.max ? 2 : 1;
    pairs->prints_table = job->rank == 0 && (settings->dry_run || !writes_csv_to_stdout(settings));
    if (settings->dry_run)
        return true;
    if (!check_available_memory(job, get_required_bytes(pairs), 0, error))
        return false;
    bool ok =
        job->rank != 0 || !settings->csv_path || csv_open(&pairs->csv, settings->csv_path, error);
    return job_allreduce_status(job, ok, error);
}

static void print_pairs_title(const void *context)
{
    const struct pairs *pairs = context;
    print_title(&(struct benchmark){.title = "Pair"}, &pairs->job.settings);
}

static void print_preamble(const struct pairs *pairs)
{
    const struct job *job = &pairs->job;
    int count = pairs->endpoints.count;
    print_pairs_title(pairs);
    printf("# %s; %s clock\n# %d %ss: %zu pair%s in %d round%s\n", job->mpi_name,
           get_clock_name(job->clock), count, get_endpoint_kind(&pairs->endpoints),
           count_pairs(count), count > 2 ? "s" : "", round_robin_count_rounds(count),
           count > 2 ? "s" : "");
    if (job->settings.dry_run)
        printf("# Sizes %zu and %zu; at most %s per rank for the data\n", job->settings.sizes.min,
               job->settings.sizes.max, format_size(get_required_bytes(pairs)).text);
    else
        print_pair_header();
    fflush(stdout);
}

static bool report_table(struct pairs *pairs, const struct pair_table *table, struct error *error)
{
    struct outlier_list outliers = find_outliers(table);
    if (pairs->prints_table)
        print_pair_summary(table, &outliers);
    if (!pairs->first_outlier && outliers.count > 0)
        pairs->first_outlier = describe_outlier(table, outliers.items);
    pairs->outlier_count += outliers.count;
    bool ok = !pairs->csv.file.stream ||
              write_pair_rows(&pairs->csv, &pairs->job, table, &outliers, error);
    free(outliers.items);
    return ok && flush_stdout(error);
}

/* Fails if there are outliers, after the files have been written. */
static bool finish_report(struct pairs *pairs, struct error *error)
{
    const double *median_us = pairs->tables[0].median_us;
    if (isnan(median_us[PAIR_INTRA_NODE]) && isnan(median_us[PAIR_INTER_NODE]))
        log_message("too few pairs to detect outliers: at least %d are required",
                    MIN_COMPARED_PAIRS);
    if (!csv_close(&pairs->csv, error))
        return false;
    if (pairs->plot_path &&
        !draw_heat_maps(pairs->tables, pairs->size_count, get_clock_name(pairs->job.clock),
                        pairs->plot_path, error))
        return false;
    return pairs->outlier_count == 0 ||
           FAIL(error, "%zu outlier%s, first the %s", pairs->outlier_count,
                pairs->outlier_count == 1 ? "" : "s", pairs->first_outlier);
}

static bool measure_sizes(struct pairs *pairs, struct error *error)
{
    const struct job *job = &pairs->job;
    for (size_t i = 0; i < pairs->size_count; i++) {
        size_t bytes = i == 0 ? job->settings.sizes.min : job->settings.sizes.max;
        struct iteration_counts counts =
            resolve_iteration_counts(&job->settings, get_default_counts(job->clock, bytes));
        pairs->tables[i] = measure_pairs(job, &pairs->endpoints, bytes, counts, pairs->factor);
        watchdog_arm(job, "writing the results");
        bool ok = job->rank != 0 || report_table(pairs, &pairs->tables[i], error);
        if (!job_allreduce_status(job, ok, error))
            return false;
    }
    /* Not job_allreduce_status, which would attribute the outliers to rank 0's host. */
    return allreduce_status(job->world, job->rank != 0 || finish_report(pairs, error), error);
}

static enum exit_status run_pair_test(void *context, struct error *error)
{
    struct pairs *pairs = context;
    if (!prepare_test(pairs, error))
        return STATUS_USAGE;
    if (pairs->prints_table)
        print_preamble(pairs);
    if (pairs->job.settings.dry_run)
        return STATUS_OK;
    return measure_sizes(pairs, error) ? STATUS_OK : STATUS_FAILURE;
}

static void destroy_pair_test(void *context)
{
    struct pairs *pairs = context;
    csv_abandon(&pairs->csv);
    for (size_t i = 0; i < pairs->size_count; i++)
        free(pairs->tables[i].times_us);
    free(pairs->endpoints.items);
    free(pairs->first_outlier);
}

int main(int argc, char **argv)
{
    struct pairs pairs = {.job.settings = make_default_settings(), .factor = DEFAULT_PAIR_FACTOR};
    pairs.job.settings.sizes.min = 8;
    struct option_def selected_options[ARRAY_SIZE(reused_options) + 1] = {};
    select_common_options(selected_options);
    const struct option_group groups[] = {
        {.defs = pair_options, .settings = &pairs},
        {.defs = selected_options, .settings = &pairs.job.settings}};
    const struct program program = {
        .name = "pairs",
        .exit_status_help = "0 no outliers; 1 outliers or a run-time failure; 2 bad usage.",
        .groups = groups,
        .group_count = ARRAY_SIZE(groups),
        .job = &pairs.job,
        .context = &pairs,
        .print_title = print_pairs_title,
        .run = run_pair_test,
        .destroy = destroy_pair_test};
    return program_main(&program, argc, argv);
}
