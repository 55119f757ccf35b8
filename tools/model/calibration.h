/* The machine that the options describe, with its constants fitted to the --fit files. */
#ifndef XCHG_TOOLS_MODEL_CALIBRATION_H
#define XCHG_TOOLS_MODEL_CALIBRATION_H

#include "tools/model/fit.h"
#include "tools/model/settings.h"
#include "tools/model/table_writer.h"

struct calibration {
    struct machine machine;
    struct constant_set given_constants;
    struct fit_result cost_fit, max_rate_fit; /* zero for a model without observations */
};

[[nodiscard]] bool calibrate_machine(struct calibration *calibration,
                                     const struct settings *settings, struct error *error);

[[nodiscard]] bool write_constants_table(const struct calibration *calibration,
                                         struct table_writer *table, struct error *error);

/* Logs the options that set the fitted constants, if there are any. */
void log_fitted_constants(const struct calibration *calibration);

#endif
