/* On 2 ranks, times the executor beside its lower bounds: `pairwise` beside a hand-written
 * MPI_Sendrecv loop, and `shm` on shared buffers beside memcpy. */
#include "common/base/statistics.h"
#include "common/memory/shared_heap.h"
#include "common/runtime/task.h"

#include <stdio.h>
#include <string.h>

constexpr int RUN_COUNT = 15;
constexpr size_t MAX_BLOCK_BYTES = 1 << 20;

typedef void exchange_fn(struct task *task, const struct collective_args *args);

static void run_executor(struct task *task, const struct collective_args *args)
{
    task_run(task, args);
}

static void run_sendrecv(struct task *task, const struct collective_args *args)
{
    const char *send = args->send.buffer;
    char *recv = args->recv.buffer;
    int bytes = (int)args->send.count;
    int rank = task->team->rank;
    int peer = 1 - rank;
    memcpy(recv + rank * bytes, send + rank * bytes, (size_t)bytes);
    MPI_Sendrecv(send + peer * bytes, bytes, MPI_BYTE, peer, 0, recv + peer * bytes, bytes,
                 MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void run_memcpy(struct task *, const struct collective_args *args)
{
    size_t bytes = (size_t)args->send.count;
    for (size_t offset = 0; offset < 2 * bytes; offset += bytes)
        memcpy((char *)args->recv.buffer + offset, (char *)args->send.buffer + offset, bytes);
}

/* The slower rank's mean. */
static double measure_call_us(exchange_fn *exchange, struct task *task,
                              const struct collective_args *args)
{
    int call_count = args->send.count > 8192 ? 50 : 1000;
    double total = 0;
    for (int i = -call_count / 10; i < call_count; i++) {
        double start = MPI_Wtime();
        exchange(task, args);
        total += i >= 0 ? MPI_Wtime() - start : 0;
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return 1e6 * total / call_count;
}

static void compare_with_bound(struct team *team, const char *algorithm, exchange_fn *bound,
                               char *buffers, size_t bytes)
{
    struct problem problem = team_make_problem(team, ALLTOALL, nullptr);
    struct spec spec;
    struct error error;
    struct plan *plan = spec_parse(&spec, algorithm, &problem, &error)
                            ? plan_create(team, &spec, &problem, &error)
                            : nullptr;
    struct task *task = plan ? task_create(plan, MODE_BLOCKING, nullptr, &error) : nullptr;
    if (!task) {
        log_message("%s", error.text);
        exit(STATUS_FAILURE);
    }
    struct collective_args args = {
        .send = {.buffer = buffers, .type = MPI_BYTE, .count = (MPI_Count)bytes},
        .recv = {
            .buffer = buffers + 2 * MAX_BLOCK_BYTES, .type = MPI_BYTE, .count = (MPI_Count)bytes}};
    double times[2][RUN_COUNT];
    memset(buffers, 1, 4 * MAX_BLOCK_BYTES);
    for (int run = 0; run < 2 * RUN_COUNT; run++)
        times[run % 2][run / 2] = measure_call_us(run % 2 ? bound : run_executor, task, &args);
    sort_doubles(times[0], RUN_COUNT);
    sort_doubles(times[1], RUN_COUNT);
    double executor_us = compute_median(times[0], RUN_COUNT);
    double bound_us = compute_median(times[1], RUN_COUNT);
    if (team->rank == 0)
        printf("%-8s %8zu B %9.3f us; %-12s %9.3f us; ratio %.2f\n", algorithm, bytes, executor_us,
               bound == run_memcpy ? "memcpy" : "MPI_Sendrecv", bound_us, executor_us / bound_us);
    free_task_and_plan(task);
}

int main()
{
    struct error error;
    MPI_Init(nullptr, nullptr);
    struct team *team = team_create(MPI_COMM_WORLD, (struct team_options){}, &error);
    char *shared = shared_heap_allocate(4 * MAX_BLOCK_BYTES, 0);
    if (!team || !shared || team->rank_count != 2 || team->node_map.node_count != 1) {
        log_message("requires 2 ranks on one node, and free space in /dev/shm");
        return STATUS_USAGE;
    }
    char *private = aligned_alloc(4096, 4 * MAX_BLOCK_BYTES);
    for (size_t bytes = 1; bytes <= MAX_BLOCK_BYTES; bytes *= 32)
        compare_with_bound(team, "pairwise", run_sendrecv, private, bytes);
    compare_with_bound(team, "shm", run_memcpy, shared, MAX_BLOCK_BYTES);
    free(private);
    team_free(team);
    MPI_Finalize();
    return STATUS_OK;
}
