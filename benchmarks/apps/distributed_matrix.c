#include "benchmarks/apps/distributed_matrix.h"

#include "benchmarks/driver/memory_limits.h"
#include "common/sparse/matrix_loader.h"
#include "common/sparse/random_matrix.h"

#include <limits.h>

constexpr size_t MAX_BLOCK_BYTES = INT_MAX - sizeof(double); /* allows for padding */

static struct matrix_header make_header(struct short_string name, const char *location,
                                        int row_count, int column_count, const struct job *job)
{
    struct matrix_header header = {
        .name = name,
        .row_count = row_count,
        .format = {.height = get_stripe_height(row_count, job->rank_count),
                   .column_count = column_count}};
    string_append(header.location, sizeof header.location, "%s", location);
    return header;
}

static bool check_stripe_size(const struct matrix_header *header, size_t entry_count,
                              struct error *error)
{
    return block_compute_bytes(header->format, entry_count) <= MAX_BLOCK_BYTES ||
           FAIL(error, "%s: a stripe is above the limit of 2 GiB; use more ranks",
                header->location);
}

static bool generate_local_stripe(struct distributed_matrix *matrix, const char *source,
                                  uint64_t seed, const struct job *job, struct error *error)
{
    struct random_matrix random;
    if (!random_matrix_parse(&random, source, seed, error))
        return false;
    matrix->header = make_header(random.name, source, random.row_count, random.column_count, job);
    struct stripe rows = get_stripe(random.row_count, job->rank_count, job->rank);
    size_t entry_count = random_matrix_count_entries(
        &random, rows, MAX_BLOCK_BYTES / (sizeof(double) + sizeof(int)));
    if (!job_allreduce_status(job, check_stripe_size(&matrix->header, entry_count, error), error))
        return false;
    size_t stripe_bytes = csr_compute_bytes((size_t)rows.count, entry_count);
    if (!check_available_memory(job, 2 * stripe_bytes, 0, error))
        return FAIL_IN(error, "%s", source);
    struct csr stripe = random_matrix_generate(&random, rows, entry_count);
    matrix->local_block =
        block_pack(matrix->header.format, &stripe, (struct stripe){.count = rows.count});
    csr_free(&stripe);
    return true;
}

static bool load_on_root(struct matrix_header *header, struct csr *csr, const char *source,
                         uint64_t seed, const struct job *job, struct error *error)
{
    struct named_matrix matrix;
    if (!matrix_load(source, AS_NUMBERS, seed, &matrix, error))
        return false;
    *csr = matrix.csr;
    *header = make_header(matrix.name, matrix.location, csr->row_count, csr->column_count, job);
    size_t max_entry_count = 0;
    for (int rank = 0; rank < job->rank_count; rank++) {
        struct stripe rows = get_stripe(csr->row_count, job->rank_count, rank);
        max_entry_count =
            MAX(max_entry_count, csr->offsets[rows.first + rows.count] - csr->offsets[rows.first]);
    }
    return check_stripe_size(header, max_entry_count, error);
}

/* Packs one stripe at a time, so that rank 0 never holds a second copy of `csr`. */
static struct stripe_block send_stripes(struct block_format format, const struct csr *csr,
                                        const struct job *job)
{
    for (int rank = 1; rank < job->rank_count; rank++) {
        struct stripe_block block =
            block_pack(format, csr, get_stripe(csr->row_count, job->rank_count, rank));
        MPI_Ssend(&block.bytes, sizeof block.bytes, MPI_BYTE, rank, 0, job->world);
        MPI_Ssend(block.data, (int)block.bytes, MPI_BYTE, rank, 0, job->world);
        free(block.data);
    }
    return block_pack(format, csr, get_stripe(csr->row_count, job->rank_count, 0));
}

static struct stripe_block receive_stripe(const struct job *job)
{
    struct stripe_block block = {};
    MPI_Recv(&block.bytes, sizeof block.bytes, MPI_BYTE, 0, 0, job->world, MPI_STATUS_IGNORE);
    block.data = allocate_array(block.bytes, 1);
    MPI_Recv(block.data, (int)block.bytes, MPI_BYTE, 0, 0, job->world, MPI_STATUS_IGNORE);
    return block;
}

bool distributed_matrix_load(struct distributed_matrix *matrix, const char *source, uint64_t seed,
                             const struct job *job, struct error *error)
{
    *matrix = (struct distributed_matrix){};
    if (skip_prefix(source, RANDOM_MATRIX_PREFIX))
        return generate_local_stripe(matrix, source, seed, job, error);
    struct csr csr = {};
    bool ok = job->rank != 0 || load_on_root(&matrix->header, &csr, source, seed, job, error);
    ok = job_allreduce_status(job, ok, error);
    if (ok) {
        MPI_Bcast(&matrix->header, sizeof matrix->header, MPI_BYTE, 0, job->world);
        matrix->local_block =
            job->rank == 0 ? send_stripes(matrix->header.format, &csr, job) : receive_stripe(job);
    }
    csr_free(&csr);
    return ok;
}
