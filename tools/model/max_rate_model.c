#include "tools/model/max_rate_model.h"

#include "tools/model/cost/message_cost.h"

#include <math.h>
#include <string.h>

/* Rates are in bytes per microsecond. */
struct max_rate_parameters {
    double alpha_us, rank_rate, node_rate;
};

struct model_input {
    const struct max_rate_model *model;
    bool is_as_printed;
    struct max_rate_parameters inter, intra;
    double block_bytes;
};

/* T(Q, m): all Q ranks of a node each send one message of `block_count` blocks. */
static double compute_message_us(const struct model_input *input,
                                 const struct max_rate_parameters *parameters, double block_count)
{
    double sender_count = input->model->ranks_per_node;
    return parameters->alpha_us +
           sender_count * block_count * input->block_bytes /
               fmin(sender_count * parameters->rank_rate, parameters->node_rate);
}

/* Equations 17 and 18. The former is printed with min(R_C, Q R_N) for min(Q R_C, R_N). */
static double compute_naive_us(const struct model_input *input)
{
    const struct max_rate_model *model = input->model;
    struct max_rate_parameters inter = input->inter;
    if (input->is_as_printed) {
        inter.rank_rate /= model->ranks_per_node;
        inter.node_rate *= model->ranks_per_node;
    }
    return model->density *
           ((model->rank_count - model->ranks_per_node) * compute_message_us(input, &inter, 1) +
            model->ranks_per_node * compute_message_us(input, &input->intra, 1));
}

/* Equations 19 to 22. They are printed with one step more than there are levels, and with one
 * sender per node in the final exchange. */
static double compute_halving_us(const struct model_input *input)
{
    const struct max_rate_model *model = input->model;
    double level_count = ceil(log2((double)model->rank_count / model->socket_size));
    double max_step_count = level_count + (input->is_as_printed ? 1 : 0);
    double step_count =
        fmin(max_step_count, model->density * (model->rank_count - model->socket_size));
    double intra_level_count =
        ceil(log2(fmax((double)model->ranks_per_node / model->socket_size, 1)));
    double us = 0;
    for (int step = 0; step < step_count; step++) {
        bool is_intra_node = step >= max_step_count - intra_level_count;
        us += fmin(step_count - step, 1) *
              compute_message_us(input, is_intra_node ? &input->intra : &input->inter, exp2(step));
    }
    double held_count = input->is_as_printed ? level_count + 2 : exp2(step_count);
    double message_count = model->socket_size * (1 - pow(1 - model->density, held_count));
    if (message_count == 0)
        return us;
    double block_count = input->is_as_printed
                             ? model->density * message_count / model->ranks_per_node
                             : model->density * held_count * model->socket_size / message_count;
    return us + message_count * compute_message_us(input, &input->intra, block_count);
}

/* P(X = successes) for X ~ Binomial(trial_count, probability). */
static double compute_binomial_probability(int trial_count, int successes, double probability)
{
    if (probability == 0 || probability == 1)
        return successes == trial_count * probability;
    int failures = trial_count - successes;
    return exp(lgamma(trial_count + 1) - lgamma(successes + 1) - lgamma(failures + 1) +
               successes * log(probability) + failures * log1p(-probability));
}

/* Equations 5 to 8: the expected messages on one path from a rank that forwards `block_count`
 * blocks. A node holds none of a block's destinations with probability `skip_probability`. */
static double count_path_messages(int path_length, double skip_probability, double block_count)
{
    double message_count = 0;
    double next_probability = 1 - skip_probability; /* that node j is the next with a destination */
    for (int j = 0; j < path_length && next_probability > 1e-12; j++) {
        message_count += 1 - pow(1 - next_probability, block_count);
        next_probability *= skip_probability;
    }
    return message_count;
}

/* `block_count` blocks in total, in `message_count` messages. */
static double compute_step_us(const struct model_input *input,
                              const struct max_rate_parameters *parameters, double message_count,
                              double block_count)
{
    return message_count > 0
               ? message_count * compute_message_us(input, parameters, block_count / message_count)
               : 0;
}

/* Equations 1 to 16. As printed, each inter-node message carries its step's whole volume, and is
 * charged again at the receiver. */
