#include "benchmarks/apps/spgemm.h"

#include "benchmarks/apps/spgemm_check.h"
#include "benchmarks/apps/spgemm_local.h"
#include "common/base/text_file.h"

#include <limits.h>
#include <math.h>
#include <string.h>

struct spgemm {
    const struct job *job;
    bool is_padded;
    struct spgemm_input input;
    struct spgemm_reference reference;

    /* Valid between create_kernel and destroy_kernel. */
    char *buffer;
    struct stripe_block local_block; /* the send buffer, inside `buffer` */
    struct collective_args call;
    int *counts, *displacements; /* by source; null if is_padded */
    struct sparse_row *b;
    struct spgemm_workspace *workspace;
    const struct csr *c;
    double sign; /* of B; flipped before each verified iteration, so that stale data fails */
};

static bool check_displacement_limit(const struct spgemm *spgemm, struct error *error)
{
    size_t bytes = spgemm->input.buffer_bytes;
    bool ok = spgemm->is_padded || bytes / sizeof(uint32_t) <= INT_MAX ||
              FAIL(error, "rank %d would gather %s, above neighbor_allgatherv's limit of 8 GiB",
                   spgemm->job->rank, format_size(bytes).text);
    return job_allreduce_status(spgemm->job, ok, error);
}

static void describe_workload(const struct spgemm *spgemm, struct workload *workload)
{
    const struct spgemm_input *input = &spgemm->input;
    string_append(workload->label, sizeof workload->label, "%s%s", input->label,
                  spgemm->is_padded ? "" : ":allgatherv");
    workload->neighborhood = input->neighborhood;
    workload->bytes = input->max_block_bytes;
    workload->memory_bytes = input->buffer_bytes + spgemm->reference.workspace_bytes +
                             (size_t)input->a.column_count * sizeof *spgemm->b;
    workload->operation_count =
        job_allreduce_sum(spgemm->job, 2 * (double)spgemm->reference.term_count);
}

bool spgemm_load(void *settings, const struct job *job, struct workload_list *workloads,
                 struct error *error)
{
    struct spgemm_settings *options = settings;
    if (options->matrices.count == 0)
        string_list_add(&options->matrices, "poisson:300");
    for (size_t i = 0; i < options->matrices.count; i++)
        add_input_path(&workloads->input_paths, options->matrices.items[i]);
    struct spgemm *spgemm = allocate_array(1, sizeof *spgemm);
    *spgemm = (struct spgemm){.job = job, .is_padded = !has_variable_counts(*options->collective)};
    APPEND(*workloads, (struct workload){.has_fixed_size = true, .data = spgemm});
    if (!spgemm_input_load(&spgemm->input, &options->matrices, spgemm->is_padded, job, error))
        return false;
    if (!check_displacement_limit(spgemm, error))
        return false;
    if (!spgemm_reference_compute(&spgemm->reference, &spgemm->input, job, error))
        return false;
    describe_workload(spgemm, &workloads->items[0]);
    return true;
}

void spgemm_free_workload(struct workload *workload)
{
    spgemm_input_free(&((struct spgemm *)workload->data)->input);
    free(workload->data);
}

/* Unpadded stripes are multiples of 4 bytes; that unit extends the range of int displacements. */
static void init_collective_args(struct spgemm *spgemm)
{
    const struct spgemm_input *input = &spgemm->input;
    size_t unit = spgemm->is_padded ? 1 : sizeof(uint32_t);
    struct buffer_args send = {.buffer = spgemm->local_block.data,
                               .type = spgemm->is_padded ? MPI_BYTE : MPI_UINT32_T,
                               .count = (int)(spgemm->local_block.bytes / unit)};
    spgemm->call = (struct collective_args){.send = send, .recv = send};
    spgemm->call.recv.buffer = spgemm->buffer;
    if (spgemm->is_padded)
        return;
    size_t source_count = (size_t)input->neighborhood.sources.count;
    spgemm->counts = allocate_array(source_count, sizeof *spgemm->counts);
    spgemm->displacements = allocate_array(source_count, sizeof *spgemm->displacements);
    for (size_t i = 0; i < source_count; i++) {
        spgemm->counts[i] = (int)(input->slots[i].bytes / unit);
        spgemm->displacements[i] = (int)(input->slots[i].offset / unit);
    }
    spgemm->call.recv.count = 0;
    spgemm->call.recv.counts = spgemm->counts;
    spgemm->call.recv.displacements = spgemm->displacements;
}

