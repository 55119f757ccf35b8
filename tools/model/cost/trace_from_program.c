/* The trace of a bound program, operation by operation. */
#include "common/schedule/program.h"
#include "tools/model/cost/forwarding.h"
#include "tools/model/cost/trace.h"

struct trace_builder {
    struct trace *trace;
    const struct trace_input *input;
    struct program program;
    int first_message;     /* of this rank */
    double *unpack_volume; /* by message, from first_message: copied out after the receive */
};

/* Whether a message of a variable program needs no packing, given buffers without gaps. */
static bool is_contiguous(const struct transfer *transfer, const struct block_ref *refs)
{
    for (size_t i = 1; i < transfer->block_count; i++)
        if (refs[i].buffer == BUFFER_RECV_STAGING || refs[i].buffer != refs[0].buffer ||
            refs[i].index != refs[0].index + (int)i)
            return false;
    return transfer->header_entry_count == 0;
}

/* A variable program has no operations for packing and unpacking, so this adds their copies. With
 * inline headers, a forwarded block stays in the message that brought it. */
static void apply_block_sizes(struct trace_builder *builder, const struct transfer *transfer,
                              struct trace_message *message)
{
    const struct trace_input *input = builder->input;
    const struct message_list *list =
        transfer->is_send ? &input->schedule->sends : &input->schedule->recvs;
    const struct block_ref *refs = builder->program.refs.items + transfer->first_ref;
    double volume = 0;
    double unpack_volume = 0;
    for (size_t i = 0; i < transfer->block_count; i++) {
        double block_volume = get_block_volume(input->sizes, input->problem,
                                               list->blocks.items[transfer->first_block + i]);
        volume += block_volume;
        if (refs[i].buffer != BUFFER_RECV_STAGING || builder->program.separate_header)
            unpack_volume += block_volume;
    }
    message->volume = (float)volume;
    message->header_length_count = (float)transfer->header_entry_count;
    message->multiplicity = volume > 0 || transfer->header_entry_count > 0 ? 1 : 0;
    if (is_contiguous(transfer, refs))
        return;
    if (transfer->is_send)
        trace_add_copy(builder->trace, volume);
    else
        builder->unpack_volume[(int)builder->trace->messages.count - builder->first_message] =
            unpack_volume;
}

static void translate_transfer(struct trace_builder *builder, const struct transfer *transfer)
{
    struct trace_message message = {.peer = transfer->peer,
                                    .round = transfer->round,
                                    .is_send = transfer->is_send,
                                    .volume = (float)transfer->block_count /
                                              (float)builder->program.segment_count,
                                    .multiplicity = 1,
                                    .round_count = 1};
    if (builder->input->sizes)
        apply_block_sizes(builder, transfer, &message);
    trace_add_message(builder->trace, builder->input, message);
}

static void translate_wait(struct trace_builder *builder, int first_message, int message_count)
{
    trace_add_op(builder->trace, (struct trace_op){.kind = TRACE_WAIT,
                                                   .first_message = first_message,
                                                   .message_count = message_count});
    double *unpack_volume = builder->unpack_volume + (first_message - builder->first_message);
    double volume = 0;
    for (int i = 0; i < message_count; i++) {
        volume += unpack_volume[i];
        unpack_volume[i] = 0;
    }
    trace_add_copy(builder->trace, volume);
}

static double count_copied_blocks(const struct program *program, const struct op *op)
{
    size_t block_count = 0;
    for (size_t i = op->first; i < op->first + op->count; i++)
        block_count += program->copies.items[i].block_count * program->copies.items[i].repeat_count;
    return (double)block_count;
}

static void translate_op(struct trace_builder *builder, const struct op *op)
{
    struct trace *trace = builder->trace;
    const struct program *program = &builder->program;
    switch (op->kind) {
    case OP_POST:
        for (size_t i = op->first; i < op->first + op->count; i++)
            translate_transfer(builder, &program->transfers.items[i]);
        break;
    case OP_WAIT:
        translate_wait(builder, builder->first_message + (int)op->first, (int)op->count);
        break;
    case OP_WAIT_HEADER: /* the message's cost includes its header */
        break;
    case OP_COPY:
        trace_add_copy(trace,
                       builder->input->size_stats.mean_volume * count_copied_blocks(program, op));
        break;
    case OP_BARRIER:
        trace_add_op(trace, (struct trace_op){.kind = TRACE_BARRIER, .amount = (float)op->count});
        break;
    }
}

bool build_exact_trace(struct trace *trace, const struct trace_input *input, struct error *error)
{
    struct program program;
    struct bind_options options = {.is_variable = input->sizes != nullptr,
                                   .uses_shared_memory = input->uses_shared_memory};
    if (!program_bind(&program, input->problem, input->schedule, options, error)) {
        program_free(&program);
        return false;
    }
    struct trace_builder builder = {
        .trace = trace,
        .input = input,
        .program = program,
        .first_message = (int)trace->messages.count,
        .unpack_volume = allocate_array(program.transfers.count, sizeof(double)),
    };
    for (size_t i = 0; i < program.ops.count; i++)
        translate_op(&builder, &program.ops.items[i]);
    trace_get_last_rank(trace)->staging_volume = (double)program.peak_scratch_blocks;
    trace_get_last_rank(trace)->forwarded_volume = count_peak_forwarded_blocks(input->schedule);
    free(builder.unpack_volume);
    program_free(&program);
    return true;
}
