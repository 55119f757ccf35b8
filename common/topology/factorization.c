#include "common/topology/factorization.h"

#include <math.h>

/* Returns whether `volume` has `count` non-increasing factors of at most `max_factor`. */
static bool find_factors(int volume, int count, int max_factor, int *factors)
{
    if (count == 1) {
        *factors = volume;
        return volume <= max_factor;
    }
    for (*factors = (int)pow(volume, 1.0 / count); *factors <= MIN(max_factor, volume); ++*factors)
        if (volume % *factors == 0 &&
            find_factors(volume / *factors, count - 1, *factors, factors + 1))
            return true;
    return false;
}

struct shape find_balanced_shape(int volume, int dimension_count)
{
    struct shape shape = {.count = dimension_count};
    find_factors(volume, dimension_count, volume, shape.extents);
    return shape;
}
