/* The interface between a benchmark program and the driver. */
#ifndef XCHG_BENCHMARKS_DRIVER_BENCHMARK_H
#define XCHG_BENCHMARKS_DRIVER_BENCHMARK_H

#include "benchmarks/driver/job.h"
#include "common/runtime/task.h"

constexpr int MAX_EXTRA_COLUMNS = 8;

/* One input: a graph, a distribution of counts, or a matrix. */
struct workload {
    char label[256];                  /* the CSV's `workload` */
    char preamble[128];               /* a line that OSU prints above its title, or empty */
    struct neighborhood neighborhood; /* this rank's, in a neighborhood collective */

    bool has_fixed_size;    /* runs once, reported with size `bytes`; otherwise -m is swept */
    size_t bytes;           /* upper bound on the block size of any call */
    size_t memory_bytes;    /* what this rank allocates in the kernel's `create` */
    double density;         /* bytes that this rank sends / (`bytes` x rank count); 0 if unknown */
    double operation_count; /* of one iteration of an application, over all ranks */
    void *data;             /* owned by the benchmark */
};

struct workload_list {
    struct workload *items;
    size_t count, capacity;
    struct string_list input_paths; /* no output may replace these */
};

/* The collective call of a benchmark at one message size. */
struct sized_call {
    const struct collective_args *args;
    size_t transmitted_bytes; /* per block, without the gaps of a derived type */
};

/* The timed operation. A collective benchmark provides `select_size`, and the driver makes the
 * call; an application provides `run_iteration`. The functions are collective and fail on all
 * ranks, except that `verify_result` returns this rank's outcome. */
struct kernel {
    void *(*create)(const struct job *job, const struct workload *workload, struct error *error);
    void (*destroy)(void *state);

    /* The arguments stay valid until the next call of this function. */
    struct sized_call (*select_size)(void *state, enum base_type type, size_t bytes);

    /* With `select_size`, and not collective: `memory_bytes` for a sweep up to `max_bytes`. */
    size_t (*estimate_memory)(const struct job *job, const struct workload *workload,
                              size_t max_bytes);

    /* Returns the seconds spent in communication. */
    double (*run_iteration)(void *state, struct task *task);

    /* Optional: before an iteration that will be verified, writes new input and poisons the output.
     * `call_number` is different each time. */
    void (*reset_buffers)(void *state, uint64_t call_number);
    bool (*verify_result)(void *state, struct error *error);

    /* Optional: the values of `extra_columns` for the iteration just verified. Rank 0's are used.
     */
    void (*get_columns)(void *state, double *values);

    /* Optional: writes the kernel's own output files, after the last row. */
    bool (*write_files)(void *state, struct error *error);
};

struct benchmark {
    const char *name;              /* the CSV's `benchmark` */
    const char *title;             /* "All-to-All Personalized Exchange" */
    const char *nonblocking_title; /* of a collective benchmark */
    enum call_mode default_mode;
    enum collective collective;
    const struct kernel *kernel;

    /* An application computes between its collective calls, and has no -m, -T or -D. */
    bool is_application;
    const char *rate_column; /* for `operation_count` in 10^9 per second: "gflops" */
    const char *extra_columns[MAX_EXTRA_COLUMNS];

    struct option_group options; /* specific to this benchmark */

    /* Reads and checks all input before anything runs. It may fail on a subset of the ranks, but
     * must not leave other ranks blocked in a collective call. */
    bool (*load_workloads)(void *settings, const struct job *job, struct workload_list *workloads,
                           struct error *error);
    void (*free_workload)(struct workload *workload); /* optional */
};

static inline int count_extra_columns(const struct benchmark *benchmark)
{
    int count = 0;
    while (count < MAX_EXTRA_COLUMNS && benchmark->extra_columns[count])
        count++;
    return count;
}

/* For an application's `run_iteration`: makes one call, and returns its duration in seconds. */
static inline double run_timed_collective(struct task *task, const struct collective_args *args)
{
    double start = MPI_Wtime();
    task_run(task, args); /* an error shows as wrong data in `verify_result` */
    return MPI_Wtime() - start;
}

/* Returns the exit status, which is the same on all ranks. */
int benchmark_main(const struct benchmark *benchmark, int argc, char **argv);

#endif
