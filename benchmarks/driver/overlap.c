#include "benchmarks/driver/overlap.h"

#include <math.h>

/* Returns the seconds spent in the test calls. */
static double compute_and_test(const struct job *job, struct task *task, double compute_seconds)
{
    int test_count = job->settings.test_call_count;
    double test_seconds = 0;
    if (test_count == 0)
        job_delay(job, compute_seconds);
    for (int i = 0; i < test_count; i++) {
        job_delay(job, compute_seconds / test_count);
        double test_begin = MPI_Wtime();
        task_test(task);
        test_seconds += MPI_Wtime() - test_begin;
    }
    return test_seconds;
}

/* Each phase has its own two clock readings, as in OSU. Their cost reduces the overlap of a short
 * call, so fewer readings would give figures that are not comparable. */
void time_overlapped_call(const struct benchmark_case *bench_case, struct algorithm_plan *algorithm,
                          double compute_seconds, double phase_seconds[PHASE_COUNT])
{
    double overall_begin = MPI_Wtime();

    double begin = MPI_Wtime();
    task_start(algorithm->task, bench_case->call.args);
    phase_seconds[PHASE_START] = MPI_Wtime() - begin;

    begin = MPI_Wtime();
    phase_seconds[PHASE_TEST] = compute_and_test(bench_case->job, algorithm->task, compute_seconds);
    phase_seconds[PHASE_COMPUTE] = MPI_Wtime() - begin - phase_seconds[PHASE_TEST];

    begin = MPI_Wtime();
    record_call_status(algorithm, task_wait(algorithm->task));
    phase_seconds[PHASE_WAIT] = MPI_Wtime() - begin;

    phase_seconds[PHASE_OVERALL] = MPI_Wtime() - overall_begin;
}

double compute_overlap_percent(const double phase_us[PHASE_COUNT], double pure_us)
{
    return fmax(100 * (1 - (phase_us[PHASE_OVERALL] - phase_us[PHASE_COMPUTE]) / pure_us), 0);
}
