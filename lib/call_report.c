#include "lib/call_report.h"

#include "algorithms/registry.h"
#include "common/base/environment.h"
#include "common/runtime/engine.h"
#include "common/runtime/selector.h"

#include <inttypes.h>
#include <string.h>

struct report_row {
    enum collective collective;
    struct size_range range;
    uint64_t call_count;
    uint64_t choice_ns, vendor_ns; /* from the last trial; 0 if not measured */
    char choice[sizeof((struct spec){}).name];
    const char *reason;
};

static ARRAY(struct report_row) rows;
static pthread_mutex_t rows_mutex = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint64_t vendor_call_counts[COLLECTIVE_COUNT][VENDOR_REASON_COUNT];

bool is_reporting_calls()
{
    static atomic_int cached_flag = -1;
    if (cached_flag < 0)
        cached_flag = is_environment_flag_set("XCHG_REPORT");
    return cached_flag;
}

static int compare_rows(const void *left, const void *right)
{
    const struct report_row *a = left;
    const struct report_row *b = right;
    if (a->collective != b->collective)
        return (int)a->collective - (int)b->collective;
    if (a->range.max != b->range.max)
        return a->range.max < b->range.max ? -1 : 1;
    int order = strcmp(a->choice, b->choice);
    return order ? order : strcmp(a->reason, b->reason);
}

static void merge_row(void *argument)
{
    struct report_row *row = argument;
    for (size_t i = 0; i < rows.count; i++) {
        if (compare_rows(&rows.items[i], row) == 0) {
            row->call_count += rows.items[i].call_count;
            rows.items[i] = *row;
            return;
        }
    }
    APPEND(rows, *row);
}

static void add_row(struct report_row row)
{
    if (row.call_count == 0 || !is_reporting_calls())
        return;
    pthread_mutex_lock(&rows_mutex);
    if (!catch_allocation_failure(merge_row, &row))
        log_message("XCHG_REPORT: out of memory; a row is missing");
    pthread_mutex_unlock(&rows_mutex);
}

static const char *describe_choice(const struct size_class *class)
{
    if (class->is_from_rule)
        return "by rule";
    if (class->trial.candidate_count == 1)
        return "the only candidate that could be planned";
    return class->trial.interval > 0 ? "measured fastest" : "too few calls to finish measuring";
}

void report_auto_calls(const struct task *task)
{
    const struct class_table *table = task_get_size_classes(task);
    for (size_t c = 0; table && c < table->classes.count; c++) {
        const struct size_class *class = table->classes.items[c];
        const struct trial *trial = &class->trial;
        struct report_row row = {.collective = task->plan->problem.collective,
                                 .range = class->range,
                                 .call_count = class->call_count,
                                 .choice_ns = trial->times[trial->winner],
                                 .reason = describe_choice(class)};
        string_append(row.choice, sizeof row.choice, "%s",
                      class->candidates[trial->winner]->plan->spec.name);
        for (int i = 0; i < trial->candidate_count; i++)
            if (class->candidates[i]->engine == &vendor_engine)
                row.vendor_ns = trial->times[i];
        add_row(row);
    }
}

void report_vendor_call(enum collective collective, enum vendor_reason reason)
{
    if (is_reporting_calls())
        vendor_call_counts[collective][reason]++;
}

static void add_vendor_rows()
{
    static const char *const descriptions[VENDOR_REASON_COUNT] = {
        [VENDOR_REASON_TOO_FEW_CALLS] = "too few calls on the communicator",
        [VENDOR_REASON_INTERCOMM] = "intercommunicator",
        [VENDOR_REASON_OUTSIDE_WORLD] = "not within MPI_COMM_WORLD",
        [VENDOR_REASON_BEING_FREED] = "the communicator is being freed",
        [VENDOR_REASON_INVALID_ARGUMENTS] = "invalid arguments",
        [VENDOR_REASON_REPEATED_NEIGHBORS] = "the topology has repeated edges",
        [VENDOR_REASON_NO_RESOURCES] = "too many communicators, or too little memory"};
    for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
        for (enum vendor_reason reason = 0; reason < VENDOR_REASON_COUNT; reason++)
            add_row((struct report_row){.collective = collective,
                                        .range.max = SIZE_MAX,
                                        .call_count = vendor_call_counts[collective][reason],
                                        .choice = "vendor",
                                        .reason = descriptions[reason]});
}

static struct short_string format_time(uint64_t nanoseconds)
{
    struct short_string time = {.text = "-"};
    if (nanoseconds > 0)
        snprintf(time.text, sizeof time.text, "%" PRIu64 ".%02" PRIu64, nanoseconds / 1000,
                 nanoseconds % 1000 / 10);
    return time;
}

void print_call_report()
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank != 0)
        return;
    add_vendor_rows();
    if (rows.count > 0)
        qsort(rows.items, rows.count, sizeof *rows.items, compare_rows);
    log_message("%-19s %10s %10s %10s %10s  %s", "calls of rank 0", "block to", "calls", "time_us",
                "vendor_us", "choice (reason)");
    for (size_t i = 0; i < rows.count; i++) {
        const struct report_row *row = &rows.items[i];
        log_message("%-19s %10s %10" PRIu64 " %10s %10s  %s (%s)",
                    get_collective_name(row->collective),
                    row->range.max == SIZE_MAX ? "any" : format_size(row->range.max).text,
                    row->call_count, format_time(row->choice_ns).text,
                    format_time(row->vendor_ns).text, row->choice, row->reason);
    }
}
