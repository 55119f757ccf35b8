/* Selection rules: per job configuration, the preferred algorithms by block size.
 * Nothing here depends on the locale, and no floating-point exception but FE_INEXACT is raised. */
#ifndef XCHG_SELECTION_RULES_H
#define XCHG_SELECTION_RULES_H

#include "algorithms/spec.h"
#include "common/selection/features.h"

#include <stdio.h>

constexpr int RULES_VERSION = 1;
constexpr int MAX_RULES_BYTES = 16 << 20;
constexpr int MAX_PATTERN_LENGTH = 255;

struct rule {
    size_t min_bytes;            /* the smallest block size that it covers */
    struct string_list patterns; /* spec patterns, best first */
    long line_number;
};

struct rule_section {
    struct job_features features;
    bool is_estimated;        /* interpolated or extrapolated from other rank counts */
    ARRAY(struct rule) rules; /* by ascending min_bytes, from 0 */
};

struct rules {
    char *name; /* the file name, for error messages */
    ARRAY(struct rule_section) sections;
    /* Algorithms of other suites that run only on a power-of-two rank count. */
    struct string_list power_of_two_patterns;
};

/* Call rules_free after a failure too. Error messages start with "NAME:LINE: ". */
[[nodiscard]] bool rules_parse(struct rules *rules, const char *name, const char *text,
                               struct error *error);
[[nodiscard]] bool rules_read(struct rules *rules, const char *path, struct error *error);
void rules_print(const struct rules *rules, FILE *stream);
void rules_free(struct rules *rules);

/* A number from 0 to 1 with a decimal point. */
[[nodiscard]] bool parse_density(const char *text, double *density, struct error *error);

enum rule_lookup { RULE_FOUND, RULE_NONE, RULE_INVALID };

/* Selects the algorithm for `problem`. The result is the same on all ranks.
 * RULE_FOUND: `spec` is the rule's first algorithm that `problem` supports, else the baseline.
 * RULE_NONE: no section has this collective. Zero-initialized rules have no section.
 * RULE_INVALID: a rule for this collective, in any section, is invalid; `error` gives its line.
 * `range` receives the block sizes, both ends included, that have this result at this density. */
[[nodiscard]] enum rule_lookup find_rule(const struct rules *rules, const struct problem *problem,
                                         size_t block_bytes, double density, struct spec *spec,
                                         struct size_range *range, struct error *error);

/* Null if no section has the collective of `features`. */
const struct rule_section *find_nearest_section(const struct rules *rules,
                                                const struct job_features *features);
const struct rule *find_size_rule(const struct rule_section *section, size_t block_bytes);

#endif
