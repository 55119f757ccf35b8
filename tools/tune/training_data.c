#include "tools/tune/training_data.h"

#include "algorithms/registry.h"
#include "common/selection/rules.h"

#include <ctype.h>
#include <string.h>

static int compare_series(const struct job_features *a, const struct job_features *b)
{
    int order = COMPARE_VALUES(a->collective, b->collective);
    order = order ? order : COMPARE_VALUES(a->clock, b->clock);
    order = order ? order : COMPARE_VALUES(b->density, a->density);
    return order ? order
                 : COMPARE_VALUES(a->node_count == 1 ? 0 : get_ranks_per_node(a),
                                  b->node_count == 1 ? 0 : get_ranks_per_node(b));
}

bool is_same_series(const struct job_features *a, const struct job_features *b)
{
    return compare_series(a, b) == 0;
}

int compare_features(const struct job_features *a, const struct job_features *b)
{
    int order = compare_series(a, b);
    order = order ? order : COMPARE_VALUES(a->rank_count, b->rank_count);
    return order ? order : COMPARE_VALUES(a->node_count, b->node_count);
}

static int compare_samples(const void *left, const void *right)
{
    const struct training_sample *a = left;
    const struct training_sample *b = right;
    int order = compare_features(&a->features, &b->features);
    order = order ? order : COMPARE_VALUES(a->block_bytes, b->block_bytes);
    return order ? order : COMPARE_VALUES(a->best_us, b->best_us);
}

static int compare_name_indices(const void *left, const void *right)
{
    return COMPARE_VALUES(((const struct algorithm_time *)left)->name_index,
                          ((const struct algorithm_time *)right)->name_index);
}

double get_sample_time(const struct training_sample *sample, size_t name_index)
{
    const struct algorithm_time *found =
        bsearch(&(struct algorithm_time){.name_index = name_index}, sample->times,
                sample->time_count, sizeof *found, compare_name_indices);
    return found ? found->time_us : NAN;
}

enum exclusion {
    EXCLUDED_INVALID,
    EXCLUDED_APPLICATION,
    EXCLUDED_OVERSUBSCRIBED,
    EXCLUDED_MODE,
    EXCLUDED_OBSOLETE,
    EXCLUDED_UNPAIRED,
    EXCLUSION_COUNT
};

static const char *const exclusion_reasons[EXCLUSION_COUNT] = {
    [EXCLUDED_INVALID] = "failed validation, zero density or zero time",
    [EXCLUDED_APPLICATION] = "the benchmark is not a collective of this suite",
    [EXCLUDED_OVERSUBSCRIBED] = "measured with more ranks than cores",
    [EXCLUDED_MODE] = "not blocking calls on host memory; train on them separately",
    [EXCLUDED_OBSOLETE] = "the cascade algorithm of version 1, which was replaced",
    [EXCLUDED_UNPAIRED] = "no second algorithm in the same configuration, MPI library and seed",
};

static bool is_blocking_host_call(const struct timing *row)
{
    return strcmp(row->mode, "blocking") == 0 && strcmp(row->memory, "host") == 0;
}

static bool is_oversubscribed(const struct timing *row)
{
    return strcmp(row->clock, "oversubscribed") == 0;
}

static enum job_clock get_row_clock(const struct timing *row)
{
    return strcmp(row->clock, "simulated") == 0 ? SIMULATED_CLOCK : REAL_CLOCK;
}

static bool check_row(const struct timing *row, struct error *error)
{
    if (row->node_count < 1 || row->rank_count < row->node_count ||
        row->rank_count > MAX_RULE_RANKS)
        return FAIL(error,
                    "a row needs ranks and nodes, with 1 <= nodes <= ranks <= %d; "
                    "--ranks and --nodes give the defaults",
                    MAX_RULE_RANKS);
    return strlen(row->algorithm) <= MAX_PATTERN_LENGTH ||
           FAIL(error, "an algorithm's name has at most %d characters", MAX_PATTERN_LENGTH);
}

/* What the input contains. It decides whether less representative rows are needed. */
struct input_summary {
    bool are_all_oversubscribed;
    bool has_blocking_host_calls[COLLECTIVE_COUNT];
};

static struct input_summary summarize_rows(const struct timings *rows)
{
    struct input_summary summary = {.are_all_oversubscribed = true};
    struct error ignored;
    for (const struct timing *row = rows->items; row < rows->items + rows->count; row++) {
        enum collective collective = ALLTOALL;
        summary.are_all_oversubscribed &= is_oversubscribed(row);
        if (is_blocking_host_call(row) && parse_collective(row->benchmark, &collective, &ignored))
            summary.has_blocking_host_calls[collective] = true;
    }
    return summary;
}

