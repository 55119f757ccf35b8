#include "tools/model/cost/message_cost.h"

#include "common/schedule/program.h"

#include <math.h>

/* An eager message is copied at both ends. A rendezvous message is not, but needs a handshake. */
constexpr int RENDEZVOUS_MESSAGE_COUNT = 3;
constexpr int ENVELOPE_BYTES = 16;

static inline struct message_cost compute_shm_cost(const struct machine *machine, double bytes)
{
    struct stage_cost copy = {.us = machine->constants[SHM_OVERHEAD] +
                                    bytes * get_us_per_byte(machine, SHM_BANDWIDTH),
                              .copied_bytes = bytes};
    return (struct message_cost){
        .send = copy, .latency_us = machine->constants[SHM_LATENCY], .recv = copy};
}

static inline struct message_cost compute_single_cost(const struct machine *machine,
                                                      enum message_path path, int hop_count,
                                                      double bytes)
{
    if (path == PATH_SHARED_MEMORY)
        return compute_shm_cost(machine, bytes);
    const double *constants = machine->constants;
    bool is_intra_node = path == PATH_INTRA_NODE;
    bool is_eager = bytes < machine->eager_limit;
    struct message_cost cost = {
        .send = {.us = constants[OVERHEAD]},
        .latency_us =
            is_intra_node ? constants[INTRA_LATENCY] : hop_count * constants[INTER_LATENCY],
        .transfer = {
            .us = (bytes + ENVELOPE_BYTES) *
                  get_us_per_byte(machine, is_intra_node ? INTRA_BANDWIDTH : INTER_BANDWIDTH),
            .copied_bytes = is_intra_node && !is_eager ? bytes : 0}};
    if (machine->eager_limit == 0)
        return cost;
    if (is_eager) {
        cost.send.us += bytes * get_us_per_byte(machine, COPY_BANDWIDTH);
        cost.send.copied_bytes = bytes;
    } else {
        cost.send.us *= RENDEZVOUS_MESSAGE_COUNT;
        cost.latency_us *= RENDEZVOUS_MESSAGE_COUNT;
    }
    cost.recv = cost.send;
    /* A real node has no loopback link: the receiving core copies a rendezvous message. */
    if (is_intra_node && !machine->is_simulated) {
        if (!is_eager)
            cost.recv =
                (struct stage_cost){.us = cost.recv.us + cost.transfer.us, .copied_bytes = bytes};
        cost.transfer = (struct stage_cost){};
    }
    return cost;
}

double compute_empty_message_us(const struct machine *machine, enum message_path path)
{
    struct message_cost cost = compute_single_cost(machine, path, TYPICAL_HOP_COUNT, 0);
    return cost.send.us + cost.latency_us + cost.transfer.us + cost.recv.us;
}

/* Each length in a header takes as many bytes as `block_bytes` needs. The header is a separate
 * message if the schedule requests that, or if the data exceeds INLINE_DATA_BYTES. */
static struct message_cost compute_cost_with_header(const struct trace *trace,
                                                    const struct trace_message *message,
                                                    const struct machine *machine, int hop_count,
                                                    double block_bytes)
{
    double data_bytes = message->volume * block_bytes;
    double header_bytes = 1 + message->header_length_count * ceil(log2(block_bytes + 1) / CHAR_BIT);
    if (data_bytes == 0 || (!trace->has_separate_headers && data_bytes <= INLINE_DATA_BYTES))
        return compute_single_cost(machine, message->path, hop_count, header_bytes + data_bytes);
    struct message_cost header =
        compute_single_cost(machine, message->path, hop_count, header_bytes);
    struct message_cost cost = compute_single_cost(machine, message->path, hop_count, data_bytes);
    cost.send.us += header.send.us;
    cost.transfer.us += header.transfer.us;
    cost.recv.us += header.recv.us;
    return cost;
}

static inline struct stage_cost scale_stage(struct stage_cost stage, double factor)
{
    return (struct stage_cost){.us = stage.us * factor,
                               .copied_bytes = stage.copied_bytes * factor};
}

struct message_cost compute_message_cost(const struct trace *trace,
                                         const struct trace_message *message,
                                         const struct machine *machine, double block_bytes)
{
    bool is_inter_node = message->path == PATH_INTER_NODE;
    int hop_count = message->is_send && is_inter_node
                        ? trace->routing_table.routes.items[message->route].length
                        : 0;
    struct message_cost cost =
        message->header_length_count > 0
            ? compute_cost_with_header(trace, message, machine, hop_count, block_bytes)
            : compute_single_cost(machine, message->path, hop_count, message->volume * block_bytes);
    double count = message->multiplicity * message->round_count;
    /* Intra-node transfers of one round overlap, since they share no link. */
    return (struct message_cost){
        .send = scale_stage(cost.send, count),
        .latency_us = cost.latency_us * message->round_count,
        .transfer = {.us = cost.transfer.us * (is_inter_node ? count : message->round_count),
                     .copied_bytes = cost.transfer.copied_bytes * count},
        .recv = scale_stage(cost.recv, count)};
}