static void *create_kernel(const struct job *job, const struct workload *workload,
                           struct error *error)
{
    struct spgemm *spgemm = workload->data;
    const struct spgemm_input *input = &spgemm->input;
    spgemm->buffer = job_allocate_buffers(job, input->buffer_bytes, error);
    if (!spgemm->buffer)
        return nullptr;
    spgemm->local_block = fill_local_slot(input, spgemm->buffer);
    init_collective_args(spgemm);
    spgemm->sign = 1;
    spgemm->b = allocate_array((size_t)input->a.column_count, sizeof *spgemm->b);
    spgemm->workspace = spgemm_workspace_create(input->a.row_count, input->b_format.column_count,
                                                spgemm->reference.entry_count);
    return spgemm;
}

static void destroy_kernel(void *state)
{
    struct spgemm *spgemm = state;
    job_free_buffers(spgemm->job, spgemm->buffer);
    spgemm_workspace_free(spgemm->workspace);
    free(spgemm->b);
    free(spgemm->counts);
    free(spgemm->displacements);
}

static void reset_buffers(void *state, uint64_t)
{
    struct spgemm *spgemm = state;
    const struct spgemm_input *input = &spgemm->input;
    memset(spgemm->buffer, 0xFF, (size_t)(spgemm->local_block.data - spgemm->buffer));
    block_negate_values(input->b_format, spgemm->local_block);
    spgemm->sign = -spgemm->sign;
}

static double run_iteration(void *state, struct task *task)
{
    struct spgemm *spgemm = state;
    double seconds = run_timed_collective(task, &spgemm->call);
    locate_rows(&spgemm->input, spgemm->buffer, spgemm->b);
    spgemm->c = spgemm_multiply(spgemm->workspace, &spgemm->input.a, spgemm->b);
    return seconds;
}

static bool verify_result(void *state, struct error *error)
{
    const struct spgemm *spgemm = state;
    return spgemm_check_result(&spgemm->reference, &spgemm->input, spgemm->b, spgemm->c,
                               spgemm->sign, error) ||
           FAIL_IN(error, "rank %d", spgemm->job->rank);
}

/* Scales by the maximum value, whose square may overflow. */
static double compute_frobenius_norm(const struct job *job, const struct csr *stripe)
{
    double max_value = 0;
    long double sum_of_squares = 0;
    for (size_t i = 0; i < csr_get_entry_count(stripe); i++)
        max_value = MAX(max_value, fabs(stripe->values[i]));
    max_value = job_allreduce_max(job, max_value);
    for (size_t i = 0; max_value > 0 && i < csr_get_entry_count(stripe); i++)
        sum_of_squares += (stripe->values[i] / max_value) * (stripe->values[i] / max_value);
    return max_value * sqrt(job_allreduce_sum(job, (double)sum_of_squares));
}

static void get_columns(void *state, double *values)
{
    const struct spgemm *spgemm = state;
    values[0] = job_allreduce_sum(spgemm->job, (double)spgemm->input.padding_bytes);
    values[1] = job_allreduce_sum(spgemm->job, (double)csr_get_entry_count(spgemm->c));
    values[2] = compute_frobenius_norm(spgemm->job, spgemm->c);
}

const struct kernel spgemm_kernel = {.create = create_kernel,
                                     .destroy = destroy_kernel,
                                     .reset_buffers = reset_buffers,
                                     .run_iteration = run_iteration,
                                     .verify_result = verify_result,
                                     .get_columns = get_columns};
