/* The MPI library's own algorithms, which `vendor:algorithm=NAME` forces. */
#ifndef XCHG_ALGORITHMS_ANY_VENDOR_H
#define XCHG_ALGORITHMS_ANY_VENDOR_H

#include "common/base/text.h"

struct vendor_algorithm {
    char name[64];
    int number;                     /* the library's identifier */
    const char *unsupported_reason; /* why the library would substitute another; or null */
};

struct vendor_algorithms {
    struct vendor_algorithm *items;
    size_t count, capacity;
    const char *unsupported_reason; /* why none can be forced; or null */
};

/* Null if the list, which may be null, lacks the name. */
const struct vendor_algorithm *find_vendor_algorithm(const struct vendor_algorithms *list,
                                                     const char *name);

/* Returns the requirement of algorithm `name` that `rank_count` violates, or null. */
const char *get_vendor_rank_requirement(const char *name, int rank_count);

#endif
