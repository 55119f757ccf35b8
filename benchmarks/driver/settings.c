#include "benchmarks/driver/settings.h"

#include "common/transport/simulation.h"

#include <string.h>
#include <strings.h>

constexpr int DEFAULT_TIMEOUT_SECONDS = 1800;

static bool set_iterations(void *field, const char *text, struct error *error)
{
    return parse_int(text, 1, MAX_ITERATIONS, field, error);
}

static bool set_runs(void *field, const char *text, struct error *error)
{
    return parse_int(text, 1, MAX_RUNS, field, error);
}

static bool set_validation_warmup(void *field, const char *text, struct error *error)
{
    return parse_int(text, 0, 10, field, error);
}

static bool set_validation(void *field, const char *text, struct error *error)
{
    struct validation_settings *validation = field;
    validation->every_call = true;
    if (!text)
        return true;
    const char *suffix = skip_prefix(text, "log");
    if (!suffix || (*suffix && (*suffix != ':' || !suffix[1])))
        return FAIL(error, "'%s' is not log or log:DIRECTORY", text);
    validation->log_directory = *suffix ? suffix + 1 : "validation_output";
    return true;
}

static bool set_percentiles(void *field, const char *text, struct error *error)
{
    struct percentiles *percentiles = field;
    struct string_list items = string_split(text ? text : "50,90,99", ",");
    bool ok =
        items.count <= MAX_PERCENTILES || FAIL(error, "at most %d percentiles", MAX_PERCENTILES);
    for (size_t i = 0; ok && i < items.count; i++)
        ok = parse_int(items.items[i], 0, 100, &percentiles->percents[i], error);
    percentiles->count = ok ? (int)items.count : 0;
    string_list_free(&items);
    return ok;
}

static bool set_charts(void *field, const char *text, struct error *error)
{
    struct chart_formats *charts = field;
    struct string_list items = string_split(text, ",");
    bool ok = true;
    for (size_t i = 0; ok && i < items.count; i++) {
        const char *format = items.items[i];
        if (strcasecmp(format, "tty") == 0)
            charts->tty = true;
        else if (strcasecmp(format, "png") == 0)
            charts->png = true;
        else if (strcasecmp(format, "pdf") == 0)
            charts->pdf = true;
        else
            ok = FAIL(error, "'%s' is not tty, png or pdf", format);
    }
    string_list_free(&items);
    return ok;
}

static bool set_buffers(void *field, const char *text, struct error *error)
{
    bool shared = strcasecmp(text, "shared") == 0;
    *(bool *)field = shared;
    if (shared && SIMULATED)
        return FAIL(error, "SimGrid does not simulate shared memory");
    return shared || strcasecmp(text, "private") == 0 ||
           FAIL(error, "'%s' is not private or shared", text);
}

const char *const start_method_names[START_METHOD_COUNT] = {[START_BARRIER] = "barrier",
                                                            [START_CLOCK] = "clock"};

static bool set_start_method(void *field, const char *text, struct error *error)
{
    enum start_method *method = field;
    *method = strcasecmp(text, "clock") == 0 ? START_CLOCK : START_BARRIER;
    return strcasecmp(text, start_method_names[*method]) == 0 ||
           FAIL(error, "'%s' is not barrier or clock", text);
}

const char *get_mode_name(enum call_mode mode)
{
    static const char *const names[] = {[MODE_BLOCKING] = "blocking",
                                        [MODE_NONBLOCKING] = "nonblocking",
                                        [MODE_PERSISTENT] = "persistent"};
    return names[mode];
}

static bool set_mode(void *field, const char *text, struct error *error)
{
    for (enum call_mode mode = MODE_BLOCKING; mode <= MODE_PERSISTENT; mode++) {
        if (strcasecmp(text, get_mode_name(mode)) == 0) {
            *(enum call_mode *)field = mode;
            return true;
        }
    }
    return FAIL(error, "'%s' is not blocking, nonblocking or persistent", text);
}

static bool set_timeout(void *field, const char *text, struct error *error)
{
    double *seconds = field;
    return parse_double(text, seconds, error) &&
           ((*seconds >= 0 && *seconds <= 1e7) ||
            FAIL(error, "%s is outside the range of 0 to 1e7 seconds", text));
}

