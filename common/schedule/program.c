#include "common/schedule/program.h"

#include "common/schedule/bind.h"

bool program_bind(struct program *program, const struct problem *problem,
                  const struct schedule *schedule, struct bind_options options, struct error *error)
{
    struct block_table table;
    *program = (struct program){.segment_count = schedule->segment_count};
    bool ok = block_table_create(&table, problem, schedule, error);
    if (ok)
        bind_fixed_program(program, &table, options.uses_shared_memory);
    if (ok && options.is_variable)
        convert_to_variable_program(program, &table);
    block_table_free(&table);
    return ok;
}

void program_free(struct program *program)
{
    free(program->ops.items);
    free(program->transfers.items);
    free(program->copies.items);
    free(program->refs.items);
    *program = (struct program){};
}

struct buffer_offset get_direct_block(const struct program *program,
                                      const struct transfer *transfer)
{
    if (!program->is_variable)
        return transfer->offset;
    const struct block_ref *ref = &program->refs.items[transfer->first_ref];
    return (struct buffer_offset){.buffer = ref->buffer, .index = (size_t)ref->index};
}

bool is_direct_transfer(const struct program *program, const struct transfer *transfer)
{
    return transfer->block_count == 1 && transfer->header_entry_count == 0 &&
           get_direct_block(program, transfer).buffer <= BUFFER_RECV;
}
