/* A spec pattern is a spec in which a parameter value may be `*`, the default for the job. Thus
 * `linear:batch=*` names one algorithm across rank counts. */
#ifndef XCHG_SELECTION_SPEC_PATTERN_H
#define XCHG_SELECTION_SPEC_PATTERN_H

#include "algorithms/spec.h"

enum resolve_status { RESOLVE_OK, RESOLVE_UNSUPPORTED, RESOLVE_INVALID };

/* Sets `spec` for RESOLVE_OK, and `error` otherwise. */
enum resolve_status resolve_pattern(const char *pattern, const struct problem *problem,
                                    struct spec *spec, struct error *error);

/* A copy of `pattern`, for the caller to free, without the parameters that `cascade` had only in
 * version 1: `lanes` and `inner`. */
char *migrate_pattern(const char *pattern);

#endif
