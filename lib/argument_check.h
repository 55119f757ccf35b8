/* The local checks that MPI's collectives make of their arguments. */
#ifndef XCHG_LIB_ARGUMENT_CHECK_H
#define XCHG_LIB_ARGUMENT_CHECK_H

#include "lib/comm_state.h"

bool are_blocks_valid(const struct buffer_args *args, int block_count, bool has_types);

static inline bool is_buffer_valid(const struct buffer_args *args, bool has_counts, int block_count,
                                   bool has_types)
{
    if (args->buffer == MPI_IN_PLACE)
        return false;
    if (!has_counts)
        return args->count == 0 || (args->count > 0 && args->type != MPI_DATATYPE_NULL);
    if (has_types || !args->counts || !args->displacements || args->type == MPI_DATATYPE_NULL)
        return are_blocks_valid(args, block_count, has_types);
    int sign_bits = 0;
    for (int index = 0; index < block_count; index++)
        sign_bits |= args->counts[index];
    return sign_bits >= 0;
}

/* Returns an XCHG_ code. */
static inline int check_arguments(const struct comm_state *state, enum collective collective,
                                  const struct collective_args *args)
{
    const struct collective_descriptor *descriptor = &collective_descriptors[collective];
    int send_count = count_send_blocks(state, collective);
    int recv_count = count_recv_blocks(state, collective);
    if (state->is_intercomm || (descriptor->is_neighborhood && !state->has_topology))
        return XCHG_ERR_COMM;
    bool has_send_counts = descriptor->has_variable_counts && !descriptor->is_gather;
    bool is_valid = is_buffer_valid(&args->recv, descriptor->has_variable_counts, recv_count,
                                    descriptor->has_peer_types) &&
                    (args->in_place ? !descriptor->is_neighborhood
                                    : is_buffer_valid(&args->send, has_send_counts, send_count,
                                                      descriptor->has_peer_types));
    return is_valid ? XCHG_SUCCESS : XCHG_ERR_ARGUMENT;
}

#endif