static double compute_cascade_us(const struct model_input *input)
{
    const struct max_rate_model *model = input->model;
    int path_count = model->path_count;
    int path_length = (model->node_count - 1 + path_count - 1) / path_count;
    double skip_probability = pow(1 - model->density, model->ranks_per_node);
    double forward_probability = 1;
    double us = 0;
    for (int step = 0; step < path_length; step++) {
        forward_probability -=
            compute_binomial_probability(path_length, step, 1 - skip_probability);
        double block_count = path_count * fmax(forward_probability, 0);
        double inter_count = (path_count - (step > 0)) *
                             count_path_messages(path_length, skip_probability, block_count);
        double intra_count = model->ranks_per_node * (1 - pow(1 - model->density, block_count));
        double intra_volume = model->density * block_count;
        if (input->is_as_printed)
            us += 2 * inter_count * compute_message_us(input, &input->inter, block_count) +
                  intra_count * compute_message_us(input, &input->intra, intra_volume);
        else
            us += compute_step_us(input, &input->inter, inter_count, block_count) +
                  compute_step_us(input, &input->intra, intra_count,
                                  model->ranks_per_node * intra_volume);
    }
    return us;
}

double max_rate_model_predict_us(const struct max_rate_model *model, enum max_rate_form form,
                                 const struct machine *machine, double block_bytes)
{
    const double *constants = machine->constants;
    struct model_input input = {.model = model,
                                .is_as_printed = form == FORM_AS_PRINTED,
                                .inter = {.alpha_us = constants[INTER_ALPHA],
                                          .rank_rate = 1e3 * constants[INTER_RANK_RATE],
                                          .node_rate = 1e3 * constants[INTER_NODE_RATE]},
                                .intra = {.alpha_us = constants[INTRA_ALPHA],
                                          .rank_rate = 1e3 * constants[INTRA_RANK_RATE],
                                          .node_rate = 1e3 * constants[INTRA_NODE_RATE]},
                                .block_bytes = block_bytes};
    switch (model->algorithm) {
    case MAX_RATE_NAIVE:
        return compute_naive_us(&input);
    case MAX_RATE_HALVING:
        return compute_halving_us(&input);
    case MAX_RATE_CASCADE:
        return compute_cascade_us(&input);
    case MAX_RATE_NONE:
        break;
    }
    return NAN;
}

struct max_rate_model make_max_rate_model(const struct spec *spec, const struct problem *problem,
                                          double density)
{
    struct max_rate_model model = {.rank_count = problem->rank_count,
                                   .node_count = problem->node_map->node_count,
                                   .ranks_per_node = problem->node_map->max_ranks_per_node,
                                   .density = density};
    if (!has_max_rate_models(problem->collective))
        return model;
    const char *name = spec->algorithm->name;
    if (strcmp(name, "naive") == 0) {
        model.algorithm = MAX_RATE_NAIVE;
    } else if (strcmp(name, "halving") == 0 &&
               strcmp(get_parameter_value(spec->values, "forward")->text, "everything") == 0) {
        model.algorithm = MAX_RATE_HALVING;
        model.socket_size =
            MIN(get_parameter_value(spec->values, "socket")->number, problem->rank_count);
    } else if (strcmp(name, "cascade") == 0 &&
               strcmp(get_parameter_value(spec->values, "pack")->text, "yes") == 0) {
        model.algorithm = MAX_RATE_CASCADE;
        model.path_count =
            MIN(get_parameter_value(spec->values, "paths")->number, MAX(model.node_count - 1, 1));
    }
    return model;
}

void derive_max_rate_constants(struct machine *machine)
{
    double *constants = machine->constants;
    const double defaults[CONSTANT_COUNT] = {
        [INTER_ALPHA] = compute_empty_message_us(machine, PATH_INTER_NODE),
        [INTER_RANK_RATE] = constants[INTER_BANDWIDTH],
        [INTER_NODE_RATE] = constants[INTER_BANDWIDTH],
        [INTRA_ALPHA] = compute_empty_message_us(machine, PATH_INTRA_NODE),
        [INTRA_RANK_RATE] = constants[INTRA_BANDWIDTH],
        [INTRA_NODE_RATE] = constants[MEMORY_BANDWIDTH]};
    for (enum constant constant = 0; constant < CONSTANT_COUNT; constant++)
        if (is_max_rate_constant(constant) && constants[constant] == 0)
            constants[constant] = defaults[constant];
}
