/* One rank's input to C = A B, and the layout of the buffer into which it gathers stripes of B. */
#ifndef XCHG_BENCHMARKS_APPS_SPGEMM_INPUT_H
#define XCHG_BENCHMARKS_APPS_SPGEMM_INPUT_H

#include "benchmarks/apps/stripe_block.h"
#include "benchmarks/driver/job.h"

/* The gather buffer has a slot for each source, in order, and a last one for the local stripe. */
struct slot {
    size_t offset, bytes; /* `bytes` includes any padding */
};

struct row_location {
    int slot, row;
};

struct spgemm_input {
    char label[256];
    struct neighborhood neighborhood;

    struct csr a; /* the local stripe, with the columns that occur renumbered from 0 */
    struct row_location *row_locations; /* by column of `a` */
    struct block_format b_format;
    struct stripe_block b_block; /* the local stripe */

    struct slot *slots;
    size_t buffer_bytes;
    size_t max_block_bytes; /* over all ranks */
    size_t padding_bytes;   /* received by this rank in one product */
};

/* Collective; fails on all ranks. `sources` names A and B, or one matrix for both. If `is_padded`,
 * all slots have the size of the largest stripe. Call spgemm_input_free also on failure. */
[[nodiscard]] bool spgemm_input_load(struct spgemm_input *input, const struct string_list *sources,
                                     bool is_padded, const struct job *job, struct error *error);
void spgemm_input_free(struct spgemm_input *input);

static inline struct stripe_block get_slot_block(const struct spgemm_input *input, char *buffer,
                                                 int slot)
{
    return (struct stripe_block){.data = buffer + input->slots[slot].offset,
                                 .bytes = input->slots[slot].bytes};
}

/* Copies the local stripe of B into its slot, and returns that. */
struct stripe_block fill_local_slot(const struct spgemm_input *input, char *buffer);

/* Points b[k] to the row of B in `buffer` that column k of input->a refers to. */
void locate_rows(const struct spgemm_input *input, char *buffer, struct sparse_row *b);

#endif
