#include "tools/preload/vendor_checks.h"

#include "common/transport/datatype.h"
#include "common/vendor/vendor_call.h"
#include "tools/preload/process.h"

/* All false for the neighborhood collectives, which cannot be probed without a topology. */
static struct {
    bool aliased_buffers;
    bool null_send_type, null_recv_type; /* of an empty block */
} rejects[COLLECTIVE_COUNT];

static struct buffer_args make_probe_buffer(enum collective collective, char *byte,
                                            const int *count, const MPI_Datatype *type)
{
    static const int displacement = 0;
    return (struct buffer_args){.buffer = byte,
                                .type = *type,
                                .count = *count,
                                .counts = count,
                                .displacements = &displacement,
                                .types = has_peer_types(collective) ? type : nullptr};
}

static bool is_probe_rejected(enum collective collective, struct buffer_args send,
                              struct buffer_args recv)
{
    return call_vendor(collective, MODE_BLOCKING,
                       &(struct collective_args){.send = send, .recv = recv}, process.self_comm,
                       nullptr) != MPI_SUCCESS;
}

void probe_vendor_checks()
{
    char bytes[2] = {};
    int counts[] = {0, 1};
    MPI_Datatype types[] = {MPI_BYTE, MPI_DATATYPE_NULL};
    for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
        if (is_neighborhood(collective))
            continue;
        struct buffer_args one_byte = make_probe_buffer(collective, bytes, &counts[1], &types[0]);
        struct buffer_args empty = make_probe_buffer(collective, bytes, &counts[0], &types[0]);
        struct buffer_args untyped = make_probe_buffer(collective, bytes + 1, counts, &types[1]);
        rejects[collective].aliased_buffers = is_probe_rejected(collective, one_byte, one_byte);
        rejects[collective].null_send_type = is_probe_rejected(collective, untyped, empty);
        rejects[collective].null_recv_type = is_probe_rejected(collective, empty, untyped);
    }
}

/* MPI_Pack makes the same checks of a datatype as the collectives. */
static bool is_type_committed(MPI_Datatype type, MPI_Datatype *predefined_type)
{
    char byte = 0;
    if (type == *predefined_type)
        return true;
    if (PMPI_Pack(&byte, 0, type, &byte, 1, &(int){}, process.self_comm) != MPI_SUCCESS)
        return false;
    if (is_predefined_datatype(type))
        *predefined_type = type;
    return true;
}

static bool is_buffer_rejected(const struct buffer_args *args, int block_count,
                               bool rejects_null_type, MPI_Datatype *predefined_type)
{
    MPI_Datatype checked_type = *predefined_type;
    for (int index = 0; index < (has_count_array(args) ? block_count : 1); index++) {
        MPI_Datatype type = get_block_type(args, index);
        if (get_element_count(args, index) == 0) {
            if (type == MPI_DATATYPE_NULL && rejects_null_type)
                return true;
            continue;
        }
        if (type != checked_type && !is_type_committed(type, predefined_type))
            return true;
        checked_type = type;
        /* A null buffer is MPI_BOTTOM, which needs an address in the type or the displacement. */
        if (!args->buffer && type == *predefined_type && get_block_displacement(args, index) == 0)
            return true;
    }
    return false;
}

/* True only if both sides have identical arguments, like the probe. */
static bool are_buffers_aliased(int rank, enum collective collective,
                                const struct collective_args *args)
{
    const struct buffer_args *send = &args->send;
    const struct buffer_args *recv = &args->recv;
    if (!send->buffer || send->type != recv->type || send->types != recv->types)
        return false;
    if (!is_gather(collective))
        return send->buffer == recv->buffer && send->counts == recv->counts &&
               send->large_counts == recv->large_counts && send->count == recv->count &&
               (has_count_array(send) || send->count > 0);
    if (send->count == 0 || send->count != get_element_count(recv, rank))
        return false;
    const struct datatype *type = find_datatype(recv->type);
    return type && (ptrdiff_t)type->size == type->extent &&
           send->buffer ==
               add_offset(recv->buffer, get_block_displacement(recv, rank) * type->extent);
}

bool is_rejected_by_vendor(const struct comm_state *state, enum collective collective,
                           const struct collective_args *args, MPI_Datatype *predefined_type)
{
    if (is_buffer_rejected(&args->recv, count_recv_blocks(state, collective),
                           rejects[collective].null_recv_type, predefined_type))
        return true;
    if (args->in_place)
        return false;
    return is_buffer_rejected(&args->send, count_send_blocks(state, collective),
                              rejects[collective].null_send_type, predefined_type) ||
           (rejects[collective].aliased_buffers &&
            are_buffers_aliased(state->rank, collective, args));
}
