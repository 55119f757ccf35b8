/* Turns the rows of the --fit files into observations. */
#ifndef XCHG_TOOLS_MODEL_OBSERVATIONS_H
#define XCHG_TOOLS_MODEL_OBSERVATIONS_H

#include "common/results/timings.h"
#include "tools/model/fit.h"
#include "tools/model/settings.h"

/* Reads the files, keeps the rows that a model describes, and merges repeats. Fails if too few
 * remain, or if they are not comparable. Free `timings` also on failure. */
[[nodiscard]] bool read_fit_rows(struct timings *timings, const struct settings *settings,
                                 struct error *error);

struct observations {
    struct observation_list cost_model, max_rate_model;
    int max_ranks_per_node;
};

/* Takes an evenly spaced subset of the rows for each model. Free `observations` also on failure. */
[[nodiscard]] bool build_observations(struct observations *observations,
                                      const struct timings *timings, const struct machine *machine,
                                      struct error *error);
void observations_free(struct observations *observations);

#endif
