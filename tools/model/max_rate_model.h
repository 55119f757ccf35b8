/* The max-rate models of the naive, distance-halving and Cascade neighborhood allgathers on a
 * random graph (Sharifian, Sojoodi and Afsahi, 2025, equations 1 to 22). docs/model.md states them
 * and the corrections. */
#ifndef XCHG_TOOLS_MODEL_MAX_RATE_MODEL_H
#define XCHG_TOOLS_MODEL_MAX_RATE_MODEL_H

#include "algorithms/spec.h"
#include "tools/model/cost/machine.h"

enum max_rate_algorithm { MAX_RATE_NONE, MAX_RATE_NAIVE, MAX_RATE_HALVING, MAX_RATE_CASCADE };
enum max_rate_form { FORM_CORRECTED, FORM_AS_PRINTED };

struct max_rate_model {
    enum max_rate_algorithm algorithm;
    int rank_count, node_count, ranks_per_node;
    double density;
    int socket_size; /* halving: L */
    int path_count;  /* cascade: R1 */
};

static inline bool has_max_rate_models(enum collective collective)
{
    return is_neighborhood(collective) && is_gather(collective) && !has_variable_counts(collective);
}

static inline bool is_max_rate_constant(enum constant constant)
{
    return constant >= INTER_ALPHA;
}

/* `algorithm` is MAX_RATE_NONE if no model describes the spec or the collective. */
struct max_rate_model make_max_rate_model(const struct spec *spec, const struct problem *problem,
                                          double density);

/* Sets each max-rate constant that is 0 from the constants of the cost model. */
void derive_max_rate_constants(struct machine *machine);

/* NaN for MAX_RATE_NONE. */
double max_rate_model_predict_us(const struct max_rate_model *model, enum max_rate_form form,
                                 const struct machine *machine, double block_bytes);

#endif
