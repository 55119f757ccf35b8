/* The algorithms of each collective, as listed in registry.am. */
#ifndef XCHG_ALGORITHMS_REGISTRY_H
#define XCHG_ALGORITHMS_REGISTRY_H

#include "algorithms/algorithm.h"

#include <stdio.h>

const char *get_collective_name(enum collective collective);
[[nodiscard]] bool parse_collective(const char *name, enum collective *collective,
                                    struct error *error);

/* Returns null if `index` is not below the number of algorithms of `collective`. */
const struct algorithm *get_algorithm(enum collective collective, size_t index);
const struct algorithm *find_algorithm(enum collective collective, const char *name,
                                       struct error *error);

int count_parameters(const struct algorithm *algorithm);

/* Prints the text of --list. */
void print_algorithms(FILE *stream, enum collective collective);

#endif
