/* The algorithms of Open MPI's `tuned` component, and their equivalents in this suite. */
#ifndef XCHG_TOOLS_TUNE_OPENMPI_ALGORITHMS_H
#define XCHG_TOOLS_TUNE_OPENMPI_ALGORITHMS_H

#include "common/base/text.h"
#include "common/schedule/collective.h"

constexpr int LATEST_OPENMPI_VERSION = 5;

struct openmpi_algorithm {
    enum collective collective;
    int id;                 /* in a dynamic rules file; 0 selects the built-in decision */
    const char *name;       /* as in vendor:algorithm=NAME */
    const char *equivalent; /* a spec of this suite, with any further parameters; or null */
    int min_major_version;  /* 0 for all versions */
    bool needs_two_ranks;   /* fails on other rank counts, where the others fall back */
};

struct openmpi_query {
    enum collective collective;
    int major_version;
    bool has_two_ranks;
    bool is_forced_only; /* equivalents do not count, since Open MPI's own were measured */
};

/* The algorithm that `pattern` selects, or null. `vendor` selects the one with id 0. */
const struct openmpi_algorithm *find_openmpi_algorithm(const char *pattern,
                                                       const struct openmpi_query *query);

bool has_forced_algorithm(const struct string_list *patterns);

#endif
