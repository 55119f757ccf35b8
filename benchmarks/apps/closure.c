#include "benchmarks/apps/closure.h"

#include "benchmarks/apps/closure_files.h"
#include "benchmarks/apps/closure_join.h"
#include "benchmarks/apps/packed_call.h"
#include "common/base/text_file.h"

#include <string.h>

/* Sent as every count by a rank that has no pairs for any rank. */
constexpr int IDLE = -1;

struct closure {
    const struct job *job;
    const struct closure_settings *settings;
    struct closure_input input;

    /* Valid between create_kernel and destroy_kernel. */
    struct pair *send_buffer, *recv_buffer;
    struct packed_call alltoallv;
    size_t *offsets; /* by rank */
    struct frontier frontier;
    struct pair_set known_pairs;
    struct closure_log log;

    /* Of the last run. */
    size_t iteration_count;
    size_t first_mismatch_iteration; /* from 1; 0 if all counts matched the reference */
};

static struct pair_bounds get_pair_bounds(const struct closure_input *input)
{
    return (struct pair_bounds){.source_count = input->vertex_count,
                                .target_count = input->local_vertex_count,
                                .max_pair_count = input->reference.pair_count};
}

static size_t get_buffer_bytes(const struct closure_reference *reference)
{
    return (reference->max_send_count + reference->max_recv_count + 1) * sizeof(struct pair);
}

static void describe_workload(const struct closure *closure, struct workload *workload)
{
    const struct closure_input *input = &closure->input;
    double max_count = 0;
    double join_count = 0;
    for (size_t i = 0; i < input->reference.iteration_count * (size_t)closure->job->rank_count;
         i++) {
        max_count = MAX(max_count, input->reference.counts[i]);
        join_count += input->reference.counts[i];
    }
    string_append(workload->label, sizeof workload->label, "%s", input->name.text);
    workload->bytes = (size_t)job_allreduce_max(closure->job, max_count) * sizeof(struct pair);
    workload->operation_count = job_allreduce_sum(closure->job, join_count);
    workload->memory_bytes = get_buffer_bytes(&input->reference) + frontier_compute_bytes(input) +
                             pair_set_compute_bytes(get_pair_bounds(input));
}

bool closure_load(void *settings, const struct job *job, struct workload_list *workloads,
                  struct error *error)
{
    const struct closure_settings *options = settings;
    if (options->matrices.count > 1)
        return FAIL(error, "--matrix: give one graph");
    if (options->saved_iteration > 0 && !options->counts_path)
        return FAIL(error, "--counts-of needs --save-counts");
    struct closure *closure = allocate_array(1, sizeof *closure);
    *closure = (struct closure){.job = job, .settings = options};
    APPEND(*workloads, (struct workload){.has_fixed_size = true, .data = closure});
    const char *source = options->matrices.count > 0 ? options->matrices.items[0] : DEFAULT_GRAPH;
    if (!closure_input_load(&closure->input, source, job, error))
        return false;
    describe_workload(closure, &workloads->items[0]);
    add_input_path(&workloads->input_paths, source);
    return job->rank != 0 ||
           (check_output_is_not_input(options->counts_path, &workloads->input_paths, error) &&
            check_output_is_not_input(options->iterations_path, &workloads->input_paths, error));
}

void closure_free_workload(struct workload *workload)
{
    closure_input_free(&((struct closure *)workload->data)->input);
    free(workload->data);
}

static void *create_kernel(const struct job *job, const struct workload *workload,
                           struct error *error)
{
    struct closure *closure = workload->data;
    const struct closure_settings *settings = closure->settings;
    const struct closure_input *input = &closure->input;
    closure->log =
        (struct closure_log){.input = input, .job = job, .path = settings->iterations_path};
    bool ok = closure_log_open(&closure->log, error);
    if (ok && settings->counts_path)
        ok = closure_save_counts(input, settings->saved_iteration, settings->counts_path, job,
                                 error);
    closure->send_buffer =
        ok ? job_allocate_buffers(job, get_buffer_bytes(&input->reference), error) : nullptr;
    if (!closure->send_buffer) {
        closure_log_free(&closure->log);
        return nullptr;
    }
    closure->recv_buffer = closure->send_buffer + input->reference.max_send_count;
    closure->alltoallv = packed_call_create(job->rank_count, MPI_UINT64_T, closure->send_buffer,
                                            closure->recv_buffer);
    closure->offsets = allocate_array((size_t)job->rank_count, sizeof *closure->offsets);
    closure->frontier = frontier_create(input);
    closure->known_pairs = pair_set_create(get_pair_bounds(input));
    return closure;
}

static void destroy_kernel(void *state)
{
    struct closure *closure = state;
    job_free_buffers(closure->job, closure->send_buffer);
    packed_call_free(&closure->alltoallv);
    free(closure->offsets);
    frontier_free(&closure->frontier);
    pair_set_free(&closure->known_pairs);
    closure_log_free(&closure->log);
}

