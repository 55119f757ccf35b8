/* Loads the argument of --matrix: a file or a generator. */
#ifndef XCHG_SPARSE_MATRIX_LOADER_H
#define XCHG_SPARSE_MATRIX_LOADER_H

#include "common/base/text.h"
#include "common/sparse/matrix_market.h"

#define MATRIX_SOURCES                                                                             \
    "a Matrix Market file, an edge list, poisson:N, rmat:SCALE, chain:N,\ntree:DEPTH or "          \
    "random:ROWSxCOLUMNS:DENSITY[:N]"

struct named_matrix {
    struct csr csr;
    struct short_string name; /* "bcsstk13", "rmat:12" */
    char location[512];       /* prefix of errors about the shape: "FILE:LINE", or the source */
};

/* Leaves nothing to free on failure. */
[[nodiscard]] bool matrix_load(const char *source, enum matrix_use use, uint64_t seed,
                               struct named_matrix *matrix, struct error *error);

#endif
