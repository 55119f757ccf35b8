/* The passes of program_bind. */
#ifndef XCHG_SCHEDULE_BIND_H
#define XCHG_SCHEDULE_BIND_H

#include "common/schedule/block_table.h"
#include "common/schedule/program.h"

void bind_fixed_program(struct program *program, struct block_table *table,
                        bool uses_shared_memory);

/* Keeps the order in which a fixed program posts and awaits its transfers. */
void convert_to_variable_program(struct program *program, struct block_table *table);

/* Appends `moves`, copies of one block each, to `folded` as few strided runs. Empties `moves`. */
void fold_copies(struct copy_list *moves, struct copy_list *folded);

#endif
