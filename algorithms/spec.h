/* A spec is an algorithm with a value for each parameter. As text it is name[:key=value]... */
#ifndef XCHG_ALGORITHMS_SPEC_H
#define XCHG_ALGORITHMS_SPEC_H

#include "algorithms/algorithm.h"

constexpr int MAX_SPECS = 4096;

struct spec {
    const struct algorithm *algorithm;
    struct parameter_value values[MAX_PARAMETERS];
    char name[256]; /* canonical: parsing it gives the same spec */
};

struct spec_list {
    struct spec *items;
    size_t count, capacity;
    struct string_list skipped; /* "NAME: REASON" for each unsupported spec */
    bool skips_unsupported;     /* skip unsupported specs even if they are named explicitly */
};

/* Appends the specs that `text` expands to, without duplicates. A value may be a comma-separated
 * list or `all`, and the name may be `all`. An unsupported spec is skipped if it comes from `all`,
 * and is an error otherwise. */
[[nodiscard]] bool specs_add(struct spec_list *specs, const char *text,
                             const struct problem *problem, struct error *error);
void specs_free(struct spec_list *specs);

/* Fails unless `text` expands to exactly one supported spec. */
[[nodiscard]] bool spec_parse(struct spec *spec, const char *text, const struct problem *problem,
                              struct error *error);

#endif
