#include "tools/model/planning.h"

#include "algorithms/planner.h"
#include "common/schedule/program.h"
#include "tools/model/cost/trace.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct planning_cost {
    double prepare_us, build_us, bind_us;
    size_t message_count, block_count; /* sent and received */
    size_t kept_bytes, peak_bytes;
};

/* Returns the CPU time since `*timestamp_us`, and sets that to the current CPU time. */
static double measure_elapsed_us(double *timestamp_us)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    double previous_us = *timestamp_us;
    *timestamp_us = 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
    return *timestamp_us - previous_us;
}

static size_t get_peak_resident_bytes()
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (size_t)usage.ru_maxrss * 1024;
}

#define GET_ARRAY_BYTES(array) ((array).count * sizeof *(array).items)

/* Returns the size of the bound program in bytes. Runs in the child process. */
static size_t bind_schedule(const struct planner *planner, const struct schedule *schedule)
{
    const struct problem *problem = &planner->problem;
    struct bind_options options = {
        .is_variable = uses_variable_lengths(planner->algorithm, problem->collective),
        .uses_shared_memory = planner->algorithm->shared_memory && !problem->lacks_shared_memory};
    struct program program;
    struct error error;
    if (!program_bind(&program, problem, schedule, options, &error)) {
        log_message("%s", error.text);
        _exit(STATUS_FAILURE);
    }
    return GET_ARRAY_BYTES(program.ops) + GET_ARRAY_BYTES(program.transfers) +
           GET_ARRAY_BYTES(program.copies) + GET_ARRAY_BYTES(program.refs);
}

/* Frees nothing, since the process exits next. */
static struct planning_cost measure_planning(const struct spec *spec, const struct problem *problem)
{
    struct planning_cost planning = {};
    struct schedule schedule = {};
    double timestamp_us = 0;
    measure_elapsed_us(&timestamp_us);
    size_t initial_resident_bytes = get_peak_resident_bytes();
    struct planner planner = planner_open(spec, problem);
    planning.prepare_us = measure_elapsed_us(&timestamp_us);
    planner_build(&planner, 0, &schedule);
    planning.build_us = measure_elapsed_us(&timestamp_us);
    planning.kept_bytes = bind_schedule(&planner, &schedule);
    planning.bind_us = measure_elapsed_us(&timestamp_us);
    planning.peak_bytes = get_peak_resident_bytes() - initial_resident_bytes;
    planning.message_count = schedule.sends.messages.count + schedule.recvs.messages.count;
    planning.block_count = schedule.sends.blocks.count + schedule.recvs.blocks.count;
    return planning;
}

/* A fresh process per algorithm, so that none reuses pages that another has touched. */
static bool measure_in_child_process(const struct spec *spec, const struct problem *problem,
                                     struct planning_cost *planning, struct error *error)
{
    int pipe_fds[2];
    if (pipe(pipe_fds) != 0)
        return FAIL(error, "cannot create a pipe: %s", strerror(errno));
    pid_t child = fork();
    if (child == 0) {
        *planning = measure_planning(spec, problem);
        _exit(write(pipe_fds[1], planning, sizeof *planning) < 0);
    }
    close(pipe_fds[1]);
    bool ok = read(pipe_fds[0], planning, sizeof *planning) == sizeof *planning;
    close(pipe_fds[0]);
    if (child > 0)
        waitpid(child, nullptr, 0);
    return ok ||
           FAIL(error, "%s: the planning process failed; the schedule is invalid or memory ran out",
                spec->name);
}

bool write_planning_table(struct model_case *model_case, struct table_writer *table,
                          struct error *error)
{
    struct csv_writer *csv = &table->csv;
    for (size_t i = 0; i < model_case->specs.count; i++) {
        struct planning_cost planning;
        if (!measure_in_child_process(&model_case->specs.items[i], &model_case->problem, &planning,
                                      error))
            return false;
        model_case_begin_row(model_case, table, "real", &model_case->specs.items[i]);
        csv_add_integer(csv, "messages", (long long)planning.message_count);
        csv_add_integer(csv, "blocks", (long long)planning.block_count);
        csv_add_integer(csv, "prepare_us", (long long)planning.prepare_us);
        csv_add_integer(csv, "build_us", (long long)planning.build_us);
        csv_add_integer(csv, "bind_us", (long long)planning.bind_us);
        csv_add_integer(csv, "kept_bytes", (long long)planning.kept_bytes);
        csv_add_integer(csv, "peak_bytes", (long long)planning.peak_bytes);
        if (!table_writer_end_row(table, error))
            return false;
    }
    return true;
}