static bool filter_rows(struct timings *rows, size_t *excluded_counts, struct error *error)
{
    struct input_summary summary = summarize_rows(rows);
    if (summary.are_all_oversubscribed)
        log_message("all times are oversubscribed, so the rules do not reflect real performance");
    struct error ignored;
    size_t kept_count = 0;
    for (const struct timing *row = rows->items; row < rows->items + rows->count; row++) {
        enum collective collective = ALLTOALL;
        if (!parse_collective(row->benchmark, &collective, &ignored))
            excluded_counts[EXCLUDED_APPLICATION]++;
        else if (!check_row(row, error))
            return FAIL_IN(error, "%s:%ld", row->path, row->line_number);
        else if (!timing_is_usable(row) || row->density == 0)
            excluded_counts[EXCLUDED_INVALID]++;
        else if (is_oversubscribed(row) && !summary.are_all_oversubscribed)
            excluded_counts[EXCLUDED_OVERSUBSCRIBED]++;
        else if (!is_blocking_host_call(row) && summary.has_blocking_host_calls[collective])
            excluded_counts[EXCLUDED_MODE]++;
        else if (skip_prefix(row->algorithm, "cascade_v1"))
            excluded_counts[EXCLUDED_OBSOLETE]++;
        else if (strcmp(row->algorithm, "auto") != 0)
            rows->items[kept_count++] = *row;
    }
    rows->count = kept_count;
    return true;
}

/* Rules have no MPI library or platform, so losses from different ones are averaged. */
static void warn_about_mixed_systems(const struct timings *rows)
{
    const struct timing *first_by_clock[ANY_CLOCK] = {};
    for (const struct timing *row = rows->items; row < rows->items + rows->count; row++) {
        const struct timing **first = &first_by_clock[get_row_clock(row)];
        *first = *first ? *first : row;
        bool is_same_mpi = strcmp((*first)->mpi, row->mpi) == 0;
        if (is_same_mpi && strcmp((*first)->platform, row->platform) == 0)
            continue;
        log_message("the input mixes %s ('%s' and '%s'): times are compared only within each, and "
                    "the rules are a compromise; train on each separately for exact rules",
                    is_same_mpi ? "platforms" : "MPI libraries",
                    is_same_mpi ? (*first)->platform : (*first)->mpi,
                    is_same_mpi ? row->platform : row->mpi);
        return;
    }
}

/* The D of a workload `random:D` or `random:D+COUNTS`, or NaN. */
static double parse_graph_density(const char *workload)
{
    const char *parameter = skip_prefix(workload, "random:");
    if (!parameter)
        return NAN;
    char *text = string_format("%.*s", (int)strcspn(parameter, "+"), parameter);
    double density = NAN;
    struct error ignored;
    bool is_valid = parse_density(text, &density, &ignored);
    free(text);
    return is_valid ? density : NAN;
}

/* Rules select by a graph's edge density, but with variable counts the column weights the edges by
 * their bytes. */
static double get_row_density(const struct timing *row, enum collective collective)
{
    double graph_density = parse_graph_density(row->workload);
    bool is_byte_weighted = is_neighborhood(collective) && has_variable_counts(collective);
    if (!isnan(graph_density) && (is_byte_weighted || isnan(row->density)))
        return graph_density;
    return isnan(row->density) ? 1 : row->density;
}

static struct job_features get_row_features(const struct timing *row)
{
    struct job_features features = {
        .rank_count = row->rank_count,
        .node_count = row->node_count,
        .clock = get_row_clock(row),
    };
    struct error ignored;
    /* filter_rows has removed the rows for which this fails. */
    (void)parse_collective(row->benchmark, &features.collective, &ignored);
    features.density =
        get_class_density(get_density_class(get_row_density(row, features.collective)));
    return features;
}

/* Replaces the characters that are syntax in a rules file. */
static size_t intern_algorithm(struct training_data *data, const char *name)
{
    char sanitized[MAX_PATTERN_LENGTH + 1] = "";
    for (size_t i = 0; name[i]; i++) {
        bool is_syntax = iscntrl((unsigned char)name[i]) || name[i] == '#' || name[i] == '>';
        sanitized[i] = (char)(is_syntax ? '_' : name[i]);
    }
    return name_table_intern(&data->algorithms, sanitized);
}

