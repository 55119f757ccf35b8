#include "benchmarks/apps/spgemm_check.h"

#include "benchmarks/apps/spgemm_local.h"
#include "benchmarks/driver/memory_limits.h"
#include "common/base/random.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Available memory is checked after each slice, so that a huge product is rejected early. */
constexpr int TERMS_PER_SLICE = 1 << 26;
constexpr double TOLERANCE = 1e-10;

/* Returns a pseudorandom weight in [1, 2), so that a value at the wrong index changes the sum. */
static double get_weight(int index)
{
    return 1 + (double)((uint64_t)index * GOLDEN_RATIO_64 >> 44) * 0x1p-20;
}

static uint64_t hash_coordinates(int row, int column)
{
    return hash_u64((uint64_t)row << 32 | (uint32_t)column);
}

static uint64_t hash_rows(const struct sparse_row *b, int row_count, double sign)
{
    uint64_t hash = 0;
    for (int k = 0; k < row_count; k++) {
        for (size_t j = 0; j < b[k].length; j++) {
            uint64_t bits = 0;
            memcpy(&bits, &(double){sign * b[k].values[j]}, sizeof bits);
            hash += hash_u64(hash_coordinates(k, b[k].indices[j]) ^ bits);
        }
    }
    return hash;
}

/* Fills a new gather buffer with point-to-point messages. */
static char *gather_stripes(const struct spgemm_input *input, MPI_Comm comm)
{
    const struct neighbors *sources = &input->neighborhood.sources;
    const struct neighbors *destinations = &input->neighborhood.destinations;
    char *buffer = allocate_array(input->buffer_bytes, 1);
    MPI_Request *requests = allocate_array((size_t)sources->count, sizeof(MPI_Request));
    fill_local_slot(input, buffer);
    for (int i = 0; i < sources->count; i++) {
        struct stripe_block slot = get_slot_block(input, buffer, i);
        MPI_Irecv(slot.data, (int)slot.bytes, MPI_BYTE, sources->ranks[i], 0, comm, &requests[i]);
    }
    for (int i = 0; i < destinations->count; i++)
        MPI_Ssend(input->b_block.data, (int)input->b_block.bytes, MPI_BYTE, destinations->ranks[i],
                  0, comm);
    for (int i = 0; i < sources->count; i++)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    free(requests);
    return buffer;
}

/* Freivalds' check: u' (A B) v equals (u' A) (B v), which needs no matrix product. */
static void compute_weighted_sum(struct spgemm_reference *reference, const struct csr *a,
                                 const struct sparse_row *b)
{
    struct {
        long double sum, magnitude;
    } *weighted_columns = allocate_array((size_t)a->column_count, sizeof *weighted_columns);
    for (int i = 0; i < a->row_count; i++) {
        for (size_t j = a->offsets[i]; j < a->offsets[i + 1]; j++) {
            weighted_columns[a->indices[j]].sum += (long double)get_weight(~i) * a->values[j];
            weighted_columns[a->indices[j]].magnitude += fabs(a->values[j]);
        }
    }
    for (int k = 0; k < a->column_count; k++) {
        for (size_t j = 0; j < b[k].length; j++) {
            reference->weighted_sum +=
                weighted_columns[k].sum * b[k].values[j] * get_weight(b[k].indices[j]);
            reference->magnitude += weighted_columns[k].magnitude * fabs(b[k].values[j]);
        }
    }
    free(weighted_columns);
}

/* `row_stamps` holds, by column, 1 + the last row with an entry in it. */
static void count_row_entries(struct spgemm_reference *reference, const struct csr *a, int i,
                              const struct sparse_row *b, int *row_stamps)
{
    for (size_t j = a->offsets[i]; j < a->offsets[i + 1]; j++) {
        const struct sparse_row row = b[a->indices[j]];
        for (const int *column = row.indices; column < row.indices + row.length; column++) {
            if (row_stamps[*column] > i)
                continue;
            row_stamps[*column] = i + 1;
            reference->entry_count++;
            reference->structure_hash += hash_coordinates(i, *column);
        }
    }
}

static bool count_entries(struct spgemm_reference *reference, const struct spgemm_input *input,
                          const struct sparse_row *b, const struct job *job, struct error *error)
{
    const struct csr *a = &input->a;
    int *row_stamps = allocate_array((size_t)input->b_format.column_count, sizeof *row_stamps);
    size_t slice_count =
        1 + (size_t)job_allreduce_max(job, (double)reference->term_count) / TERMS_PER_SLICE;
    bool ok = true;
    int row = 0;
    for (size_t slice = 1; ok && slice <= slice_count; slice++) {
        for (; (size_t)row < (size_t)a->row_count * slice / slice_count; row++)
            count_row_entries(reference, a, row, b, row_stamps);
        if (slice < slice_count)
            ok = check_available_memory(job, csr_compute_bytes(0, reference->entry_count), 0,
                                        error) ||
                 FAIL_IN(error, "%s: after %zu of %zu parts of the product", input->label, slice,
                         slice_count);
    }
    free(row_stamps);
    return ok;
}

bool spgemm_reference_compute(struct spgemm_reference *reference, const struct spgemm_input *input,
                              const struct job *job, struct error *error)
{
    const struct csr *a = &input->a;
    if (!check_available_memory(job, input->buffer_bytes, 0, error))
        return FAIL_IN(error, "%s", input->label);
    char *buffer = gather_stripes(input, job->world);
    struct sparse_row *b = allocate_array((size_t)a->column_count, sizeof *b);
    locate_rows(input, buffer, b);
    *reference = (struct spgemm_reference){.b_hash = hash_rows(b, a->column_count, 1),
                                           .term_count = spgemm_count_terms(a, b)};
    compute_weighted_sum(reference, a, b);
    bool ok = reference->magnitude <= DBL_MAX ||
              FAIL(error, "%s: the values are so large that the product overflows", input->label);
    ok = job_allreduce_status(job, ok, error);
    if (ok)
        ok = count_entries(reference, input, b, job, error);
    reference->workspace_bytes =
        spgemm_compute_workspace_bytes(a, b, input->b_format.column_count, reference->entry_count);
    free(b);
    free(buffer);
    return ok;
}

bool spgemm_check_result(const struct spgemm_reference *reference, const struct spgemm_input *input,
                         const struct sparse_row *b, const struct csr *c, double sign,
                         struct error *error)
{
    if (hash_rows(b, input->a.column_count, sign) != reference->b_hash)
        return FAIL(error, "the received rows of B differ from those sent");
    uint64_t structure_hash = 0;
    long double sum = 0;
    for (int i = 0; i < c->row_count; i++) {
        long double row_sum = 0;
        for (size_t j = c->offsets[i]; j < c->offsets[i + 1]; j++) {
            structure_hash += hash_coordinates(i, c->indices[j]);
            row_sum += (long double)c->values[j] * get_weight(c->indices[j]);
        }
        sum += sign * get_weight(~i) * row_sum;
    }
    if (structure_hash != reference->structure_hash)
        return FAIL(error, "C has the wrong structure: %zu entries, expected %zu",
                    csr_get_entry_count(c), reference->entry_count);
    return fabsl(sum - reference->weighted_sum) <= TOLERANCE * reference->magnitude + DBL_MIN ||
           FAIL(error, "the values of C have a weighted sum of %Lg, expected %Lg", sum,
                reference->weighted_sum);
}
