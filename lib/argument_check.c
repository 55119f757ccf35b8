#include "lib/argument_check.h"

bool are_blocks_valid(const struct buffer_args *args, int block_count, bool has_types)
{
    if (block_count > 0 && (!has_count_array(args) || (has_types && !args->types) ||
                            (!args->displacements && !args->large_displacements)))
        return false;
    for (int index = 0; index < block_count; index++) {
        MPI_Count count = get_element_count(args, index);
        if (count < 0 || (count > 0 && get_block_type(args, index) == MPI_DATATYPE_NULL))
            return false;
    }
    return true;
}
