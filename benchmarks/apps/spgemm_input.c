#include "benchmarks/apps/spgemm_input.h"

#include "benchmarks/apps/distributed_matrix.h"

#include <string.h>

static bool check_shapes(const struct matrix_header *a, const struct matrix_header *b,
                         struct error *error)
{
    if (a->format.column_count == b->row_count)
        return true;
    if (a == b)
        return FAIL(error, "%s: a matrix of %d by %d has no square; give B as a second --matrix",
                    a->location, a->row_count, a->format.column_count);
    return FAIL(error, "%s: B has %d rows, but A (%s) has %d columns", b->location, b->row_count,
                a->location, a->format.column_count);
}

/* Sets `label`, `a`, `b_format` and `b_block`. */
static bool load_operands(struct spgemm_input *input, const struct string_list *sources,
                          const struct job *job, struct error *error)
{
    struct distributed_matrix operands[2] = {};
    if (sources->count > ARRAY_SIZE(operands))
        return FAIL(error, "--matrix: give it once for A A, or twice for A B");
    const struct distributed_matrix *a = &operands[0];
    const struct distributed_matrix *b = &operands[sources->count > 1];
    bool ok = true;
    for (size_t i = 0; ok && i < sources->count; i++)
        ok = distributed_matrix_load(&operands[i], sources->items[i],
                                     (uint64_t)job->settings.seed + i, job, error);
    ok = ok && check_shapes(&a->header, &b->header, error);
    if (ok)
        input->a = block_unpack(a->header.format, a->local_block,
                                get_stripe(a->header.row_count, job->rank_count, job->rank).count);
    string_append(input->label, sizeof input->label, "%s%s%s", a->header.name.text,
                  a == b ? "" : "*", operands[1].header.name.text);
    input->b_format = b->header.format;
    input->b_block = b->local_block;
    if (a != b)
        free(a->local_block.data);
    return ok;
}

/* Renumbers the columns that occur in input->a, and sets input->row_locations with the owner's rank
 * in place of each slot. */
static void compact_columns(struct spgemm_input *input)
{
    struct csr *a = &input->a;
    int height = input->b_format.height;
    int *new_columns = allocate_array((size_t)a->column_count, sizeof *new_columns);
    ARRAY(struct row_location) locations = {};
    for (size_t i = 0; i < csr_get_entry_count(a); i++)
        new_columns[a->indices[i]] = 1;
    for (int column = 0; column < a->column_count; column++) {
        if (!new_columns[column])
            continue;
        new_columns[column] = (int)locations.count;
        APPEND(locations, (struct row_location){.slot = column / height, .row = column % height});
    }
    for (size_t i = 0; i < csr_get_entry_count(a); i++)
        a->indices[i] = new_columns[a->indices[i]];
    a->column_count = (int)locations.count;
    input->row_locations = locations.items;
    free(new_columns);
}

static struct neighbors list_flagged_ranks(const bool *flags, int rank_count)
{
    int *ranks = allocate_array((size_t)rank_count, sizeof *ranks);
    int count = 0;
    for (int rank = 0; rank < rank_count; rank++)
        if (flags[rank])
            ranks[count++] = rank;
    return (struct neighbors){.count = count, .ranks = ranks};
}

/* The sources are the other ranks that own a referenced row of B. Replaces each owner in
 * input->row_locations, which are sorted, by its slot. */
static void build_neighborhood(struct spgemm_input *input, const struct job *job)
{
    bool *is_source = allocate_array(2 * (size_t)job->rank_count, sizeof *is_source);
    bool *is_destination = is_source + job->rank_count;
    struct row_location *locations = input->row_locations;
    for (int k = 0; k < input->a.column_count; k++)
        is_source[locations[k].slot] = locations[k].slot != job->rank;
    MPI_Alltoall(is_source, 1, MPI_C_BOOL, is_destination, 1, MPI_C_BOOL, job->world);
    struct neighbors sources = list_flagged_ranks(is_source, job->rank_count);
    input->neighborhood.sources = sources;
    input->neighborhood.destinations = list_flagged_ranks(is_destination, job->rank_count);
    for (int k = 0, slot = 0; k < input->a.column_count; k++) {
        int owner = locations[k].slot;
        while (owner != job->rank && sources.ranks[slot] < owner)
            slot++;
        locations[k].slot = owner == job->rank ? sources.count : slot;
    }
    free(is_source);
}

static void compute_slots(struct spgemm_input *input, bool is_padded, const struct job *job)
{
    const struct neighbors *sources = &input->neighborhood.sources;
    int *block_sizes = allocate_array((size_t)job->rank_count, sizeof *block_sizes);
    MPI_Allgather(&(int){(int)input->b_block.bytes}, 1, MPI_INT, block_sizes, 1, MPI_INT,
                  job->world);
    for (int rank = 0; rank < job->rank_count; rank++)
        input->max_block_bytes = MAX(input->max_block_bytes, (size_t)block_sizes[rank]);
    if (is_padded)
        input->max_block_bytes = round_up(input->max_block_bytes, sizeof(double));
    input->slots = allocate_array((size_t)sources->count + 1, sizeof *input->slots);
    for (int slot = 0; slot <= sources->count; slot++) {
        bool is_local = slot == sources->count;
        size_t stripe_bytes = (size_t)block_sizes[is_local ? job->rank : sources->ranks[slot]];
        size_t slot_bytes = is_padded ? input->max_block_bytes : stripe_bytes;
        input->slots[slot] = (struct slot){.offset = input->buffer_bytes, .bytes = slot_bytes};
        input->buffer_bytes += round_up(slot_bytes, sizeof(double));
        input->padding_bytes += is_local ? 0 : slot_bytes - stripe_bytes;
    }
    free(block_sizes);
}

bool spgemm_input_load(struct spgemm_input *input, const struct string_list *sources,
                       bool is_padded, const struct job *job, struct error *error)
{
    *input = (struct spgemm_input){};
    if (!load_operands(input, sources, job, error))
        return false;
    compact_columns(input);
    build_neighborhood(input, job);
    compute_slots(input, is_padded, job);
    return true;
}

void spgemm_input_free(struct spgemm_input *input)
{
    free((void *)input->neighborhood.sources.ranks);
    free((void *)input->neighborhood.destinations.ranks);
    csr_free(&input->a);
    free(input->row_locations);
    free(input->b_block.data);
    free(input->slots);
}

struct stripe_block fill_local_slot(const struct spgemm_input *input, char *buffer)
{
    struct stripe_block slot = get_slot_block(input, buffer, input->neighborhood.sources.count);
    memcpy(slot.data, input->b_block.data, input->b_block.bytes);
    memset(slot.data + input->b_block.bytes, 0, slot.bytes - input->b_block.bytes);
    return slot;
}

void locate_rows(const struct spgemm_input *input, char *buffer, struct sparse_row *b)
{
    for (int k = 0; k < input->a.column_count; k++) {
        struct row_location location = input->row_locations[k];
        b[k] = block_get_row(input->b_format, get_slot_block(input, buffer, location.slot),
                             location.row);
    }
}
