#include "tools/model/cost/bokhari_model.h"

#include <math.h>

/* A barrier's time per dimension. Recalled from the literature, and unverified. */
constexpr double BARRIER_STEP_US = 150;

void bokhari_model_add_rank(struct bokhari_model *model, const struct problem *problem,
                            const struct schedule *schedule)
{
    const struct message_list *sends = &schedule->sends;
    double block_count = 0;
    double hop_count = 0;
    for (size_t i = 0; i < sends->messages.count; i++) {
        const struct message *message = &sends->messages.items[i];
        block_count += (double)message->count;
        hop_count += __builtin_popcount((unsigned)(message->peer ^ problem->rank));
    }
    double phase_count = MAX(schedule->phase_count, 1);
    double barrier_count = schedule->lockstep ? schedule->round_count : phase_count;
    model->message_count = fmax(model->message_count, (double)sends->messages.count);
    model->block_count = fmax(model->block_count, block_count / schedule->segment_count);
    model->hop_count = fmax(model->hop_count, hop_count);
    model->barrier_step_count =
        fmax(model->barrier_step_count, barrier_count * ceil(log2(problem->rank_count)));
    if (phase_count > 1 && !is_gather(problem->collective))
        model->permuted_block_count =
            fmax(model->permuted_block_count, phase_count * problem->rank_count);
}

double bokhari_model_predict_us(const struct bokhari_model *model, const struct machine *machine,
                                double block_bytes)
{
    return model->message_count * machine->constants[OVERHEAD] +
           model->block_count * block_bytes * get_us_per_byte(machine, INTER_BANDWIDTH) +
           model->hop_count * machine->constants[INTER_LATENCY] +
           model->barrier_step_count * BARRIER_STEP_US +
           model->permuted_block_count * block_bytes * get_us_per_byte(machine, COPY_BANDWIDTH);
}