/* A pair of 0xFF bytes is out of bounds. The barrier excludes the memset from the logged times. */
static void reset_buffers(void *state, uint64_t)
{
    struct closure *closure = state;
    memset(closure->send_buffer, 0xFF, get_buffer_bytes(&closure->input.reference));
    MPI_Barrier(closure->job->world);
}

/* After a faulty exchange, the counts may differ from the reference and overflow the buffers. */
static bool check_send_counts(struct closure *closure)
{
    const struct closure_reference *reference = &closure->input.reference;
    size_t rank_count = (size_t)closure->job->rank_count;
    size_t iteration = closure->iteration_count;
    for (size_t rank = 0; !closure->first_mismatch_iteration && rank < rank_count; rank++) {
        int expected = iteration < reference->iteration_count
                           ? reference->counts[iteration * rank_count + rank]
                           : 0;
        if (closure->offsets[rank] != (size_t)expected)
            closure->first_mismatch_iteration = iteration + 1;
    }
    return !closure->first_mismatch_iteration;
}

static void join_frontier(struct closure *closure)
{
    int rank_count = closure->job->rank_count;
    size_t *offsets = closure->offsets;
    size_t total = 0;
    memset(offsets, 0, (size_t)rank_count * sizeof *offsets);
    frontier_count_extensions(&closure->frontier, offsets);
    bool is_expected = check_send_counts(closure);
    for (int rank = 0; is_expected && rank < rank_count; rank++) {
        closure->alltoallv.send_counts[rank] = (int)offsets[rank];
        offsets[rank] = total;
        total += (size_t)closure->alltoallv.send_counts[rank];
    }
    if (total > 0)
        frontier_extend(&closure->frontier, closure->send_buffer, offsets);
    for (int rank = 0; total == 0 && rank < rank_count; rank++)
        closure->alltoallv.send_counts[rank] = IDLE;
}

/* MPI_Alltoallv needs the counts at both ends. Returns whether any rank has paths to send. */
static bool exchange_counts(struct closure *closure)
{
    int *send_counts = closure->alltoallv.send_counts;
    int *recv_counts = closure->alltoallv.recv_counts;
    bool has_active_rank = false;
    MPI_Alltoall(send_counts, 1, MPI_INT, recv_counts, 1, MPI_INT, closure->job->world);
    for (int rank = 0; rank < closure->job->rank_count; rank++) {
        has_active_rank |= recv_counts[rank] != IDLE;
        send_counts[rank] = MAX(send_counts[rank], 0);
        recv_counts[rank] = MAX(recv_counts[rank], 0);
    }
    return has_active_rank;
}

static double run_iteration(void *state, struct task *task)
{
    struct closure *closure = state;
    struct iteration_time *times = closure_log_get_times(&closure->log, task->plan->spec.name);
    double comm_seconds = 0;
    pair_set_clear(&closure->known_pairs);
    frontier_reset(&closure->frontier);
    closure->first_mismatch_iteration = 0;
    for (closure->iteration_count = 0;; closure->iteration_count++) {
        double start_time = MPI_Wtime();
        join_frontier(closure);
        double join_end_time = MPI_Wtime();
        bool has_active_rank = exchange_counts(closure);
        double counts_seconds = MPI_Wtime() - join_end_time;
        if (!has_active_rank)
            return comm_seconds + counts_seconds;
        size_t count = packed_call_compute_displacements(&closure->alltoallv);
        double pairs_seconds = run_timed_collective(task, &closure->alltoallv.call);
        count = pair_set_add(&closure->known_pairs, closure->recv_buffer, count);
        frontier_replace(&closure->frontier, closure->recv_buffer,
                         MIN(count, closure->input.reference.max_frontier_size));
        comm_seconds += counts_seconds + pairs_seconds;
        times[closure->iteration_count] = (struct iteration_time){.total = MPI_Wtime() - start_time,
                                                                  .alltoall = counts_seconds,
                                                                  .alltoallv = pairs_seconds};
    }
}

static bool verify_result(void *state, struct error *error)
{
    const struct closure *closure = state;
    const struct closure_reference *reference = &closure->input.reference;
    int rank = closure->job->rank;
    if (closure->first_mismatch_iteration)
        return FAIL(error, "rank %d: the send counts of iteration %zu differ from the reference",
                    rank, closure->first_mismatch_iteration);
    return pair_set_compute_hash(&closure->known_pairs) == reference->hash ||
           FAIL(error, "rank %d: the closure differs from the reference: %zu pairs, expected %zu",
                rank, closure->known_pairs.count, reference->pair_count);
}

static void get_columns(void *state, double *values)
{
    const struct closure *closure = state;
    values[0] = (double)closure->iteration_count;
    values[1] = job_allreduce_sum(closure->job, (double)closure->known_pairs.count);
}

static bool write_files(void *state, struct error *error)
{
    return closure_log_write(&((struct closure *)state)->log, error);
}

const struct kernel closure_kernel = {.create = create_kernel,
                                      .destroy = destroy_kernel,
                                      .reset_buffers = reset_buffers,
                                      .run_iteration = run_iteration,
                                      .verify_result = verify_result,
                                      .get_columns = get_columns,
                                      .write_files = write_files};