static void add_sample(struct training_data *data, struct job_features features,
                       const struct timing *rows, size_t row_count)
{
    struct training_sample sample = {.features = features,
                                     .block_bytes = rows->bytes,
                                     .times = allocate_array(row_count, sizeof *sample.times),
                                     .time_count = row_count,
                                     .best_us = INFINITY};
    for (size_t i = 0; i < row_count; i++) {
        sample.times[i] = (struct algorithm_time){
            .name_index = intern_algorithm(data, rows[i].algorithm),
            .time_us = timing_get_time_us(&rows[i]),
        };
        sample.best_us = fmin(sample.best_us, sample.times[i].time_us);
    }
    qsort(sample.times, row_count, sizeof *sample.times, compare_name_indices);
    APPEND(data->samples, sample);
}

static void record_clock(struct training_data *data, const struct timing *row)
{
    const char *clock = *row->clock ? row->clock : "real";
    if (data->clock && strcmp(data->clock, clock) != 0)
        clock = "mixed";
    free(data->clock);
    data->clock = string_format("%s", clock);
}

/* `rows` share one pool and are sorted by size. Rounding to whole elements distorts the density
 * of small blocks, so all sizes take the features of the largest. */
static void add_pool_samples(struct training_data *data, const struct timing *rows,
                             size_t row_count, size_t *excluded_counts)
{
    struct job_features features = get_row_features(&rows[row_count - 1]);
    size_t previous_sample_count = data->samples.count;
    for (size_t first = 0, end = 0; first < row_count; first = end) {
        while (end < row_count && rows[end].bytes == rows[first].bytes)
            end++;
        if (end - first > 1)
            add_sample(data, features, rows + first, end - first);
        else
            excluded_counts[EXCLUDED_UNPAIRED]++;
    }
    if (data->samples.count > previous_sample_count)
        record_clock(data, rows);
}

static bool build_samples(struct training_data *data, struct timings *rows, struct error *error)
{
    size_t excluded_counts[EXCLUSION_COUNT] = {};
    timings_merge(rows, MERGE_ACROSS_FILES);
    if (!filter_rows(rows, excluded_counts, error))
        return false;
    for (size_t first = 0, end = 0; first < rows->count; first = end) {
        while (end < rows->count && compare_pools(&rows->items[first], &rows->items[end]) == 0)
            end++;
        add_pool_samples(data, rows->items + first, end - first, excluded_counts);
    }
    if (data->samples.count == 0)
        return FAIL(error, "nothing to learn from: no two algorithms of a collective have valid "
                           "times in the same configuration, MPI library and seed; for logs of one "
                           "algorithm each, give --name-by-file");
    qsort(data->samples.items, data->samples.count, sizeof *data->samples.items, compare_samples);
    warn_about_mixed_systems(rows);
    for (size_t i = 0; i < EXCLUSION_COUNT; i++)
        if (excluded_counts[i] > 0)
            log_message("excluded %zu of the rows: %s", excluded_counts[i], exclusion_reasons[i]);
    return true;
}

/* Sets the algorithm of the rows from `first_row` on to the base name of `path`, less its suffix.
 */
static void name_algorithm_by_file(struct timings *rows, size_t first_row, const char *path)
{
    const char *name = basename(path);
    const char *suffix = strrchr(name, '.');
    int length = suffix && suffix > name ? (int)(suffix - name) : (int)strlen(name);
    char *stem = string_format("%.*s", length, name);
    const char *algorithm = timings_intern_string(rows, stem);
    free(stem);
    for (size_t i = first_row; i < rows->count; i++)
        rows->items[i].algorithm = algorithm;
}

bool training_data_read(struct training_data *data, const struct string_list *paths,
                        const struct training_options *options, struct error *error)
{
    struct timings rows = {};
    bool ok = true;
    *data = (struct training_data){};
    for (size_t i = 0; ok && i < paths->count; i++) {
        size_t first_row = rows.count;
        ok = timings_read(&rows, paths->items[i], &options->defaults, error);
        if (options->names_algorithms_by_file)
            name_algorithm_by_file(&rows, first_row, paths->items[i]);
    }
    ok = ok && build_samples(data, &rows, error);
    timings_free(&rows);
    return ok;
}

void training_data_free(struct training_data *data)
{
    for (size_t i = 0; i < data->samples.count; i++)
        free(data->samples.items[i].times);
    free(data->samples.items);
    free(data->clock);
    name_table_free(&data->algorithms);
}
