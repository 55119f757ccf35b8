/* The command-line options that the benchmarks share. */
#ifndef XCHG_BENCHMARKS_DRIVER_SETTINGS_H
#define XCHG_BENCHMARKS_DRIVER_SETTINGS_H

#include "benchmarks/driver/datatype.h"
#include "common/base/options.h"
#include "common/memory/device.h"
#include "common/vendor/collective_args.h"

constexpr int MAX_PERCENTILES = 5;
constexpr int MAX_ITERATIONS = 100000000;
constexpr int MAX_RUNS = 10000;
constexpr int NOT_GIVEN = -1;

struct percentiles {
    int count;
    int percents[MAX_PERCENTILES];
};

struct validation_settings {
    bool every_call;
    const char *log_directory; /* or null */
};

struct chart_formats {
    bool tty, png, pdf;
};

struct iteration_counts {
    int run_count, iteration_count, warmup_count, validation_warmup_count;
};

enum start_method { START_BARRIER, START_CLOCK, START_METHOD_COUNT };
extern const char *const start_method_names[START_METHOD_COUNT];

const char *get_mode_name(enum call_mode mode);

struct settings {
    struct size_range sizes;
    struct iteration_counts counts; /* each may be NOT_GIVEN */
    enum start_method start;
    enum call_mode mode;
    int test_call_count; /* during the computation of a non-blocking call */
    struct validation_settings validation;
    enum memory_type memory_type; /* of the buffers */
    bool full_table, in_place, use_session, shared_buffers;
    struct percentiles percentiles;
    struct base_type_list types;
    struct derived_type derived;
    struct chart_formats charts;
    const char *papi_request, *csv_path;
    size_t max_buffer_bytes; /* 0 for no limit */
    struct string_list algorithms;
    int ranks_per_node; /* 0 to detect */
    int seed;
    double timeout_seconds; /* 0 for none */
    bool find_straggler, list, dry_run, help, version;
};

/* `collective_options` are for the collective benchmarks; `common_options` for applications too. */
extern const struct option_def collective_options[], common_options[];

static inline bool needs_call_times(const struct settings *settings)
{
    return settings->percentiles.count > 0 || settings->charts.tty || settings->charts.png ||
           settings->charts.pdf;
}

/* The counts of the command line, with `defaults` for those that were not given. */
struct iteration_counts resolve_iteration_counts(const struct settings *settings,
                                                 struct iteration_counts defaults);

struct settings make_default_settings();
void settings_free(struct settings *settings);

#endif