static bool set_session(void *field, const char *, struct error *error)
{
    *(bool *)field = MPI_VERSION >= 4;
    return MPI_VERSION >= 4 ||
           FAIL(error, "sessions require MPI 4; this library implements MPI %d", MPI_VERSION);
}

static bool set_accelerator(void *field, const char *text, struct error *error)
{
    enum memory_type *type = field;
    if (SIMULATED)
        return FAIL(error, "SimGrid does not simulate GPUs");
    if (strcasecmp(text, "cuda") == 0)
        *type = MEMORY_CUDA;
    else if (strcasecmp(text, "managed") == 0)
        *type = MEMORY_MANAGED;
    else
        return FAIL(error, "the accelerator '%s' is not supported: expected cuda or managed", text);
    return true;
}

static bool ignore_option(void *, const char *, struct error *)
{
    return true;
}

#define FIELD(field) offsetof(struct settings, field)

const struct option_def collective_options[] = {
    {.letter = 'm',
     .name = "message-size",
     .argument = "MIN:MAX",
     .help = "bytes per peer, doubling from MIN (default 1:1M).\n"
             "A single size is MAX; the suffixes K, M and G are accepted",
     .set = set_size_range,
     .offset = FIELD(sizes)},
    {.letter = 'M',
     .name = "mem-limit",
     .argument = "BYTES",
     .help = "skip sizes at which ranks x size exceeds BYTES",
     .set = set_size,
     .offset = FIELD(max_buffer_bytes)},
    {.name = "mode",
     .argument = "MODE",
     .help = "blocking, nonblocking or persistent. The default is blocking,\n"
             "except under the names osu_iNAME and osu_NAME_persistent",
     .set = set_mode,
     .offset = FIELD(mode)},
    {.letter = 't',
     .name = "num-test-calls",
     .argument = "N",
     .help = "in nonblocking mode: test calls during the computation (default 0)",
     .set = set_nonnegative_int,
     .offset = FIELD(test_call_count)},
    {.letter = 'f',
     .name = "full",
     .help = "add the minimum and maximum over ranks, and the iteration count",
     .set = set_flag,
     .offset = FIELD(full_table)},
    {.letter = 'z',
     .name = "tail-lat",
     .argument = "[P,...]",
     .help = "add percentiles (default 50,90,99), as in -z75,95",
     .set = set_percentiles,
     .offset = FIELD(percentiles)},
    {.letter = 'T',
     .name = "type",
     .argument = "TYPE",
     .help = "mpi_char (default), mpi_int, mpi_float or all; may repeat",
     .set = add_base_type,
     .offset = FIELD(types)},
    {.letter = 'D',
     .name = "ddt",
     .argument = "TYPE",
     .help = "derived type: cont, vect:STRIDE:BLOCK, indx:FILE,\n"
             "or subarray (alltoallw and neighbor_alltoallw only)",
     .set = set_derived_type,
     .offset = FIELD(derived)},
    {.letter = 'l',
     .name = "in-place",
     .help = "use MPI_IN_PLACE",
     .set = set_flag,
     .offset = FIELD(in_place)},
    {.letter = 'G',
     .name = "graph",
     .argument = "FORMATS",
     .help = "plot rank 0's call times: a comma-separated list of tty, png, pdf",
     .set = set_charts,
     .offset = FIELD(charts)},
    {.letter = 'd',
     .name = "accelerator",
     .argument = "TYPE",
     .help = "allocate buffers in GPU memory: cuda or managed",
     .set = set_accelerator,
     .offset = FIELD(memory_type)},
    {.letter = 'a', .name = "array-size", .argument = "N", .set = ignore_option},
    {},
};

