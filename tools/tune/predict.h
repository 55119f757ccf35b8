/* Offline use of spec patterns and rules: for job features, without a running job. A pattern that
 * is no spec of this suite names another suite's algorithm, and is treated as opaque text. */
#ifndef XCHG_TOOLS_TUNE_PREDICT_H
#define XCHG_TOOLS_TUNE_PREDICT_H

#include "common/selection/rules.h"

/* A problem whose ranks are distributed over the nodes in blocks of near-equal size. */
struct problem create_problem(const struct job_features *features);
void destroy_problem(struct problem *problem);

/* The pattern of `spec_name`, with `*` for each value that equals its job-dependent default. The
 * caller frees it. */
char *generalize_spec(const char *spec_name, const struct problem *problem);

/* The spec name that `pattern` has in results of `problem`, for the caller to free. Null if it is
 * known to be unsupported. */
char *instantiate_pattern(const char *pattern, const struct problem *problem);

/* The NAME of vendor:algorithm=NAME, or null. */
const char *get_forced_algorithm(const char *pattern);

/* Whether `auto` can run `pattern` with any node map. */
bool is_portable_pattern(const char *pattern, enum collective collective);

/* The spec names of `rule`, one of `rules`, that `problem` supports, best first. */
struct string_list list_supported_algorithms(const struct rules *rules, const struct rule *rule,
                                             const struct problem *problem);

#endif
