/* Balanced factorization of a rank count into the extents of a grid. */
#ifndef XCHG_TOPOLOGY_FACTORIZATION_H
#define XCHG_TOPOLOGY_FACTORIZATION_H

#include "common/base/text.h"

/* Returns the lexicographically smallest `dimension_count` non-increasing extents whose product is
 * `volume`. Both arguments must be positive. */
struct shape find_balanced_shape(int volume, int dimension_count);

#endif