const struct option_def common_options[] = {
    {.letter = 'A',
     .name = "algorithm",
     .argument = "SPEC",
     .help = "time name[:key=value]... and compare it with vendor; may repeat.\n"
             "A value may be a comma-separated list or all;\n"
             "-A all times every supported algorithm",
     .set = append_string,
     .offset = FIELD(algorithms)},
    {.name = "list",
     .help = "list the algorithms, their parameters and limits",
     .set = set_flag,
     .offset = FIELD(list)},
    {.letter = 'i',
     .name = "iterations",
     .argument = "N",
     .help = "timed calls per run",
     .set = set_iterations,
     .offset = FIELD(counts.iteration_count)},
    {.letter = 'x',
     .name = "warmup",
     .argument = "N",
     .help = "untimed calls before each run",
     .set = set_nonnegative_int,
     .offset = FIELD(counts.warmup_count)},
    {.name = "runs",
     .argument = "N",
     .help = "interleaved runs for the median and its confidence interval\n"
             "(default 9 with -A or --csv, else 1)",
     .set = set_runs,
     .offset = FIELD(counts.run_count)},
    {.name = "start",
     .argument = "METHOD",
     .help = "start each call after a barrier (default), or at an agreed\n"
             "time of synchronized clocks: barrier or clock",
     .set = set_start_method,
     .offset = FIELD(start)},
    {.letter = 'c',
     .name = "validation",
     .argument = "[log[:DIR]]",
     .help = "verify every call; -clog also saves mismatching buffers in DIR",
     .set = set_validation,
     .offset = FIELD(validation)},
    {.letter = 'u',
     .name = "validation-warmup",
     .argument = "N",
     .help = "with -c: untimed calls before each timed one (default 5)",
     .set = set_validation_warmup,
     .offset = FIELD(counts.validation_warmup_count)},
    {.letter = 'P',
     .name = "papi",
     .argument = "EVENTS[:FILE]",
     .help = "count PAPI events during the call; FILE gets the counts by rank",
     .set = set_string,
     .offset = FIELD(papi_request)},
    {.name = "csv",
     .argument = "FILE",
     .help = "also write a CSV; - is standard output, and replaces the table",
     .set = set_string,
     .offset = FIELD(csv_path)},
    {.name = "buffers",
     .argument = "KIND",
     .help = "allocate buffers in private (default) or shared memory",
     .set = set_buffers,
     .offset = FIELD(shared_buffers)},
    {.name = "ranks-per-node",
     .argument = "N",
     .help = "treat each N consecutive ranks as a node",
     .set = set_positive_int,
     .offset = FIELD(ranks_per_node)},
    {.name = "slowest",
     .help = "report the slowest rank, its host, and whether it is a straggler",
     .set = set_flag,
     .offset = FIELD(find_straggler)},
    {.name = "seed",
     .argument = "N",
     .help = "seed of generated workloads (default 1)",
     .set = set_nonnegative_int,
     .offset = FIELD(seed)},
    {.name = "timeout",
     .argument = "SECONDS",
     .help = "abort if one run takes longer (default 1800; 0 disables)",
     .set = set_timeout,
     .offset = FIELD(timeout_seconds)},
    {.name = "dry-run",
     .help = "print the algorithms, sizes and peak memory, and exit",
     .set = set_flag,
     .offset = FIELD(dry_run)},
    {.letter = 'I',
     .name = "session",
     .help = "initialize MPI through a session (MPI 4)",
     .set = set_session,
     .offset = FIELD(use_session)},
    {.letter = 'v',
     .name = "version",
     .help = "print the title and version",
     .set = set_flag,
     .offset = FIELD(version)},
    {.letter = 'h',
     .name = "help",
     .help = "print this help",
     .set = set_flag,
     .offset = FIELD(help)},
    {},
};

static int resolve_count(int count, int default_count)
{
    return count == NOT_GIVEN ? default_count : count;
}

struct iteration_counts resolve_iteration_counts(const struct settings *settings,
                                                 struct iteration_counts defaults)
{
    const struct iteration_counts *given = &settings->counts;
    return (struct iteration_counts){
        .run_count = resolve_count(given->run_count, defaults.run_count),
        .iteration_count = resolve_count(given->iteration_count, defaults.iteration_count),
        .warmup_count = resolve_count(given->warmup_count, defaults.warmup_count),
        .validation_warmup_count =
            resolve_count(given->validation_warmup_count, defaults.validation_warmup_count),
    };
}

struct settings make_default_settings()
{
    return (struct settings){
        .sizes = {.min = 1, .max = 1 << 20},
        .counts = {.run_count = NOT_GIVEN,
                   .iteration_count = NOT_GIVEN,
                   .warmup_count = NOT_GIVEN,
                   .validation_warmup_count = NOT_GIVEN},
        .seed = 1,
        /* A simulation can take any wall-clock time, and SimGrid detects deadlocks itself. */
        .timeout_seconds = SIMULATED ? 0 : DEFAULT_TIMEOUT_SECONDS,
    };
}

void settings_free(struct settings *settings)
{
    string_list_free(&settings->algorithms);
    derived_type_free(&settings->derived);
}
