#include "benchmarks/apps/closure_files.h"

#include "common/workload/counts.h"

/* Returns, by iteration, the MPI_SUM or MPI_MAX of the block sizes of all ranks, in bytes. */
static double *reduce_block_bytes(const struct closure_reference *reference, MPI_Op op,
                                  const struct job *job)
{
    double *bytes = allocate_array(reference->iteration_count, sizeof *bytes);
    const int *count = reference->counts;
    for (size_t i = 0; i < reference->iteration_count; i++) {
        for (int rank = 0; rank < job->rank_count; rank++) {
            double block = (double)sizeof(struct pair) * *count++;
            bytes[i] = op == MPI_SUM ? bytes[i] + block : MAX(bytes[i], block);
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, bytes, (int)reference->iteration_count, MPI_DOUBLE, op, job->world);
    return bytes;
}

static size_t find_max_volume_iteration(const struct closure_reference *reference,
                                        const struct job *job)
{
    double *bytes = reduce_block_bytes(reference, MPI_SUM, job);
    size_t max_index = 0;
    for (size_t i = 1; i < reference->iteration_count; i++)
        max_index = bytes[i] > bytes[max_index] ? i : max_index;
    free(bytes);
    return max_index + 1;
}

bool closure_save_counts(const struct closure_input *input, int iteration, const char *path,
                         const struct job *job, struct error *error)
{
    const struct closure_reference *reference = &input->reference;
    size_t selected = iteration > 0 ? (size_t)iteration : find_max_volume_iteration(reference, job);
    if (selected > reference->iteration_count)
        return FAIL(error, "--save-counts: the closure of %s has %zu iterations, not %zu",
                    input->name.text, reference->iteration_count, selected);
    size_t rank_count = (size_t)job->rank_count;
    size_t cell_count = job->rank == 0 ? rank_count * rank_count : 0;
    int *pairs = allocate_array(cell_count, sizeof *pairs);
    size_t *bytes = allocate_array(cell_count, sizeof *bytes);
    MPI_Gather(reference->counts + (selected - 1) * rank_count, job->rank_count, MPI_INT, pairs,
               job->rank_count, MPI_INT, 0, job->world);
    for (size_t i = 0; i < cell_count; i++)
        bytes[i] = (size_t)pairs[i] * sizeof(struct pair);
    bool ok = job->rank != 0 || counts_write(path, job->rank_count, bytes, error);
    free(pairs);
    free(bytes);
    return job_allreduce_status(job, ok, error);
}

bool closure_log_open(struct closure_log *log, struct error *error)
{
    bool is_writer = log->path && log->job->rank == 0;
    return job_allreduce_status(log->job, !is_writer || csv_open(&log->csv, log->path, error),
                                error);
}

struct iteration_time *closure_log_get_times(struct closure_log *log, const char *algorithm)
{
    for (size_t i = 0; i < log->algorithms.count; i++)
        if (log->algorithms.items[i].algorithm == algorithm)
            return log->algorithms.items[i].times;
    struct iteration_time *times =
        allocate_array(log->input->reference.iteration_count, sizeof *times);
    APPEND(log->algorithms, (struct algorithm_times){.algorithm = algorithm, .times = times});
    return times;
}

static bool write_rows(struct closure_log *log, const struct algorithm_times *max_times,
                       const double *total_bytes, const double *max_bytes, struct error *error)
{
    struct csv_writer *csv = &log->csv;
    for (size_t i = 0; i < log->input->reference.iteration_count; i++) {
        csv_add_text(csv, "algorithm", max_times->algorithm);
        csv_add_text(csv, "workload", log->input->name.text);
        csv_add_integer(csv, "ranks", log->job->rank_count);
        csv_add_text(csv, "clock", get_clock_name(log->job->clock));
        csv_add_integer(csv, "iteration", (long long)i + 1);
        csv_add_integer(csv, "sent_bytes", (long long)total_bytes[i]);
        csv_add_integer(csv, "largest_bytes", (long long)max_bytes[i]);
        csv_add_double(csv, "time_us", 1e6 * max_times->times[i].total);
        csv_add_double(csv, "counts_us", 1e6 * max_times->times[i].alltoall);
        csv_add_double(csv, "alltoallv_us", 1e6 * max_times->times[i].alltoallv);
        if (!csv_end_row(csv, error))
            return false;
    }
    return true;
}

bool closure_log_write(struct closure_log *log, struct error *error)
{
    if (!log->path)
        return true;
    const struct job *job = log->job;
    const struct closure_reference *reference = &log->input->reference;
    double *total_bytes = reduce_block_bytes(reference, MPI_SUM, job);
    double *max_bytes = reduce_block_bytes(reference, MPI_MAX, job);
    size_t value_count =
        reference->iteration_count * sizeof(struct iteration_time) / sizeof(double);
    bool ok = true;
    for (size_t a = 0; a < log->algorithms.count; a++) {
        const struct algorithm_times *algorithm_times = &log->algorithms.items[a];
        MPI_Allreduce(MPI_IN_PLACE, algorithm_times->times, (int)value_count, MPI_DOUBLE, MPI_MAX,
                      job->world);
        ok = ok &&
             (job->rank != 0 || write_rows(log, algorithm_times, total_bytes, max_bytes, error));
    }
    free(total_bytes);
    free(max_bytes);
    return job_allreduce_status(job, ok && csv_close(&log->csv, error), error);
}

void closure_log_free(struct closure_log *log)
{
    csv_abandon(&log->csv);
    for (size_t i = 0; i < log->algorithms.count; i++)
        free(log->algorithms.items[i].times);
    free(log->algorithms.items);
}
